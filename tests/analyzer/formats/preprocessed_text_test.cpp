#include "analyzer/formats/kernel_attribute.h"
#include "analyzer/formats/macro_trace.h"
#include "analyzer/support/files.h"

#include <gmock/gmock.h>

namespace culens {
namespace {

/// What `g++ -E -dD -dI` printed for a file that defines SIZE, includes `tile.h` on line 2, and has a kernel on
/// line 4.
std::string recordedTrace() { return readFile(fs::path(CULENS_TESTS_DIR) / "fuzz/inputs/preprocessed/trace.ii"); }

TEST(MacroTraces, KeepEachFilesTextAndMacrosApart) {
  const MacroTrace trace = parseMacroTrace(recordedTrace());
  EXPECT_EQ(trace.macros, "#define SIZE 64\n#define ROWS 2\n#undef ROWS\n");
  ASSERT_EQ(trace.visits.size(), 2);
  const MacroTrace::Visit& main_file = trace.visits[0];
  EXPECT_EQ(main_file.file, "k.cu");
  ASSERT_EQ(main_file.pieces.size(), 2);
  EXPECT_EQ(main_file.pieces[0].include_line, 2);
  EXPECT_EQ(main_file.pieces[1].macros.in(trace.macros), "#undef ROWS\n");
  EXPECT_THAT(std::string(main_file.pieces[1].text.in(trace.text)), testing::HasSubstr("launch_bounds(64)"));
  EXPECT_THAT(std::string(trace.visits[1].pieces.at(0).text.in(trace.text)), testing::HasSubstr("int rows = 2;"));
}

TEST(IncludeLines, AreFoundHoweverTheyAreSpaced) {
  const std::string_view source = "#include <a.h>\r\n  #  include \"b c.h\" // why\n#include NAME\n";
  const std::vector<IncludeLine> lines = findIncludeLines(source);
  ASSERT_EQ(lines.size(), 2);
  EXPECT_EQ(lines[1].line, 2);
  EXPECT_EQ(lines[1].header.in(source), "\"b c.h\"");
}

TEST(KernelAttributes, TakeThePlaceOfTheKernelsOwnBounds) {
  const std::string text = parseMacroTrace(recordedTrace()).text;
  const auto is_main = [](const std::string& file) { return file == "k.cu"; };
  const std::string changed = withKernelAttribute(text, is_main, 4, "maxnreg(40)").value_or("");
  EXPECT_THAT(changed, testing::HasSubstr("__attribute__((maxnreg(40)))"));
  EXPECT_THAT(changed, testing::Not(testing::HasSubstr("launch_bounds")));
  EXPECT_EQ(std::ranges::count(changed, '\n'), std::ranges::count(text, '\n'));
  EXPECT_EQ(withKernelAttribute(text, is_main, 3, "maxnreg(40)"), std::nullopt);
}

} // namespace
} // namespace culens
