#pragma once

// The variables of host code, and what is known of their contents on one path.

#include "analyzer/launches/flow/term.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/SmallVector.h>

#include <functional>
#include <optional>
#include <string_view>
#include <vector>

namespace clang {
class FieldDecl;
class Type;
} // namespace clang

namespace culens {

/// A member of a struct, or an element of an array. The members of base classes count as the struct's own.
struct PartKey {
  const clang::FieldDecl* field = nullptr;
  const Term* index = nullptr;
  bool operator==(const PartKey&) const = default;
};
using PartPath = llvm::SmallVector<PartKey, 3>;

struct Address {
  std::size_t object = 0;
  PartPath path;
  const clang::Type* erased = nullptr; ///< In a `void*`: the type that it really points to.
};

struct Parts;

/// What is known of a value; as constructed, nothing. A reference is a pointer here.
struct Value {
  const Term* number = nullptr;
  const Address* address = nullptr;
  const Parts* parts = nullptr;

  bool operator==(const Value&) const = default;
};

struct Parts {
  std::vector<std::pair<PartKey, Value>> known;
  bool zeroed = false;    ///< Every other part is zero, and not unknown.
  std::size_t length = 0; ///< Of an array or a list whose elements were all given.
};

/// By object. Empty for one that does not exist on this path.
using Contents = std::vector<std::optional<Value>>;

/// Owns the objects and the values. Once code out of sight may hold a pointer to some part of an object, that part
/// is never known again.
class Memory {
public:
  /// `on_lost` is told of each number that names functions and goes where it cannot be followed.
  Memory(Terms& terms, std::function<void(const Term*)> on_lost) : terms_(terms), on_lost_(std::move(on_lost)) {}

  /// `depth` is that of the call that owns it. At 0 it outlives all calls.
  const Address* create(std::size_t depth, Origin origin = Origin::other);
  /// One that code out of sight can change without being given it, such as a global variable.
  const Address* createExternal();
  /// Declares that the object does not change any more. With a value, it has that one on every path.
  void freeze(const Address& object, std::optional<Value> everywhere = std::nullopt);
  /// Ends the objects of a call, but for those that `result` or an older object points to.
  void release(Contents& contents, llvm::ArrayRef<const Address*> objects, Value result);
  [[nodiscard]] Origin originOf(const Address& address) const { return objects_[address.object].origin; }

  const Address* at(const Address& whole, PartKey key);
  const Address* keep(Address address) { return &addresses_.emplace_back(std::move(address)); }
  Value make(Parts parts) { return {.parts = &parts_.emplace_back(std::move(parts))}; }
  /// Serves as the zero of every type.
  Value zero() { return {.number = terms_.constant(0), .parts = &zeros_}; }
  Value partOf(Value whole, PartKey key);
  Value partNamed(Value whole, std::string_view name);
  Value withPart(Value whole, llvm::ArrayRef<PartKey> path, Value part);

  Value load(const Contents& contents, const Address& address);
  void store(Contents& contents, const Address& address, Value value);
  /// The value has gone out of sight, so whatever it points to may change at any time.
  void lose(Contents& contents, Value value);
  void forgetExternals(Contents& contents);
  /// Counts the stores. `forgetStoresSince` makes unknown every object that was stored to after that.
  [[nodiscard]] std::uint64_t now() const { return clock_; }
  void forgetStoresSince(Contents& contents, std::uint64_t moment);

  /// The first value if the condition holds, and else the second. Pointers that differ are added to `dropped`.
  Value either(const Term* condition, Value first, Value second, std::vector<Value>& dropped);
  void merge(const Term* condition, Contents& first, const Contents& second, std::vector<Value>& dropped);
  /// Keeps of `before` only what `after` agrees with. False if that is all of it.
  bool keepCommon(Contents& before, const Contents& after);

private:
  struct Object {
    const Address* address = nullptr;
    std::size_t depth = 0;
    Origin origin{};
    bool external = false;
    bool frozen = false;
    std::optional<Value> everywhere;
    std::vector<PartPath> escaped;
    std::uint64_t stored_at = 0;
  };

  std::optional<Value>& slotOf(Contents& contents, std::size_t object);
  void keepAlive(const Contents& contents, Value value, std::size_t depth);
  Value elementAt(Value array, const Term* index);

  Terms& terms_;
  std::function<void(const Term*)> on_lost_;
  std::deque<Object> objects_;
  std::vector<std::size_t> unused_;
  std::vector<std::size_t> externals_;
  std::vector<const Address*> losing_; ///< Guards against pointers that lead in a circle.
  std::deque<Address> addresses_;
  std::deque<Parts> parts_;
  Parts zeros_{.zeroed = true};
  std::uint64_t clock_ = 0;
};

} // namespace culens
