#include "analyzer/launches/flow/memory.h"

#include <clang/AST/Decl.h>

namespace culens {
namespace {

bool startsWith(llvm::ArrayRef<PartKey> path, llvm::ArrayRef<PartKey> start) {
  return path.size() >= start.size() && path.take_front(start.size()) == start;
}

bool isSamePlace(const Address* first, const Address* second) {
  return first != nullptr && second != nullptr && first->object == second->object && first->path == second->path;
}

} // namespace

const Address* Memory::create(std::size_t depth, Origin origin) {
  if (unused_.empty()) {
    unused_.push_back(objects_.size());
    objects_.push_back({.address = keep({.object = objects_.size()})});
  }
  Object& object = objects_[unused_.back()];
  unused_.pop_back();
  object = {.address = object.address, .depth = depth, .origin = origin};
  return object.address;
}

const Address* Memory::createExternal() {
  const Address* address = create(0);
  objects_[address->object].external = true;
  externals_.push_back(address->object);
  return address;
}

void Memory::freeze(const Address& object, std::optional<Value> everywhere) {
  objects_[object.object].frozen = true;
  objects_[object.object].everywhere = everywhere;
}

void Memory::keepAlive(const Contents& contents, Value value, std::size_t depth) {
  if (value.address != nullptr && objects_[value.address->object].depth > depth) {
    Object& object = objects_[value.address->object];
    object.depth = 0;
    keepAlive(contents, load(contents, *object.address), 0);
  }
  if (value.parts != nullptr)
    for (const auto& part : value.parts->known)
      keepAlive(contents, part.second, depth);
}

void Memory::release(Contents& contents, llvm::ArrayRef<const Address*> objects, Value result) {
  for (const Address* address : objects)
    if (const std::size_t depth = objects_[address->object].depth; depth > 0) {
      keepAlive(contents, result, depth - 1);
      break;
    }
  for (const Address* address : objects)
    if (objects_[address->object].depth > 0) {
      slotOf(contents, address->object).reset();
      unused_.push_back(address->object);
    }
}

const Address* Memory::at(const Address& whole, PartKey key) {
  Address part{whole.object, whole.path};
  part.path.push_back(key);
  return keep(std::move(part));
}

Value Memory::elementAt(Value array, const Term* index) {
  std::vector<Value> dropped;
  std::optional<Value> chosen;
  for (std::size_t position = array.parts->length; position-- > 0;) {
    const Term* number = terms_.constant(position);
    const Value element = partOf(array, {.index = number});
    chosen = chosen ? either(terms_.apply(Operation::equal, bool_type, index, number), element, *chosen, dropped)
                    : element;
  }
  // The array still holds the pointers that differ, but the choice among them no longer says where it points.
  for (const Value pointer : dropped)
    if (pointer.address != nullptr)
      objects_[pointer.address->object].everywhere = Value();
  return chosen.value_or(Value());
}

Value Memory::partOf(Value whole, PartKey key) {
  if (whole.parts == nullptr)
    return {};
  if (key.index != nullptr && !key.index->isConstant())
    return elementAt(whole, key.index);
  for (const auto& [name, value] : whole.parts->known)
    if (name == key)
      return value;
  return whole.parts->zeroed ? zero() : Value();
}

Value Memory::partNamed(Value whole, std::string_view name) {
  if (whole.parts == nullptr)
    return {};
  for (const auto& [key, value] : whole.parts->known)
    if (key.field != nullptr && key.field->getName() == llvm::StringRef(name))
      return value;
  return whole.parts->zeroed ? zero() : Value();
}

Value Memory::withPart(Value whole, llvm::ArrayRef<PartKey> path, Value part) {
  if (path.empty())
    return part;
  const PartKey key = path.front();
  if (key.index != nullptr && !key.index->isConstant())
    return {};
  const Value changed = key.field != nullptr && key.field->isBitField()
                            ? Value()
                            : withPart(partOf(whole, key), path.drop_front(), part);
  const bool replaces_all = whole.parts == nullptr || (key.field != nullptr && key.field->getParent()->isUnion());
  Parts parts = replaces_all ? Parts() : *whole.parts;
  const auto place = llvm::find_if(parts.known, [&](const auto& entry) { return entry.first == key; });
  (place != parts.known.end() ? *place : parts.known.emplace_back()) = {key, changed};
  return make(std::move(parts));
}

std::optional<Value>& Memory::slotOf(Contents& contents, std::size_t object) {
  if (contents.size() <= object)
    contents.resize(objects_.size());
  return contents[object];
}

Value Memory::load(const Contents& contents, const Address& address) {
  const std::optional<Value>& everywhere = objects_[address.object].everywhere;
  Value value = everywhere                         ? *everywhere
                : address.object < contents.size() ? contents[address.object].value_or(Value())
                                                   : Value();
  for (const PartKey key : address.path)
    value = partOf(value, key);
  return value;
}

void Memory::store(Contents& contents, const Address& address, Value value) {
  Object& object = objects_[address.object];
  object.stored_at = ++clock_;
  keepAlive(contents, value, object.depth);
  const auto unknown_index = [](PartKey key) { return key.index != nullptr && !key.index->isConstant(); };
  if (object.everywhere || llvm::any_of(address.path, unknown_index) ||
      llvm::any_of(object.escaped, [&](const PartPath& path) {
        return startsWith(address.path, path) || startsWith(path, address.path);
      }))
    lose(contents, value);
  Value whole = withPart(slotOf(contents, address.object).value_or(Value()), address.path, value);
  for (const PartPath& path : object.escaped)
    whole = withPart(whole, path, {});
  slotOf(contents, address.object) = whole;
}

void Memory::lose(Contents& contents, Value value) {
  if (value.number != nullptr && value.number->names_function)
    on_lost_(value.number);
  if (value.parts != nullptr)
    for (const auto& part : value.parts->known)
      lose(contents, part.second);
  if (value.address == nullptr ||
      llvm::any_of(losing_, [&](const Address* open) { return isSamePlace(open, value.address); }))
    return;
  // A pointer to one element reaches the whole array.
  Address reached = *value.address;
  reached.path.erase(llvm::find_if(reached.path, [](PartKey key) { return key.index != nullptr; }),
                     reached.path.end());
  losing_.push_back(value.address);
  lose(contents, load(contents, reached));
  losing_.pop_back();
  Object& object = objects_[reached.object];
  if (object.frozen)
    return;
  if (!llvm::is_contained(object.escaped, reached.path))
    object.escaped.push_back(reached.path);
  store(contents, reached, {});
}

void Memory::forgetExternals(Contents& contents) {
  for (const std::size_t object : externals_)
    if (object < contents.size() && contents[object]) {
      objects_[object].stored_at = ++clock_;
      lose(contents, std::exchange(contents[object], std::nullopt).value_or(Value()));
    }
}

void Memory::forgetStoresSince(Contents& contents, std::uint64_t moment) {
  for (std::size_t object = 0; object < contents.size(); ++object)
    if (contents[object] && objects_[object].stored_at > moment)
      contents[object] = Value();
}

Value Memory::either(const Term* condition, Value first, Value second, std::vector<Value>& dropped) {
  if (first == second || isSamePlace(first.address, second.address))
    return first;
  if (first.parts != nullptr && second.parts != nullptr) {
    Parts parts{.zeroed = first.parts->zeroed && second.parts->zeroed,
                .length = first.parts->length == second.parts->length ? first.parts->length : 0};
    for (const Parts* side : {first.parts, second.parts})
      for (const auto& entry : side->known)
        if (llvm::none_of(parts.known, [&](const auto& done) { return done.first == entry.first; }))
          parts.known.emplace_back(
              entry.first, either(condition, partOf(first, entry.first), partOf(second, entry.first), dropped));
    const bool same = parts.zeroed == first.parts->zeroed && parts.length == first.parts->length &&
                      parts.known == first.parts->known;
    return same ? first : make(std::move(parts));
  }
  const auto is_integer = [](Value value) { return value.number != nullptr && !value.number->isFloating(); };
  if (first.number != nullptr && first.number == second.number)
    return first;
  if (condition != nullptr && is_integer(first) && is_integer(second))
    return {.number = terms_.select(condition, first.number, second.number)};
  // A kernel that one path chooses is launched, whatever the other path has.
  for (const bool holds : {true, false})
    if (const Term* named = (holds ? first : second).number;
        condition != nullptr && named != nullptr && named->names_function) {
      const Term* other = terms_.unknown({});
      return {.number = terms_.select(condition, holds ? named : other, holds ? other : named)};
    }
  dropped.insert(dropped.end(), {first, second});
  return {};
}

void Memory::merge(const Term* condition, Contents& first, const Contents& second, std::vector<Value>& dropped) {
  first.resize(std::max(first.size(), second.size()));
  for (std::size_t object = 0; object < first.size(); ++object) {
    std::optional<Value>& mine = first[object];
    const std::optional<Value> other = object < second.size() ? second[object] : std::nullopt;
    if (mine == other)
      continue;
    if ((mine && other) || objects_[object].external)
      mine = either(condition, mine.value_or(Value()), other.value_or(Value()), dropped);
    else if (other)
      mine = other;
  }
}

bool Memory::keepCommon(Contents& before, const Contents& after) {
  const Contents original = before;
  std::vector<Value> dropped;
  merge(nullptr, before, after, dropped);
  for (const Value value : dropped)
    lose(before, value);
  const std::function<bool(Value, Value)> knows_less = [&](Value now, Value then) {
    if (now == then || then.parts == nullptr || now.parts == nullptr)
      return now != then && then != Value();
    return now.parts->zeroed != then.parts->zeroed || now.parts->length != then.parts->length ||
           llvm::any_of(now.parts->known,
                        [&](const auto& part) { return knows_less(part.second, partOf(then, part.first)); });
  };
  bool changed = false;
  for (std::size_t object = 0; object < before.size(); ++object)
    if (object >= original.size() || !original[object])
      before[object].reset();
    else
      changed = changed || knows_less(before[object].value_or(Value()), original[object].value_or(Value()));
  return changed;
}

} // namespace culens
