#include "analyzer/support/text.h"
#include "analyzer/trials/shared_arrays.h"
#include "analyzer/trials/source_settings.h"

#include <gtest/gtest.h>

namespace culens {
namespace {

/// The text with `@` for the value of the name. The kernel is on the first line, and is launched on the last.
std::string withMarkedValue(const std::string& text, const std::string& kernel_name, const std::string& name) {
  SourceFiles files;
  files.try_emplace("a.cu", "a.cu", text);
  const Kernel kernel{.name = kernel_name, .family = "k", .file = "a.cu", .line = 1, .end_line = 1};
  const Launch launch{.file = "a.cu", .line = static_cast<int>(splitLines(text).size())};
  const KernelResult result{.kernel = &kernel, .launches = {&launch}};
  const std::optional<SourceSetting> setting = KernelSettings(files, result).find(name);
  if (!setting)
    return "not found";
  std::map<SourceSpan, std::string> edits;
  for (const SourceSpan& span : setting->spans)
    edits[span] = "@";
  return withReplacements(files, edits).at("a.cu");
}

TEST(SourceSettings, AValueIsChangedWhereTheLaunchGetsItFrom) {
  const std::string head = "template <class T, int M, int N = 8> __global__ void __launch_bounds__(M) k() { "
                           "constexpr int U = 4, V = f<1, 2>(); }\n";
  struct Case {
    const char* name;
    const char* before;
    const char* after;
  };
  for (const Case& one : std::vector<Case>{
           {"M", "void f() { k<float, 64><<<1, 1>>>(); }", "void f() { k<float, @><<<1, 1>>>(); }"},
           {"T", "void f() { k<A<int, B<2>>, 64><<<1, 1>>>(); }", "void f() { k<@, 64><<<1, 1>>>(); }"},
           {"M",
            "void g() { k<float, 32><<<1, 1>>>(); set(k<float, 64>); }\nvoid f() { k<float, 64><<<1, 1>>>(); }",
            "void g() { k<float, 32><<<1, 1>>>(); set(k<float, @>); }\nvoid f() { k<float, @><<<1, 1>>>(); }"},
           {"M",
            "const int B = 1; void g() { const int B = 2; }\nvoid f() { const uint A = 3, B{64}; k<float, B><<<1, "
            "B>>>(); }",
            "const int B = 1; void g() { const int B = 2; }\nvoid f() { const uint A = 3, B{@}; k<float, B><<<1, "
            "B>>>(); }"},
           {"M", "constexpr int B = 64;\nvoid f() { k<float, B, B><<<1, 1>>>(); }",
            "constexpr int B = 64;\nvoid f() { k<float, @, B><<<1, 1>>>(); }"},
           {"M",
            "void g() { run<64>(); run<16>(); }\ntemplate <int S> void run() { if (1) { k<float, S><<<1, S>>>(); "
            "} }",
            "void g() { run<@>(); run<16>(); }\ntemplate <int S> void run() { if (1) { k<float, S><<<1, S>>>(); } "
            "}"},
           {"M", "struct C { enum { B = 64, D }; };\nvoid f() { k<float, C::B><<<1, 1>>>(); }",
            "struct C { enum { B = @, D }; };\nvoid f() { k<float, C::B><<<1, 1>>>(); }"},
           {"M", "#define B 64 // Rows.\r\n#define BB 2\r\nvoid f() { k<float, B><<<1, 1>>>(); }",
            "#define B @ // Rows.\r\n#define BB 2\r\nvoid f() { k<float, B><<<1, 1>>>(); }"},
           {"W", "// const int W = 1;\nconst int W =\n1 +\n2; void g(const int W = 3);\nvoid f() {}",
            "// const int W = 1;\nconst int W =\n@\n; void g(const int W = 3);\nvoid f() {}"}})
    EXPECT_EQ(withMarkedValue(head + one.before, "k<float, 64, 8>()", one.name), head + one.after);

  const std::string text = head + "void f() { int W = 1; k<float, 64><<<1, W>>>(); }";
  EXPECT_EQ(withMarkedValue(text, "k<float, 64, 8>()", "N"), replaceAll(text, "N = 8", "N = @"));
  EXPECT_EQ(withMarkedValue(text, "k<float, 64, 8>()", "V"), replaceAll(text, "f<1, 2>()", "@"));
  EXPECT_EQ(withMarkedValue(text, "k<float, 64, 8>()", "W"), "not found");
}

TEST(SharedArrays, RowsGrowInTheUsersOwnTerms) {
  SourceFiles files;
  files.try_emplace("a.cu", "a.cu", R"(__global__ void other() { __shared__ float a[2][2]; }
__global__ void k() {
  __shared__ __align__(16) half a[32][32], flat[64], b[2][N][N + 1], c[N][1 << S];
  extern __shared__ float rest[][32];
  a[i][j] = b[0][j][i];
  f(&c[i][0]);
  use(flat[i], rest[i][j]);
})");
  const Kernel kernel{.file = "a.cu", .line = 2, .end_line = 8};
  const auto padded = [&](int line) {
    std::vector<std::string> parts;
    for (const SharedArray& array : arraysBehind(files, kernel, {.file = "a.cu", .line = line})) {
      const Padding padding = array.paddedBy(array.element_bytes);
      parts.push_back(padding.declarator + (padding.address_taken_at == 6 ? "&" : ""));
    }
    return join(parts, " ");
  };
  EXPECT_EQ(padded(5), "a[32][34] b[2][N][N + 3]");
  EXPECT_EQ(padded(6), "c[N][(1 << S) + 2]&");
  EXPECT_EQ(padded(7), "a[32][34] b[2][N][N + 3] c[N][(1 << S) + 2]&");
}

} // namespace
} // namespace culens
