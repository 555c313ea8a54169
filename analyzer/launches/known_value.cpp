#include "analyzer/launches/known_value.h"

#include <clang/AST/Decl.h>
#include <clang/AST/Type.h>

namespace culens {

bool KnownValue::isUnknown() const { return !integer && kernels.empty() && fields.empty(); }

KnownValue KnownValue::field(const clang::FieldDecl* declaration) const {
  for (const auto& [member, value] : fields)
    if (member == declaration)
      return value;
  return {};
}

KnownValue KnownValue::field(std::string_view name) const {
  for (const auto& [member, value] : fields)
    if (member->getName() == llvm::StringRef(name))
      return value;
  return {};
}

KnownValue& KnownValue::fieldToSet(const clang::FieldDecl* declaration) {
  if (declaration->getParent()->isUnion())
    std::erase_if(fields, [&](const auto& entry) { return entry.member != declaration; });
  for (auto& [member, value] : fields)
    if (member == declaration)
      return value;
  return fields.emplace_back(declaration, KnownValue()).value;
}

KnownValue KnownValue::eitherOf(const KnownValue& left, const KnownValue& right) {
  KnownValue common{.integer = left.integer == right.integer ? left.integer : std::nullopt,
                    .kernels = left.kernels};
  // A kernel that one path may launch is launched, whatever the other path does.
  for (const NamedKernel& kernel : right.kernels)
    if (!llvm::is_contained(common.kernels, kernel))
      common.kernels.push_back(kernel);
  for (const auto& [member, value] : left.fields)
    if (KnownValue shared = eitherOf(value, right.field(member)); !shared.isUnknown())
      common.fields.emplace_back(member, std::move(shared));
  return common;
}

KnownValue KnownValue::zeroOf(clang::QualType type) {
  if (type->isIntegralOrEnumerationType())
    return {.integer = 0};
  KnownValue zero;
  if (const clang::RecordDecl* record = type->getAsRecordDecl(); record != nullptr && !record->isUnion())
    for (const clang::FieldDecl* member : record->fields())
      zero.fields.emplace_back(member, zeroOf(member->getType()));
  return zero;
}

} // namespace culens
