#include "analyzer/store/prediction_bytes.h"

#include "analyzer/model/prediction_fields.h"
#include "analyzer/support/error.h"

#include <bit>

namespace culens {
namespace {

constexpr unsigned digit_bits = 7;
constexpr std::uint64_t more_digits = 1U << digit_bits;

template <Record T>
constexpr std::size_t member_count =
    boost::mp11::mp_size<boost::describe::describe_members<T, boost::describe::mod_public>>::value;

/// A record starts with the number of its members, a list or a text with its length, and an optional with 0 or 1.
class PredictionEncoder {
public:
  template <class T>
  void put(const T& value) {
    if constexpr (Record<T>) {
      putNumber(member_count<T>);
      forEachField(value, [&](const char*, const auto& member) { put(member); });
    } else if constexpr (is_optional<T>) {
      putNumber(value ? 1 : 0);
      if (value)
        put(*value);
    } else if constexpr (std::is_same_v<T, std::string>) {
      putNumber(value.size());
      bytes += value;
    } else if constexpr (is_vector<T> || std::is_same_v<T, Extent>) {
      putNumber(value.size());
      for (const auto& element : value)
        put(element);
    } else if constexpr (std::is_same_v<T, double>) {
      putNumber(std::bit_cast<std::uint64_t>(value));
    } else {
      putNumber(static_cast<std::uint64_t>(value));
    }
  }

  std::string bytes;

private:
  void putNumber(std::uint64_t number) {
    for (; number >= more_digits; number >>= digit_bits)
      bytes += static_cast<char>(number | more_digits);
    bytes += static_cast<char>(number);
  }
};

class PredictionDecoder {
public:
  explicit PredictionDecoder(std::string_view bytes) : rest_(bytes) {}

  template <class T>
  void get(T& value) {
    if constexpr (Record<T>) {
      std::uint64_t members = numberUpTo(member_count<T>);
      forEachField(value, [&](const char*, auto& member) {
        if (members > 0) {
          --members;
          get(member);
        }
      });
    } else if constexpr (is_optional<T>) {
      if (numberUpTo(1) == 1)
        get(value.emplace());
    } else if constexpr (std::is_same_v<T, std::string>) {
      const std::uint64_t size = length();
      value = rest_.substr(0, size);
      rest_.remove_prefix(size);
    } else if constexpr (is_vector<T>) {
      value.resize(length());
      for (auto& element : value)
        get(element);
    } else if constexpr (std::is_same_v<T, Extent>) {
      for (std::size_t index = 0, size = numberUpTo(value.size()); index < size; ++index)
        get(value.at(index));
    } else if constexpr (std::is_same_v<T, double>) {
      value = std::bit_cast<double>(number());
    } else if constexpr (NamedEnum<T>) {
      value = static_cast<T>(numberUpTo(namesOf(T{}).size() - 1));
    } else {
      value = static_cast<T>(number());
    }
  }

  [[nodiscard]] bool atEnd() const { return rest_.empty(); }

private:
  [[noreturn]] static void fail() {
    throw Error("the database holds predictions that are damaged or from a newer culens");
  }

  std::uint64_t number() {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && !rest_.empty(); shift += digit_bits) {
      const std::uint64_t digit = static_cast<unsigned char>(rest_.front());
      rest_.remove_prefix(1);
      value |= (digit % more_digits) << shift;
      if (digit < more_digits)
        return value;
    }
    fail();
  }

  std::uint64_t numberUpTo(std::uint64_t most) {
    const std::uint64_t value = number();
    if (value > most)
      fail();
    return value;
  }

  /// Each element takes at least a byte.
  std::uint64_t length() {
    const std::uint64_t value = number();
    if (value > rest_.size())
      fail();
    return value;
  }

  std::string_view rest_;
};

} // namespace

std::string encodePredictions(const KernelPredictions& predictions) {
  PredictionEncoder encoder;
  for (const auto& prediction : predictions)
    encoder.put(*prediction);
  return std::move(encoder.bytes);
}

KernelPredictions decodePredictions(std::string_view bytes) {
  KernelPredictions predictions;
  for (PredictionDecoder decoder(bytes); !decoder.atEnd();) {
    const auto prediction = std::make_shared<KernelPrediction>();
    decoder.get(*prediction);
    predictions.push_back(prediction);
  }
  return predictions;
}

} // namespace culens
