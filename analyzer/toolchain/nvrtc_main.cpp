// culens-nvrtc LIBRARY SOURCE PTX CUBIN [OPTION...]
//
// Compiles one file with NVRTC. In a process of its own, the library can be timed, stopped, and of any version.

#include <dlfcn.h>

#include <fstream>
#include <iostream>
#include <iterator>
#include <string>
#include <vector>

namespace {

using Program = void*;

class Nvrtc {
public:
  explicit Nvrtc(const char* file) : library_(dlopen(file, RTLD_NOW)) {
    if (library_ == nullptr)
      throw std::runtime_error(dlerror());
  }

  template <class Result = int, class... Arguments>
  Result call(const std::string& name, Arguments... arguments) const {
    void* function = dlsym(library_, name.c_str());
    if (function == nullptr)
      throw std::runtime_error("this library has no " + name);
    return reinterpret_cast<Result (*)(Arguments...)>(function)(arguments...);
  }

  /// `what` is `PTX`, `CUBIN` or `ProgramLog`.
  [[nodiscard]] std::string get(const std::string& what, Program program) const {
    std::size_t size = 0;
    call("nvrtcGet" + what + "Size", program, &size);
    std::string bytes(size, '\0');
    if (size > 0)
      call("nvrtcGet" + what, program, bytes.data());
    if (what != "CUBIN" && size > 0)
      bytes.pop_back();
    return bytes;
  }

private:
  void* library_;
};

void save(const char* file, const std::string& bytes) {
  if (!(std::ofstream(file, std::ios::binary) << bytes).flush())
    throw std::runtime_error(std::string("cannot write ") + file);
}

int compile(const std::vector<const char*>& words) {
  const Nvrtc nvrtc(words.at(1));
  std::ifstream file(words.at(2), std::ios::binary);
  if (!file)
    throw std::runtime_error(std::string("cannot read ") + words[2]);
  std::string source(std::istreambuf_iterator<char>(file), {});
  if (source.starts_with("\xEF\xBB\xBF"))
    source.erase(0, 3);
  Program program = nullptr;
  nvrtc.call("nvrtcCreateProgram", &program, source.c_str(), words[2], 0, nullptr, nullptr);
  std::vector<const char*> options;
  for (std::size_t index = 5; index < words.size(); ++index) {
    constexpr std::string_view flag = "--instantiate=";
    if (std::string_view(words[index]).starts_with(flag))
      nvrtc.call("nvrtcAddNameExpression", program, words[index] + flag.size());
    else
      options.push_back(words[index]);
  }
  const int status = nvrtc.call("nvrtcCompileProgram", program, static_cast<int>(options.size()), options.data());
  std::cerr << nvrtc.get("ProgramLog", program) << '\n';
  if (status != 0)
    return 1;
  save(words.at(3), nvrtc.get("PTX", program));
  save(words.at(4), nvrtc.get("CUBIN", program));
  return 0;
}

} // namespace

int main(int argc, char** argv) {
  try {
    return compile({argv, argv + argc});
  } catch (const std::exception& failure) {
    std::cerr << "nvrtc: error: " << failure.what() << '\n';
    return 2;
  }
}
