#include "analyzer/trials/source_settings.h"

#include "analyzer/compare/name_parts.h"
#include "analyzer/query/kernel_pattern.h"
#include "analyzer/support/text.h"

#include <algorithm>
#include <ranges>

namespace culens {
namespace {

/// How many constants and wrappers an argument is followed through.
constexpr int max_wrapper_depth = 8;

/// The value in `constexpr int NAME = value;`, `using NAME = value;` or `enum { NAME = value }`, if the name at
/// `at` is declared so.
std::optional<TokenRange> initializerOf(const SourceText& source, TokenIndex at) {
  if (source[at + 1] != "="_s && source[at + 1] != "{"_s)
    return std::nullopt;
  const TokenIndex start = source.startOfStatement(at);
  bool is_constant = false;
  TokenIndex before = start;
  for (; before < at; before = source[before] == "("_s ? source.afterGroup(before) : before + 1) {
    if (source[before] == "template"_s)
      return std::nullopt;
    is_constant |= source[before] == "const"_s || source[before] == "constexpr"_s || source[before] == "using"_s;
  }
  is_constant |= source[start - 1] == "{"_s && source[source.startOfStatement(start - 1)] == "enum"_s;
  const TokenRange value{at + 2, source.endOfItem(at + 2, false)};
  // A name that the loop stepped over is a parameter with a default.
  return is_constant && before == at && !value.empty() ? std::optional(value) : std::nullopt;
}

/// `BM` for `BM`, `Config::BM` and `::config::BM`. Empty for any other expression.
std::string plainNameIn(const SourceText& source, TokenRange range) {
  for (TokenIndex at = range.begin; at < range.end; ++at)
    if (!source.isName(at) && source[at] != "::"_s)
      return "";
  const std::string name(source.word(range.end - 1));
  return literalValue(name) ? "" : name;
}

void appendSpans(std::vector<SourceSpan>& spans, const std::vector<SourceSpan>& more) {
  for (const SourceSpan& span : more)
    if (std::ranges::count(spans, span) == 0)
      spans.push_back(span);
}

} // namespace

std::vector<std::string> templateArgumentsOf(std::string_view kernel_name) {
  const std::string_view stem = withoutParameters(kernel_name);
  const auto open = stem.find('<');
  if (open == std::string_view::npos || !stem.ends_with('>'))
    return {};
  return splitList(stem.substr(open + 1, stem.size() - open - 2));
}

std::string KernelSettings::Template::nameOf(std::size_t index) const {
  TokenIndex end = parameters[index].begin;
  while (end < parameters[index].end && (*source)[end] != "="_s)
    ++end;
  return std::string(source->word(end - 1));
}

std::optional<std::size_t> KernelSettings::Template::indexOf(std::string_view parameter) const {
  for (std::size_t index = 0; index < parameters.size(); ++index)
    if (nameOf(index) == parameter)
      return index;
  return std::nullopt;
}

/// The template whose declaration the place is in, before its body.
std::optional<KernelSettings::Template> KernelSettings::templateAt(Place place) {
  const SourceText& source = *place.source;
  TokenIndex at = source.startOfStatement(place.at);
  while (at < place.at && source[at] != "template"_s)
    ++at;
  if (source[at] != "template"_s || source[at + 1] != "<"_s)
    return std::nullopt;
  Template found{&source, "", source.itemsInAngles(at + 1)};
  if (found.parameters.empty())
    return std::nullopt;
  // The name is that of a class, or the last before a bracket that is no attribute's.
  for (at = found.parameters.back().end + 1; at < place.at && found.name.empty();) {
    const bool names_class = source[at - 1] == "struct"_s || source[at - 1] == "class"_s;
    if (source.isName(at) && !source.word(at).starts_with("__") && (names_class || source[at + 1] == "("_s))
      found.name = source.word(at);
    at = source[at] == "("_s ? source.afterGroup(at) : at + 1;
  }
  return found;
}

KernelSettings::KernelSettings(const SourceFiles& files, const KernelResult& kernel)
    : files_(files), kernel_(kernel) {
  const auto file = files.find(kernel.kernel->file.value_or(""));
  if (file == files.end())
    return;
  const std::string name(ownNameOf(*kernel.kernel));
  for (const TokenIndex at : file->second.occurrences(name))
    if (file->second.lineOf(at) >= kernel.kernel->line) {
      own_ = templateAt({&file->second, at});
      break;
    }
  if (own_)
    own_->name = name;
}

std::vector<std::string> KernelSettings::parameterNames() const {
  std::vector<std::string> names;
  for (std::size_t index = 0; own_ && index < own_->parameters.size(); ++index)
    names.push_back(own_->nameOf(index));
  return names;
}

NamedValues KernelSettings::templateArguments() const {
  const std::vector<std::string> names = parameterNames();
  const std::vector<std::string> arguments = templateArgumentsOf(kernel_.kernel->name);
  NamedValues values;
  for (std::size_t index = 0; index < std::min(names.size(), arguments.size()); ++index)
    values[names[index]] = arguments[index];
  return values;
}

/// The `<` of each use with arguments. For the kernel itself, only those that are written like one of its
/// launches.
std::vector<KernelSettings::Place> KernelSettings::usesOf(const Template& owner) const {
  const auto spelling = [](Place use) {
    std::string words;
    for (const TokenRange item : use.source->itemsInAngles(use.at))
      for (TokenIndex at = item.begin; at <= item.end; ++at)
        words.append(use.source->word(at)) += ' ';
    return words;
  };
  std::vector<Place> uses;
  std::set<std::string> launched;
  for (const auto& [name, source] : files_)
    for (const TokenIndex at : source.occurrences(owner.name)) {
      const TokenIndex start = source.startOfStatement(at);
      const bool is_specialization = source[start] == "template"_s && source[start + 1] == "<"_s;
      if (source[at + 1] != "<"_s || is_specialization)
        continue;
      uses.push_back({&source, at + 1});
      for (const Launch* launch : kernel_.launches)
        if (launch->file == source.file && source.lineOf(start) <= launch->line &&
            launch->line <= source.lineOf(source.endOfItem(at, false)))
          launched.insert(spelling(uses.back()));
    }
  if (!launched.empty())
    std::erase_if(uses, [&](Place use) { return !launched.contains(spelling(use)); });
  return uses;
}

KernelSettings::Spans KernelSettings::argumentsFor(const Template& owner, std::size_t index, Figure present,
                                                   int depth) const {
  const auto follow = [&](const SourceText& source, TokenRange argument) {
    const std::string name = depth < max_wrapper_depth ? plainNameIn(source, argument) : "";
    Spans spans = name.empty() ? Spans() : visibleFrom({&source, argument.begin}, name, present, depth + 1);
    return spans.empty() ? Spans{source.spanOf(argument)} : spans;
  };
  Spans spans;
  bool uses_default = true;
  for (const Place use : usesOf(owner)) {
    const SourceText& source = *use.source;
    const std::vector<TokenRange> arguments = source.itemsInAngles(use.at);
    if (index >= arguments.size())
      continue;
    uses_default = false;
    const std::string name = plainNameIn(source, arguments[index]);
    // A constant that other arguments share, as in `<TILE, TILE>`, cannot stand for just one of them.
    const bool is_shared =
        std::ranges::count(arguments, name, [&](TokenRange other) { return plainNameIn(source, other); }) > 1;
    appendSpans(spans,
                is_shared || !present ? Spans{source.spanOf(arguments[index])} : follow(source, arguments[index]));
  }
  for (TokenIndex at = owner.parameters[index].begin; uses_default && at + 1 < owner.parameters[index].end; ++at)
    if ((*owner.source)[at] == "="_s)
      return follow(*owner.source, {at + 1, owner.parameters[index].end});
  // Another number belongs to another instantiation.
  std::erase_if(spans, [&](const SourceSpan& span) {
    const Figure written = literalValue(files_.at(span.file).textOf(span));
    return present && written && written != present;
  });
  return spans;
}

/// What gives the name its value, as seen from the place: a constant in a scope around it, an argument for a
/// template around it, or else the one constant or macro of that name.
KernelSettings::Spans KernelSettings::visibleFrom(Place place, const std::string& name, Figure present,
                                                  int depth) const {
  const SourceText& source = *place.source;
  const std::vector<TokenIndex> occurrences = source.occurrences(name);
  for (std::optional<TokenIndex> scope = source.enclosingBrace(place.at);; scope = source.enclosingBrace(*scope)) {
    for (const TokenIndex at : std::views::reverse(occurrences))
      if (const auto value = at < place.at ? initializerOf(source, at) : std::nullopt;
          value && source.enclosingBrace(at) == scope)
        return {source.spanOf(*value)};
    if (!scope)
      break;
    if (const std::optional<Template> around = templateAt({&source, *scope}); around && around->indexOf(name))
      return argumentsFor(*around, around->indexOf(name).value_or(0), present, depth);
  }
  const Spans constants = constantsAnywhere(name);
  return constants.size() == 1 ? constants : macrosAnywhere(name);
}

KernelSettings::Spans KernelSettings::constantsAnywhere(const std::string& name) const {
  Spans spans;
  for (const auto& [file, source] : files_)
    for (const TokenIndex at : source.occurrences(name))
      if (const auto value = initializerOf(source, at))
        spans.push_back(source.spanOf(*value));
  return spans;
}

KernelSettings::Spans KernelSettings::macrosAnywhere(const std::string& name) const {
  Spans spans;
  for (const auto& [file, source] : files_)
    appendSpans(spans, source.macroValues(name));
  return spans;
}

std::optional<SourceSetting> KernelSettings::find(const std::string& name) const {
  const auto setting = [](SettingKind kind, Spans spans) {
    return spans.empty() ? std::nullopt : std::optional(SourceSetting{kind, std::move(spans)});
  };
  if (const auto index = own_ ? own_->indexOf(name) : std::nullopt)
    return setting(SettingKind::template_argument,
                   argumentsFor(*own_, *index, literalValue(templateArguments()[name]), 0));
  if (Spans macros = macrosAnywhere(name); !macros.empty())
    return setting(SettingKind::macro, std::move(macros));

  // The kernel and its launch may each have a constant of this name, which have to agree.
  Spans spans;
  const auto look_from = [&](const OptionalText& file, Figure line) {
    if (const auto found = files_.find(file.value_or("")); found != files_.end() && line)
      appendSpans(spans, visibleFrom({&found->second, found->second.firstOn(*line)}, name, std::nullopt, 0));
  };
  const Kernel& kernel = *kernel_.kernel;
  for (const SourceSpan& constant : constantsAnywhere(name))
    if (constant.file == kernel.file && kernel.line <= constant.line && constant.line <= kernel.end_line)
      spans.push_back(constant);
  if (spans.empty())
    look_from(kernel.file, kernel.line);
  for (const Launch* launch : kernel_.launches)
    look_from(launch->file, launch->line);
  return setting(SettingKind::constant, spans.empty() ? constantsAnywhere(name) : spans);
}

} // namespace culens
