#include "analyzer/report/json/json_stream.h"

#include "analyzer/support/error.h"
#include "analyzer/support/text.h"

#include <simdjson.h>

#include <algorithm>
#include <utility>

namespace culens {
namespace {

using simdjson::ondemand::json_type;

constexpr int max_nesting = 32;

std::string_view reasonOf(const simdjson::simdjson_error& failure) {
  const std::string_view sentence = failure.what();
  return sentence.substr(0, sentence.find_last_not_of('.') + 1);
}

JsonScalar scalarOf(simdjson::ondemand::value& value, json_type type) {
  if (type == json_type::string)
    return std::string_view(value);
  if (type == json_type::boolean)
    return static_cast<bool>(value);
  if (type == json_type::null) {
    if (!static_cast<bool>(value.is_null()))
      throw simdjson::simdjson_error(simdjson::N_ATOM_ERROR);
    return nullptr;
  }
  const simdjson::ondemand::number number = value.get_number();
  return number.is_int64() ? JsonScalar(number.get_int64()) : JsonScalar(number.as_double());
}

void fill(JsonSlot slot, simdjson::ondemand::value value, std::string_view key, int depth);

void fillMembers(JsonSlot slot, simdjson::ondemand::object object, int depth) {
  for (simdjson::ondemand::field field : object) {
    const std::string_view key = field.unescaped_key();
    fill(slot ? slot.type->member(slot.value, key) : JsonSlot(), field.value(), key, depth + 1);
  }
}

void fill(JsonSlot slot, simdjson::ondemand::value value, std::string_view key, int depth) {
  const auto require = [&](bool fits) {
    if (!fits)
      throw Error("\"{}\" holds a value that it cannot have", key);
  };
  if (depth > max_nesting)
    throw Error("it nests more than {} deep", max_nesting);
  const json_type type = value.type();
  const bool is_optional_slot = slot && slot.type->unwrap != nullptr;
  if (is_optional_slot)
    slot = type == json_type::null ? JsonSlot() : slot.type->unwrap(slot.value);
  if (type == json_type::object) {
    require(!slot || slot.type->member != nullptr);
    fillMembers(slot, value.get_object(), depth);
  } else if (type == json_type::array) {
    require(!slot || slot.type->element != nullptr);
    for (const simdjson::ondemand::value element : value.get_array())
      fill(slot ? slot.type->element(slot.value) : JsonSlot(), element, key, depth + 1);
  } else {
    const JsonScalar scalar = scalarOf(value, type);
    require(!slot || (slot.type->set != nullptr && slot.type->set(slot.value, scalar)));
  }
}

} // namespace

void readJsonInto(std::string text, JsonSlot slot) try {
  text.reserve(text.size() + simdjson::SIMDJSON_PADDING);
  const std::string_view json = withoutByteOrderMark(text);
  simdjson::ondemand::parser parser;
  simdjson::ondemand::document document = parser.iterate(json, json.size() + simdjson::SIMDJSON_PADDING);
  if (document.type() != json_type::object)
    throw Error("it is no JSON object");
  try {
    fillMembers(slot, document.get_object(), 0);
  } catch (const simdjson::simdjson_error& failure) {
    const char* place = nullptr;
    if (failure.error() == simdjson::INCOMPLETE_ARRAY_OR_OBJECT ||
        document.current_location().get(place) != simdjson::SUCCESS)
      throw;
    throw Error("at line {}: {}", std::count(json.begin(), place, '\n') + 1, reasonOf(failure));
  }
  if (document.current_location().error() == simdjson::SUCCESS)
    throw Error("there is more text after its end");
} catch (const simdjson::simdjson_error& failure) {
  throw Error("{}", reasonOf(failure));
}

} // namespace culens
