#include "analyzer/support/text.h"
#include "analyzer/toolchain/discovery.h"
#include "analyzer/toolchain/driver.h"
#include "analyzer/toolchain/installation.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <cstdlib>

namespace culens {
namespace {

using testing::HasSubstr;

class BuildFolder : public testing::Test {
protected:
  BuildFolder() {
    for (const char* name : {"k.cu", "k.cpp", "src/k.cu"})
      write(name, "");
    write("clang.params", "-x cu\n--offload-arch=sm_80\n");
    write("nvcc.rsp", "-x cu -rdc=true");
  }

  fs::path write(const fs::path& name, const char* text) const { // NOLINT(modernize-use-nodiscard)
    fs::create_directories((root_ / name).parent_path());
    writeFile(root_ / name, text);
    fs::permissions(root_ / name, fs::perms::owner_all);
    return root_ / name;
  }

  /// What becomes of a database's entry: the command that is taken, why it is skipped, or nothing.
  [[nodiscard]] std::string fateOf(const char* file, const char* command) const {
    const nlohmann::json entry{{"directory", root_.string()}, {"file", file}, {"command", command}};
    const CompileDatabase database = parseCompileDatabase("[" + entry.dump() + "]", root_ / "commands.json");
    if (database.commands.empty())
      return database.skipped.empty() ? "" : "skipped: " + database.skipped.front().reason;
    const CompileCommand& taken = database.commands.front();
    return (taken.directory != root_ ? nameUnder(root_, taken.directory) + ": " : "") + taken.compiler + " " +
           join(taken.arguments, " ");
  }

  TemporaryFolder folder_;
  fs::path root_ = folder_.path();
};

TEST_F(BuildFolder, TakesCompilesAsTheyStand) {
  for (const char* command :
       {"nvcc -x cu -c k.cpp", "nvcc --x=cu -c k.cpp", "nvcc-12.4 -optf nvcc.rsp -c k.cpp",
        "/opt/nvcc_wrapper -c k.cpp", "mpicxx -arch=sm_80 -c k.cpp", "clang++ -x cu -c k.cpp",
        "clang -xcuda -c k.cpp -x c", "clang @clang.params -c k.cpp", "clang --language=cuda -c k.cpp",
        "nvcc -x cu -Xcompiler -M -c k.cpp"})
    EXPECT_EQ(fateOf("k.cpp", command), command);
}

TEST_F(BuildFolder, LooksPastLaunchersAndShell) {
  for (const char* command : {"ccache nvcc -c k.cu", "env -u X CCACHE_DIR=/c sccache nvcc -c k.cu",
                              "cmake -E env A=1 nvcc -c k.cu", "culens record --label x nvcc -c k.cu",
                              "timeout 60 nvcc -c k.cu", ": && nvcc -c k.cu && nvcc -M k.cu && :",
                              "echo k.cu; nvcc -c k.cu > log 2>&1", "/bin/sh -c 'mkdir -p o && nvcc -c k.cu'"})
    EXPECT_EQ(fateOf("k.cu", command), "nvcc -c k.cu") << command;
  EXPECT_EQ(fateOf("src/k.cu", "cd src && nvcc -c k.cu"), "src: nvcc -c k.cu");
  EXPECT_EQ(fateOf("k.cu", "CPATH=a:b NVCC_PREPEND_FLAGS='-DA -DB' NVCC_CCBIN=g++-11 nvcc -c k.cu"),
            "nvcc -DA -DB -c k.cu -I a -I b -ccbin g++-11");
}

TEST_F(BuildFolder, NamesWhatLooksLikeCudaAndIsSkipped) {
  EXPECT_THAT(fateOf("k.cu", "hipcc -c k.cu"), HasSubstr("skipped: hipcc is not known"));
  EXPECT_THAT(fateOf("k.cu", "nvcc -x c++ -c k.cu"), HasSubstr("skipped: its command has -x c++"));
  EXPECT_THAT(fateOf("k.cu", "clang -x hip -c k.cu"), HasSubstr("skipped: its command has -x hip"));
  EXPECT_THAT(fateOf("k.cu", "true && true"), HasSubstr("skipped: no compile of it"));
  for (const char* command : {"c++ -arch=sm_80 -c k.cpp", "nvc++ -cuda -c k.cpp", "crosstool -x cuda -c k.cpp"})
    EXPECT_THAT(fateOf("k.cpp", command), HasSubstr("skipped")) << command;
  for (const char* command :
       {"g++ -c k.cpp", "nvcc -arch=sm_80 -c k.cpp", "clang -arch arm64 -c k.cpp", "mpicxx -c k.cpp",
        "nvcc -x cu -E k.cpp", "clang -cc1 -x cuda k.cpp", "gcc -D__NVCC__ -x cu -c k.cpp"})
    EXPECT_EQ(fateOf("k.cpp", command), "") << command;
}

TEST_F(BuildFolder, FindsEachSourceOfACommandThatLinks) {
  const CudaCompiles found = findCudaCompiles({"nvcc", "k.cu", "k.cpp", "src/k.cu", "-o", "app"}, root_);
  ASSERT_EQ(found.commands.size(), 2);
  EXPECT_EQ(found.commands[1].file, root_ / "src/k.cu");
  EXPECT_EQ(outputOf(found.commands[1]), root_ / "app");
}

TEST_F(BuildFolder, GivesAWrapperOnlyFlagsThatItsBuildGaveIt) {
  const Invocation invocation =
      makeInvocation({root_ / "k.cpp", root_, "nvcc_wrapper", {"-fPIC", "-c", "k.cpp", "-o", "k.o"}}, {});
  Command command{invocation.wordsIn("/job")};
  invocation.addFlags(command, "/job", {"--dryrun"});
  EXPECT_EQ(join(command.arguments, " "), "nvcc_wrapper -fPIC -c k.cpp");
  EXPECT_EQ(command.environment["NVCC_APPEND_FLAGS"], "-lineinfo -Xptxas -v --keep --keep-dir /job --dryrun");
}

TEST_F(BuildFolder, ReadsFlagsFromVariablesAndFilesAsNvccDoes) {
  const auto invocation_with = [&](std::vector<std::string> words) {
    return makeInvocation({root_ / "k.cu", root_, "nvcc", std::move(words)}, {});
  };
  EXPECT_FALSE(invocation_with({}).relocatable());
  EXPECT_TRUE(invocation_with({"-optf", "nvcc.rsp"}).relocatable());
  setenv("NVCC_APPEND_FLAGS", R"(-DNAME="a b"  -rdc true)", 1);
  const Invocation invocation = invocation_with({"-rdc=false"});
  unsetenv("NVCC_APPEND_FLAGS");
  EXPECT_TRUE(invocation.relocatable());
  EXPECT_THAT(invocation.wordsIn(root_), testing::Contains(R"(-DNAME="a b")"));
}

TEST_F(BuildFolder, FindsTheLinkerInDebiansLayout) {
  const fs::path nvlink = write("usr/bin/nvlink", "");
  const fs::path runtime = write("usr/lib/x86_64-linux-gnu/libcudadevrt.a", "");
  const fs::path nvcc = write("usr/lib/nvidia-cuda-toolkit/bin/nvcc", "");
  EXPECT_EQ(locateNvlink(nvcc, root_ / "usr/lib/nvidia-cuda-toolkit"), nvlink);
  EXPECT_EQ(findToolkitLibrary(root_ / "usr/lib/nvidia-cuda-toolkit", "libcudadevrt.a"), runtime);
}

TEST_F(BuildFolder, InstallsNvdisasmAsTheToolkitWasInstalled) {
  const auto command_for = [&](const char* toolkit) {
    return nvdisasmInstallCommand(root_ / toolkit, "12.6.85", root_);
  };
  write("env/conda-meta/history", "");
  EXPECT_THAT(command_for("env"),
              HasSubstr("install -y -p " + (root_ / "env").string() + " -c conda-forge cuda-nvdisasm"));
  const fs::path python = write("venv/bin/python3", "");
  EXPECT_EQ(command_for("venv/lib/python3.12/site-packages/nvidia/cu13"),
            python.string() + " -m pip install nvidia-cuda-nvdisasm");
  EXPECT_THAT(command_for("cuda"), HasSubstr(userToolFolder().string()));
  write("var/lib/dpkg/info/cuda-nvcc-12-6.list", "");
  EXPECT_THAT(command_for("cuda"), HasSubstr("apt-get install cuda-nvdisasm-12-6"));
}

TEST_F(BuildFolder, LooksForToolsInWheelsAndCondaEnvironments) {
  const fs::path wheel = write("env/lib/python3.12/site-packages/nvidia/cu13/bin/nvdisasm", "");
  setenv("CONDA_PREFIX", (root_ / "env").c_str(), 1);
  const std::vector<fs::path> folders = toolkitFolders();
  unsetenv("CONDA_PREFIX");
  EXPECT_THAT(folders, testing::IsSupersetOf({root_ / "env/bin", wheel.parent_path()}));
}

} // namespace
} // namespace culens
