#include "analyzer/launches/parameters.h"

#include "analyzer/launches/function_graph.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/RecordLayout.h>
#include <fmt/core.h>

namespace culens {
namespace {

constexpr std::size_t most_parts = 256;
constexpr std::uint64_t longest_array = 16;
/// Parameters start at a multiple of this in the constant bank. Where one with a larger alignment lies depends on
/// the architecture.
constexpr std::int64_t bank_alignment = 16;

ValueKind kindOf(clang::QualType type) {
  if (type->isPointerType() || type->isReferenceType())
    return ValueKind::pointer;
  if (type->isBooleanType())
    return ValueKind::boolean;
  if (type->isSpecificBuiltinType(clang::BuiltinType::Float) ||
      type->isSpecificBuiltinType(clang::BuiltinType::Double))
    return ValueKind::floating;
  return type->isIntegralOrEnumerationType() ? ValueKind::integer : ValueKind::opaque;
}

/// A lambda's members have no names, but its captures do.
std::string memberNameOf(const clang::FieldDecl& field) {
  const auto* record = llvm::cast<clang::CXXRecordDecl>(field.getParent());
  if (!record->isLambda() || field.getFieldIndex() >= record->capture_size())
    return field.getNameAsString();
  const clang::LambdaCapture* capture = record->getCapture(field.getFieldIndex());
  return capture->capturesVariable() ? capture->getCapturedVar()->getNameAsString() : "this";
}

void addParts(const clang::ASTContext& context, ParameterPart whole, std::vector<ParameterPart>& parts) {
  const auto inside = [&](clang::QualType type, std::int64_t offset, const std::string& suffix) {
    ParameterPart part = whole;
    part.type = type;
    part.described.offset += offset;
    part.described.name += suffix;
    return part;
  };
  const clang::CXXRecordDecl* record = whole.type->getAsCXXRecordDecl();
  const clang::ConstantArrayType* array = context.getAsConstantArrayType(whole.type);
  if (parts.size() >= most_parts || (record != nullptr && (record->isInvalidDecl() || record->isEmpty())))
    return;
  if (record != nullptr && !record->isUnion() && record->getNumVBases() == 0) {
    const clang::ASTRecordLayout& layout = context.getASTRecordLayout(record);
    for (const clang::CXXBaseSpecifier& base : record->bases())
      addParts(context,
               inside(base.getType(),
                      layout.getBaseClassOffset(base.getType()->getAsCXXRecordDecl()).getQuantity(), ""),
               parts);
    for (const clang::FieldDecl* field : record->fields()) {
      const std::string name = memberNameOf(*field);
      ParameterPart part =
          inside(field->getType(), static_cast<std::int64_t>(layout.getFieldOffset(field->getFieldIndex()) / 8),
                 name.empty() ? "" : "." + name);
      part.path.push_back({field});
      if (!field->isBitField())
        addParts(context, std::move(part), parts);
    }
  } else if (array != nullptr && array->getZExtSize() <= longest_array) {
    const std::int64_t step = context.getTypeSizeInChars(array->getElementType()).getQuantity();
    for (std::int64_t index = 0; index < array->getSExtSize(); ++index) {
      ParameterPart part = inside(array->getElementType(), index * step, fmt::format("[{}]", index));
      part.path.emplace_back();
      part.elements.push_back(index);
      addParts(context, std::move(part), parts);
    }
  } else {
    whole.described.bytes = whole.type->isReferenceType() ? std::int64_t{sizeof(void*)}
                                                          : context.getTypeSizeInChars(whole.type).getQuantity();
    whole.described.kind =
        whole.described.bytes > std::int64_t{sizeof(std::int64_t)} ? ValueKind::opaque : kindOf(whole.type);
    parts.push_back(std::move(whole));
  }
}

/// The definition's name for it. An instantiation has those of the template's first declaration.
std::string parameterNameOf(const clang::FunctionDecl& kernel, unsigned index) {
  const clang::FunctionDecl* definition = writtenDefinitionOf(kernel);
  const bool matches = definition != nullptr && definition->getNumParams() == kernel.getNumParams();
  const std::string name = (matches ? definition : &kernel)->getParamDecl(index)->getNameAsString();
  return name.empty() ? fmt::format("arg{}", index) : name;
}

} // namespace

std::vector<ParameterPart> parameterPartsOf(const clang::FunctionDecl& kernel) {
  const clang::ASTContext& context = kernel.getASTContext();
  std::vector<ParameterPart> parts;
  std::int64_t offset = 0;
  std::int64_t known_alignment = bank_alignment;
  for (unsigned index = 0; index < kernel.getNumParams(); ++index) {
    const clang::QualType declared = kernel.getParamDecl(index)->getType();
    const clang::QualType type = declared->isReferenceType() ? context.VoidPtrTy : declared;
    if (kernel.isInvalidDecl() || type->isIncompleteType() || type->containsErrors())
      break;
    const std::int64_t alignment = context.getTypeAlignInChars(type).getQuantity();
    if (index == 0)
      known_alignment = std::max(known_alignment, alignment);
    if (alignment > known_alignment)
      break;
    offset = (offset + alignment - 1) / alignment * alignment;
    addParts(context,
             {.described = {.name = parameterNameOf(kernel, index), .offset = offset},
              .parameter = index,
              .type = type},
             parts);
    offset += context.getTypeSizeInChars(type).getQuantity();
  }
  for (ParameterPart& part : parts)
    part.ambiguous = llvm::any_of(parts, [&](const ParameterPart& other) {
      return &other != &part && other.parameter == part.parameter && other.path == part.path &&
             other.elements == part.elements;
    });
  // The members of a pack share a name, and so do those of a tuple's base classes.
  std::map<std::string, int> counts;
  for (const ParameterPart& part : parts)
    ++counts[part.described.name];
  std::map<std::string, int> seen;
  for (ParameterPart& part : parts)
    if (std::string& name = part.described.name; counts[name] > 1)
      name += fmt::format("[{}]", seen[name]++);
  return parts;
}

} // namespace culens
