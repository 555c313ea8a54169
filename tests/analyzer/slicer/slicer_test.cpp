#include "analyzer/slicer/slicer.h"

#include "analyzer/support/text.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace culens {
namespace {

const auto no_toolkit = [](const std::string&) { return false; };

/// A unit as the preprocessor leaves it.
std::string unit(const std::string& library, const std::string& users) {
  const std::string text = "# 1 \"a.cu\"\n# 1 \"library.h\" 1 3\n" + library + "\n# 2 \"a.cu\" 2\n" + users + "\n";
  return replaceAll(replaceAll(text, "DEVICE", "__attribute__((device))"), "GLOBAL", "__attribute__((global))");
}

std::string sliceOf(const std::string& text) {
  Slicer slicer(no_toolkit);
  slicer.update(text);
  return slicer.slice({{"&k"}});
}

/// In each case the slice has every word that starts with YES, and none that starts with NO.
struct Case {
  const char* name;
  const char* library;
  const char* users;
};

const std::vector<Case> cases{
    {"CalleesAndTheirTypes", "struct A { int YES1; }; struct NO1 {}; typedef A B;",
     "DEVICE int f(B b) { return YES2; } DEVICE int g() { return NO2; } GLOBAL void k() { f({}); } "
     "GLOBAL void other() { NO3; } int main() { k<<<1, 1>>>(); NO4; }"},
    {"AllOverloadsAndSpecializations", "",
     "template <class T> DEVICE T f(T) { YES1; } template <> DEVICE int f<int>(int) { YES2; } "
     "DEVICE void f() { YES3; } template DEVICE long f<long>(long NO1); GLOBAL void k() { f(1); }"},
    {"HostBodies", "",
     "int host(int YES1) { return NO1; } constexpr int fixed() { return YES2; } auto deduced() { return YES3; } "
     "DEVICE int later(); int later() { return YES4; } "
     "GLOBAL void k() { decltype(host(1)) a = fixed() + later(); decltype(deduced()) b; }"},
    {"Members", "",
     "struct S { int YES1; static int NO1; using NO2 = int; DEVICE S() : x{YES2}, y(1) { YES3; } "
     "DEVICE int used() { YES4; } DEVICE int unused() { NO3; } DEVICE virtual void v() { YES5; } "
     "DEVICE int operator()() { YES6; } union { int YES7; }; unsigned : YES8; void (*YES9)(int); "
     "static_assert(NO4); }; GLOBAL void k(S s) { s.used(); }"},
    {"MembersDefinedOutside", "",
     "template <class T> struct S { DEVICE int a(); DEVICE int b(); DEVICE ~S(); }; "
     "template <class T> int S<T>::a() { YES1; } template <class T> DEVICE int S<T>::b() { NO1; } "
     "template <class T> DEVICE S<T>::~S() { YES2; } GLOBAL void k(S<int> s) { s.a(); }"},
    {"Namespaces",
     "namespace a { inline namespace v1 { int x = YES1; } int y = NO1; } namespace b { int x = NO2; int z = YES2; "
     "} "
     "namespace c::d { int w = YES3; } namespace e { int u = YES4; } int member = NO3;",
     "namespace alias = c::d; using namespace a::v1; "
     "GLOBAL void k() { x; b::z; alias::w; s.member; using namespace e; u; }"},
    {"LookupByArguments",
     "namespace n { struct T {}; DEVICE void f(T) { YES1; } DEVICE T operator+(T, T) { YES2; } struct U {}; "
     "DEVICE U operator+(U, U) { NO1; } } namespace m { DEVICE void f(int) { NO2; } }",
     "GLOBAL void k(n::T t) { f(t + t); }"},
    {"WhatNeedsAnAbsentClass",
     "template <class T> struct box {}; template <class T> struct bag {}; template <class T> struct size { int "
     "YES1; }; "
     "template <class T> struct size<box<T>> { int YES2; }; template <class T> struct size<bag<T>> { int NO1; }; "
     "template <class T> DEVICE void get(box<T>) { YES3; } template <class T> DEVICE void get(bag<T>) { NO2; }",
     "GLOBAL void k(box<int> b) { size<decltype(b)> s; get(b); }"},
    {"OverloadsForAbsentClasses",
     "struct Brain { int NO1; }; struct Half { DEVICE Half(float) { YES1; } DEVICE Half(Brain) { NO2; } }; "
     "DEVICE void mix(float) { YES2; } DEVICE void mix(Brain) { NO3; } DEVICE void only(Half) { YES3; } "
     "template <class T> T& operator<<(T&, int NO4) {}",
     "GLOBAL void k() { mix(1); only(1); }"},
    {"OperatorsForTheHost", "namespace n { template <class T> T& operator<<(T&, char YES1) {} }",
     "struct S {}; inline int operator+(S, S) { NO1; } DEVICE int operator-(S, S) { n::operator<<(out, 1); } "
     "GLOBAL void k(S s) { s - s; }"},
    {"EnumeratorsAndDeclarators",
     "enum { one = 1 << 2, YES1 }; enum class E { two, NO1 }; int a = YES2, *b, c[3]; typedef int (*F)(int YES3); "
     "typedef struct { int YES4; } P, *Q; DEVICE int (max)(int YES5);",
     "GLOBAL void k(F f, Q q) { one; two; b; max(1); }"},
    {"ComparisonsInTemplateHeads",
     "template <bool, class = void> struct enable_if {}; "
     "template <int N, bool = N < 3, class = typename enable_if<(N > 1)>::type> struct A { int YES1; }; "
     "template <class T> requires requires(T t) { t.x; } DEVICE void f(T) { YES2; } struct NO1 {};",
     "GLOBAL void k(A<2> a) { f(a); }"},
    {"PragmasAndLiterals",
     "#pragma GCC NO1\n#pragma pack(YES1)\nconst char* text = R\"(} NO2 {)\"; int n = 1'000;",
     "#pragma nv_exec_check_disable YES2\nDEVICE void f() {}\n#pragma nv_exec_check_disable NO3\n"
     "DEVICE void g() {} GLOBAL void k() {\n#pragma unroll YES3\nf(); '}'; YES4; }"},
};

class SlicerCase : public testing::TestWithParam<Case> {};

TEST_P(SlicerCase, KeepsWhatTheKernelNeeds) {
  const std::string text = unit(GetParam().library, GetParam().users);
  const std::string slice = sliceOf(text);
  for (auto at = text.find("YES"); at != std::string::npos; at = text.find("YES", at + 1))
    EXPECT_TRUE(contains(slice, text.substr(at, 4))) << text.substr(at, 4) << " is not in\n" << slice;
  EXPECT_FALSE(contains(slice, "NO")) << slice;
  EXPECT_EQ(std::ranges::count(replaceAll(slice, "'}'", ""), '}'), std::ranges::count(slice, '{')) << slice;
}

INSTANTIATE_TEST_SUITE_P(, SlicerCase, testing::ValuesIn(cases), [](const auto& test) { return test.param.name; });

TEST(Slicer, KeepsEveryLineWhereItWas) {
  const std::string slice = sliceOf(unit("\n\nint unused;\nint x;", "int main() {\n}\n\nGLOBAL void k() { x; }"));
  EXPECT_TRUE(contains(slice, "# 4 \"library.h\" 3\nint x;")) << slice;
  EXPECT_TRUE(contains(slice, "# 5 \"a.cu\"\n__attribute__((global)) void k()")) << slice;
}

TEST(Slicer, FingerprintsChangeOnlyWithWhatAKernelReaches) {
  const std::string text = unit("", "DEVICE int f() { return 1; } DEVICE int g() { return 2; }\n"
                                    "template <int (*F)()> GLOBAL void k() { F(); }");
  Slicer slicer(no_toolkit);
  slicer.update(text);
  const std::uint64_t of_f = slicer.fingerprint("&k<&f>");
  const std::uint64_t of_g = slicer.fingerprint("&k<&g>");
  slicer.update(replaceAll(text, "return 2;", "\n\nreturn 3;"));
  EXPECT_EQ(slicer.fingerprint("&k<&f>"), of_f);
  EXPECT_NE(slicer.fingerprint("&k<&g>"), of_g);
  slicer.update(text);
  EXPECT_EQ(slicer.fingerprint("&k<&g>"), of_g);
}

// Most of these texts are no C++, like most of what is there between two keystrokes.
TEST(Slicer, TheLaunchersKeepAllThatInstantiatesAKernelTemplate) {
  const std::string users = R"(
    DEVICE int NO1() {}
    template <int N> GLOBAL void k(int YES1) { NO1(); }
    GLOBAL void plain() {} void unrelated() { plain<<<1, 1>>>(); NO2; }
    int helper(int YES2) { NO3; }
    template <int N> struct Runner { void operator()() { k<N><<<helper(YES3), 1>>>(0); } void idle() { NO4; } };
    constexpr int TILE = YES4, other = 1; constexpr int unused = NO5;
    using Chosen = Runner<TILE>;
    template <class T> void never() { k<NO6>; }
    template <int N> void each() { k<N + YES5>; }
    template void each<YES6>(); extern template void each<YES7>();
    struct Outside { void run(); }; void Outside::run() { k<YES8>; }
    void* address = (void*)&k<YES9>;
    int main() { Chosen()(); })";
  Slicer slicer(no_toolkit);
  slicer.update(unit("", users));
  const std::string slice = slicer.sliceOfLaunchers();
  for (int number = 1; number <= 9; ++number)
    EXPECT_TRUE(contains(slice, "YES" + std::to_string(number))) << number << slice;
  EXPECT_FALSE(contains(slice, "NO")) << slice;

  const std::uint64_t before = slicer.fingerprintOfLaunchers();
  slicer.update(unit("", replaceAll(users, "NO", "OTHER")));
  EXPECT_EQ(slicer.fingerprintOfLaunchers(), before);
  slicer.update(unit("", replaceAll(users, "YES4", "64")));
  EXPECT_NE(slicer.fingerprintOfLaunchers(), before);
}

TEST(Slicer, AnUpdateGivesWhatAFreshReadingGives) {
  std::mt19937 random(8); // NOLINT(bugprone-random-generator-seed)
  const auto below = [&](std::size_t limit) { return random() % limit; };
  for (const Case& example : cases) {
    Slicer slicer(no_toolkit);
    const std::string original = unit(example.library, example.users);
    const std::size_t start = original.find(" 1 3\n") + 5;
    for (int round = 0; round < 300; ++round) {
      std::string text = original;
      for (std::size_t edits = below(3); edits > 0; --edits)
        text.replace(start + below(text.size() - start), below(6),
                     original.substr(start + below(original.size() - start), below(12)));
      slicer.update(text);
      ASSERT_EQ(slicer.slice({{"&k"}}), sliceOf(text)) << text;
    }
  }
}

} // namespace
} // namespace culens
