#include "analyzer/formats/binary/device_code.h"
#include "tests/fuzz/fuzz.h"

/// Fatbins alone, and in objects and archives.
void culens::fuzz(std::string_view input) {
  constexpr std::size_t limit = 1 << 20; // The usual one would only make the sanitizer slow.
  for (const DeviceCode& code : findDeviceCode(input))
    for (const auto* fatbins : {&code.fatbins, &code.link_inputs})
      for (const Fatbin& fatbin : *fatbins)
        for (const FatbinImage& image : fatbin) {
          require(liesWithin(image.payload, input), "an image lies within the file");
          require(unpackImage(image, limit).bytes.size() == image.unpacked_bytes,
                  "it has the size that it states");
        }
}
