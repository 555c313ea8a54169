#include "analyzer/formats/triton_metadata.h"

#include "analyzer/support/text.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace culens {
namespace {

using Shape = std::vector<std::int64_t>;

Figure countIn(const nlohmann::json& object, const char* key) {
  const auto found = object.find(key);
  return found != object.end() && found->is_number_unsigned() && found->get<std::uint64_t>() <= INT32_MAX
             ? Figure(found->get<std::int64_t>())
             : std::nullopt;
}

/// Of each `tensor<64x32xf16>` in the text.
std::vector<Shape> shapesIn(std::string_view text) {
  constexpr std::string_view start = "tensor<";
  std::vector<Shape> shapes;
  for (std::size_t at = text.find(start); at != std::string_view::npos; at = text.find(start)) {
    text.remove_prefix(at + start.size());
    Shape& shape = shapes.emplace_back();
    for (Figure size = consumeInteger(text); size && consumePrefix(text, "x"); size = consumeInteger(text))
      shape.push_back(*size);
  }
  return shapes;
}

std::string tileIn(std::string_view text) {
  const std::vector<Shape> factors = shapesIn(between(text, " tt.dot ", "\n"));
  if (factors.size() >= 2 && factors[0].size() == 2 && factors[1].size() == 2)
    return fmt::format("{}x{}x{}", factors[0][0], factors[1][1], factors[0][1]);
  std::pair<double, Shape> largest;
  for (const Shape& shape : shapesIn(text)) {
    double elements = 1;
    for (const std::int64_t size : shape)
      elements *= static_cast<double>(size);
    largest = std::max(largest, {elements, shape});
  }
  return fmt::format("{}", fmt::join(largest.second, "x"));
}

ValueKind kindOfIrType(std::string_view type) {
  if (type.starts_with("!tt.ptr"))
    return ValueKind::pointer;
  if (type == "f32" || type == "f64")
    return ValueKind::floating;
  return type.starts_with('i') ? ValueKind::integer : ValueKind::opaque;
}

} // namespace

std::optional<TritonMetadata> parseTritonMetadata(std::string_view text) {
  const auto json = nlohmann::json::parse(text, nullptr, false);
  const auto name = json.find("name");
  const Figure warps = countIn(json, "num_warps");
  const Figure shared = countIn(json, "shared");
  if (name == json.end() || !name->is_string() || !(warps > 0) || !shared)
    return std::nullopt;
  return TritonMetadata{name->get<std::string>(), *warps, *shared, countIn(json, "num_stages"),
                        std::max<std::int64_t>(countIn(json, "num_ctas").value_or(1), 1)};
}

TritonSignature parseTritonIr(std::string_view text) {
  TritonSignature signature{.tile = tileIn(text)};
  // The header is one line: `@NAME(%a: !tt.ptr<f16> {...} loc(...), %k: i32 loc(...)) attributes {...} {`.
  const std::vector<std::string_view> parts = split(between(text, "tt.func public @", "\n"), '%');
  std::vector<std::string> elements;
  for (std::size_t index = 1; index < parts.size(); ++index) {
    const std::size_t colon = parts[index].find(": ");
    if (colon == std::string_view::npos)
      continue;
    const std::string_view type = parts[index].substr(colon + 2);
    signature.parameters.emplace_back(parts[index].substr(0, colon),
                                      kindOfIrType(type.substr(0, type.find_first_of(" ,)"))));
    if (const std::string element(between(type, "!tt.ptr<", ">"));
        type.starts_with("!tt.ptr") && std::ranges::count(elements, element) == 0)
      elements.push_back(element);
  }
  signature.element_types = join(elements, "+");
  return signature;
}

} // namespace culens
