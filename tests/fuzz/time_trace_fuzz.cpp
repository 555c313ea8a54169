#include "analyzer/formats/time_trace.h"
#include "tests/fuzz/fuzz.h"

void culens::fuzz(std::string_view input) {
  for (const FrontEndCost& cost : parseTimeTrace(input))
    require(cost.times > 0 && !(cost.wall_ms < 0), "a cost was met, and took no negative time");
}
