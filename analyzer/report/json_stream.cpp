#include "analyzer/report/json_stream.h"

#include "analyzer/support/error.h"

#include <nlohmann/json.hpp>

namespace culens {
namespace {

constexpr std::size_t max_nesting = 32;

// NOLINTBEGIN(readability-identifier-naming): nlohmann/json names these.
class Filler {
public:
  explicit Filler(JsonSlot root) : next_(root) {}

  bool null() {
    const JsonSlot slot = nextSlot();
    return !slot || slot.type->unwrap != nullptr || refuse();
  }
  bool boolean(bool value) { return set(value); }
  bool number_integer(std::int64_t value) { return set(value); }
  bool number_unsigned(std::uint64_t value) {
    return std::in_range<std::int64_t>(value) ? set(static_cast<std::int64_t>(value))
                                              : set(static_cast<double>(value));
  }
  bool number_float(double value, const std::string& /*text*/) { return set(value); }
  bool string(const std::string& value) { return set(std::string_view(value)); }
  bool binary(const nlohmann::json::binary_t& /*value*/) { return refuse(); }
  bool start_object(std::size_t /*size*/) { return open(false); }
  bool start_array(std::size_t /*size*/) { return open(true); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }

  bool key(const std::string& name) {
    const JsonSlot object = open_.back().slot;
    next_ = object ? object.type->member(object.value, name) : JsonSlot();
    key_ = name;
    return true;
  }

  static bool parse_error(std::size_t /*position*/, const std::string& /*token*/, const std::exception& failure) {
    constexpr std::size_t longest = 200;
    const std::string_view reason = failure.what();
    throw Error("{}", reason.substr(reason.find(']') + 2, longest));
  }
  // NOLINTEND(readability-identifier-naming)

private:
  struct Container {
    JsonSlot slot;
    bool is_array;
  };

  [[nodiscard]] bool refuse() const {
    throw key_.empty() ? Error("it is no JSON object") : Error("\"{}\" holds a value that it cannot have", key_);
  }

  JsonSlot nextSlot() {
    if (open_.empty() || !open_.back().is_array)
      return next_;
    const JsonSlot array = open_.back().slot;
    return array ? array.type->element(array.value) : JsonSlot();
  }

  JsonSlot nextValue() {
    const JsonSlot slot = nextSlot();
    return slot && slot.type->unwrap != nullptr ? slot.type->unwrap(slot.value) : slot;
  }

  bool set(const JsonScalar& scalar) {
    const JsonSlot slot = nextValue();
    return !slot || (slot.type->set != nullptr && slot.type->set(slot.value, scalar)) || refuse();
  }

  bool open(bool is_array) {
    if (open_.size() == max_nesting)
      throw Error("it nests more than {} deep", max_nesting);
    const JsonSlot slot = nextValue();
    open_.push_back({slot, is_array});
    return !slot || (is_array ? slot.type->element != nullptr : slot.type->member != nullptr) || refuse();
  }

  bool close() {
    open_.pop_back();
    return true;
  }

  JsonSlot next_;
  std::string key_;
  std::vector<Container> open_;
};

} // namespace

void readJsonInto(std::string_view text, JsonSlot slot) {
  Filler filler(slot);
  nlohmann::json::sax_parse(text.begin(), text.end(), &filler);
}

} // namespace culens
