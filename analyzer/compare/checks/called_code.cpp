#include "analyzer/compare/checks/called_code.h"

#include "analyzer/support/text.h"

#include <algorithm>
#include <deque>
#include <set>

namespace culens {
namespace {

/// The operand of `call (result), NAME, (arguments)`, where the result is optional.
std::string calledIn(std::string_view text) {
  text = trim(text.substr(std::min(text.find_first_of(" \t", text.find("call")), text.size())));
  if (text.starts_with('('))
    text = trim(text.substr(std::min(text.find(','), text.size() - 1) + 1));
  return std::string(trim(text.substr(0, text.find_first_of(",;"))));
}

/// The driver and the device runtime provide these. Their code is not the project's.
bool isSystemCall(std::string_view name) {
  return name == "vprintf" || name == "malloc" || name == "free" || name == "__assertfail" ||
         name.starts_with("__cuda") || name.starts_with("cuda");
}

/// A function, in the form in which a code source is asked for a kernel.
struct Definition {
  Definition(const Unit& unit, int target, const std::string& mangled)
      : kernel{.mangled = mangled, .target = target}, result{.unit = &unit, .kernel = &kernel} {}
  Definition(const Definition&) = delete;
  Definition& operator=(const Definition&) = delete;
  ~Definition() = default;

  Kernel kernel;
  KernelResult result;
};

class CallFollower {
public:
  CallFollower(const KernelResult& kernel, const Run& run, CodeSource& source) : kernel_(kernel), source_(source) {
    // Two programs can each have a function of one name, so the units of the kernel's own link come first.
    for (const bool same_link : {true, false})
      for (const Unit& unit : run.units)
        for (int index = 0; const Target& target : unit.facts->targets) {
          if (target.linkage != Linkage::whole && target.arch == kernel.target().arch &&
              (target.linked_cubin == kernel.target().linked_cubin) == same_link)
            places_.emplace_back(&unit, index);
          ++index;
        }
  }

  CalledCode follow(CodeForm form) {
    noteCalls(kernel_);
    CalledCode called;
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows on the way.
    for (std::size_t next = 0; next < reached_.size(); ++next) {
      const KernelResult& function = reached_[next].result;
      noteCalls(function);
      const Code code = form == CodeForm::ptx ? source_.ptx(function) : source_.sass({&function}).front();
      if (code.empty())
        missing_ = function.kernel->mangled;
      called.code.insert(called.code.end(), code.begin(), code.end());
    }
    called.missing = missing_;
    return called;
  }

private:
  bool defines(const Unit& unit, int target, const std::string& name) {
    bool found = false;
    source_.visitPtx(Definition(unit, target, name).result,
                     [&](std::string_view, std::string_view) { found = true; });
    return found;
  }

  void noteCalls(const KernelResult& caller) {
    std::set<std::string> names;
    source_.visitPtx(caller, [&](std::string_view opcode, std::string_view text) {
      if (opcode == "call" || opcode.starts_with("call."))
        names.insert(calledIn(text));
    });
    for (const std::string& name : names) {
      if (name.starts_with('%'))
        missing_ = "a function pointer";
      else if (seen_.insert(name).second)
        find(name, caller);
    }
  }

  void find(const std::string& name, const KernelResult& caller) {
    if (defines(*caller.unit, caller.kernel->target, name)) {
      // What the kernel reaches in its own unit is part of its own listing.
      if (&caller != &kernel_)
        reached_.emplace_back(*caller.unit, caller.kernel->target, name);
      return;
    }
    for (const auto& [unit, target] : places_)
      if (std::ranges::count(unit->facts->functions, name, &DeviceFunction::mangled) > 0 &&
          defines(*unit, target, name)) {
        reached_.emplace_back(*unit, target, name);
        return;
      }
    if (!isSystemCall(name))
      missing_ = name;
  }

  const KernelResult& kernel_;
  CodeSource& source_;
  std::vector<std::pair<const Unit*, int>> places_;
  std::deque<Definition> reached_;
  std::set<std::string> seen_;
  OptionalText missing_;
};

} // namespace

CalledCode codeInOtherUnits(const KernelResult& result, const Run& run, CodeForm form, CodeSource& source) {
  // Link-time optimization leaves no cubin for a unit, and the linked one has the callees.
  const Target& target = result.target();
  if (target.linkage == Linkage::whole || (form == CodeForm::sass && !target.cubin))
    return {};
  return CallFollower(result, run, source).follow(form);
}

} // namespace culens
