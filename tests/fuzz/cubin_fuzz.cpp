#include "analyzer/formats/binary/cubin.h"
#include "analyzer/formats/binary/kernel_image.h"
#include "analyzer/formats/binary/link_symbols.h"
#include "analyzer/formats/names.h"
#include "tests/fuzz/fuzz.h"

#include <utility>

void culens::fuzz(std::string_view input) {
  const Cubin cubin = parseCubin(input);
  require(cubin.bytes_without_debug >= 0 && std::cmp_less_equal(cubin.bytes_without_debug, input.size()),
          "debug sections are part of the file");
  for (const auto& [symbol, function] : cubin.functions) {
    Kernel kernel;
    copyFigures(function, kernel);
    for (const Figure figure : {kernel.registers, kernel.stack_bytes, kernel.shared_bytes, kernel.constant_bytes,
                                kernel.barriers, kernel.code_bytes, kernel.max_threads, kernel.required_threads})
      require(figure.value_or(0) >= 0, "no figure is negative");
    std::ignore = readableName(symbol);
  }
  std::ignore = readLinkSymbols(input);
  const KernelImages images = readKernelImages(input);
  for (const auto& [symbol, image] : images) {
    require(liesWithin(image.code, input), "code lies within the file");
    require(sectionsReachedFrom(images, symbol).front() == symbol, "a function's own section comes first");
    std::ignore = numberedArguments(image, readableName(symbol).full);
  }
}
