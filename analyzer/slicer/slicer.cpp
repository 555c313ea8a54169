#include "analyzer/slicer/slicer.h"

#include "analyzer/slicer/reach.h"

#include <fmt/format.h>
#include <llvm/ADT/Hashing.h>
#include <llvm/ADT/STLExtras.h>

#include <map>

namespace culens {
namespace {

using Kind = DeclarationKind;

/// Goes through a slice in order: runs of the unit's tokens, and the text that stands in for others.
class SliceWalk {
public:
  SliceWalk(const Outline& outline, const Reach& reach, std::function<void(TokenRange)> on_tokens,
            std::function<void(std::string_view)> on_text)
      : outline_(outline), reach_(reach), on_tokens_(std::move(on_tokens)), on_text_(std::move(on_text)) {}

  /// `ahead` has text that goes before the definitions of functions, by their names.
  void run(std::map<Symbol, std::string> ahead = {}) {
    for (const DeclarationId id : reach_.outermost()) {
      const Declaration& declaration = outline_[id];
      if (declaration.kind == Kind::block) {
        enter(id);
        continue;
      }
      if (declaration.kind == Kind::function && !declaration.body.empty() && declaration.on_device)
        if (const auto text = ahead.extract(declaration.names.front())) {
          enter(global_space);
          write(text.mapped());
        }
      if (declaration.kind != Kind::pragma)
        enter(declaration.parent);
      visit(id);
    }
    enter(global_space);
    flush();
  }

private:
  void flush() {
    if (!run_.empty())
      on_tokens_(std::exchange(run_, {}));
  }

  void copy(TokenIndex begin, TokenIndex end) {
    if (begin >= end)
      return;
    if (run_.empty() || run_.end != begin) {
      flush();
      run_.begin = begin;
    }
    run_.end = end;
  }

  void write(std::string_view text) {
    flush();
    on_text_(text);
  }

  void enter(DeclarationId block) {
    llvm::SmallVector<DeclarationId> path;
    for (; block != global_space; block = outline_[block].parent)
      path.push_back(block);
    std::ranges::reverse(path);
    const auto shared = static_cast<std::size_t>(std::ranges::mismatch(path, open_).in1 - path.begin());
    for (; open_.size() > shared; open_.pop_back())
      write("}\n");
    for (const DeclarationId opening : llvm::drop_begin(path, shared))
      copy(outline_[opening].tokens.begin, outline_[opening].tokens.end);
    open_ = std::move(path);
  }

  void visit(DeclarationId id) {
    const Declaration& declaration = outline_[id];
    TokenIndex from = declaration.tokens.begin;
    switch (reach_[id]) {
    case Need::name:
      write(fmt::format("template <class...> void {}(::culens_nothing);\n",
                        outline_.tokens().spelling(declaration.names.front())));
      break;
    case Need::head:
      copy(from, declaration.body.begin);
      // A static function that is named has to be defined, and a constructor's body cannot be left empty.
      write(declaration.is_typeless ? ";\n" : "{}\n");
      break;
    case Need::whole:
      for (DeclarationId member = id + 1; member < declaration.next; member = outline_[member].next) {
        copy(from, outline_[member].tokens.begin);
        visit(member);
        from = outline_[member].tokens.end;
      }
      copy(from, declaration.tokens.end);
      break;
    default: break;
    }
  }

  const Outline& outline_;
  const Reach& reach_;
  std::function<void(TokenRange)> on_tokens_;
  std::function<void(std::string_view)> on_text_;
  TokenRange run_;
  llvm::SmallVector<DeclarationId> open_;
};

std::string textOf(const Outline& outline, const Reach& reach, std::map<Symbol, std::string> ahead = {}) {
  std::string text = "struct culens_nothing { culens_nothing() = delete; };\n";
  SliceWalk(
      outline, reach, [&](TokenRange range) { outline.tokens().write(range.begin, range.end, text); },
      [&](std::string_view part) { text += part; })
      .run(std::move(ahead));
  return text;
}

std::uint64_t hashOf(const Outline& outline, const Reach& reach) {
  std::vector<Symbol> symbols;
  SliceWalk(
      outline, reach,
      [&](TokenRange range) {
        for (TokenIndex at = range.begin; at < range.end; ++at)
          symbols.push_back(outline.tokens()[at]);
      },
      [](std::string_view) {})
      .run();
  return llvm::hash_combine_range(symbols);
}

} // namespace

struct Slicer::State {
  Outline outline;
  /// By the names in an address, in which the instantiations of a kernel seldom differ.
  std::map<std::vector<Symbol>, std::uint64_t> fingerprints;
};

Slicer::Slicer(std::function<bool(const std::string&)> is_library)
    : state_(new State{Outline(std::move(is_library))}) {}

Slicer::~Slicer() = default;

void Slicer::update(std::string preprocessed) {
  state_->fingerprints.clear();
  state_->outline.update(std::move(preprocessed));
}

std::string Slicer::slice(const std::vector<KernelUse>& kernels) const {
  const Outline& outline = state_->outline;
  // Host code that takes a kernel's address has it compiled, as a launch does.
  const std::string marker = fmt::format("# 1 \"{}\"\n", slice_file_name);
  std::string uses = "void* culens_kernels[] = {\n";
  std::map<Symbol, std::string> ahead;
  for (std::size_t index = 0; const KernelUse& kernel : kernels) {
    uses += fmt::format("(void*){},\n", kernel.address);
    if (!kernel.ahead_of.empty())
      ahead[outline.tokens().find(kernel.ahead_of)] +=
          fmt::format("{}void* culens_kernel{} = (void*){};\n", marker, index++, kernel.address);
  }
  uses += "};\n";
  return textOf(outline, Reach(outline, outline.tokens().read(uses)), std::move(ahead)) + marker + uses;
}

std::string Slicer::sliceOfLaunchers() const {
  return textOf(state_->outline, Reach(state_->outline, findLaunchers(state_->outline)));
}

std::uint64_t Slicer::fingerprintOfLaunchers() const {
  return hashOf(state_->outline, Reach(state_->outline, findLaunchers(state_->outline)));
}

std::uint64_t Slicer::fingerprint(const std::string& address) {
  const Outline& outline = state_->outline;
  const Tokens& tokens = outline.tokens();
  const std::vector<Token> code = tokens.read(address);
  std::vector<Symbol> names;
  for (const Token& token : code)
    if (const std::string_view word = tokens.spelling(token.symbol);
        tokens.isName(token.symbol) && word != "true" && word != "false")
      names.push_back(token.symbol);

  const auto [entry, is_new] = state_->fingerprints.try_emplace(std::move(names));
  if (is_new)
    entry->second = hashOf(outline, Reach(outline, code));
  return entry->second;
}

std::uint64_t Slicer::fingerprintOfTheRest() const {
  const Tokens& tokens = state_->outline.tokens();
  std::vector<Symbol> symbols;
  TokenIndex from = 0;
  const auto copy_to = [&](TokenIndex end) {
    for (; from < end; ++from)
      symbols.push_back(tokens[from]);
  };
  for (const Declaration& declaration : state_->outline.declarations())
    // What a constexpr function returns may be a template argument.
    if (declaration.kind == Kind::function && declaration.on_device && !declaration.body.empty() &&
        !declaration.body_is_interface) {
      copy_to(declaration.tokens.begin);
      symbols.push_back(declaration.names.front());
      from = declaration.tokens.end;
    }
  copy_to(tokens.size());
  return llvm::hash_combine_range(symbols);
}

bool Slicer::hasLaunchBounds(std::string_view name) const {
  const Outline& outline = state_->outline;
  const Tokens& tokens = outline.tokens();
  const Symbol attribute = tokens.find("launch_bounds");
  return attribute != 0 && llvm::any_of(outline.named(tokens.find(name)), [&](DeclarationId id) {
           const TokenRange range = outline[id].tokens;
           return outline[id].kind == Kind::function &&
                  llvm::any_of(std::span(tokens.all()).subspan(range.begin, range.end - range.begin),
                               [&](const Token& token) { return token.symbol == attribute; });
         });
}

} // namespace culens
