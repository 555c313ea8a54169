#include "analyzer/store/prediction_bytes.h"
#include "tests/fuzz/fuzz.h"

void culens::fuzz(std::string_view input) {
  const std::string written = encodePredictions(decodePredictions(input));
  require(encodePredictions(decodePredictions(written)) == written, "what is written is read back the same");
}
