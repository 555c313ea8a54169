#include "analyzer/support/files.h"
#include "analyzer/support/machine.h"

#include <gmock/gmock.h>

namespace culens {
namespace {

GroupLimits limitsWith(const char* groups, std::initializer_list<std::pair<const char*, const char*>> files) {
  const TemporaryFolder root;
  const auto write = [&](const fs::path& file, const char* text) {
    fs::create_directories(file.parent_path());
    writeFile(file, text);
  };
  write(root.path() / "proc/self/cgroup", groups);
  for (const auto& [name, text] : files)
    write(root.path() / "sys/fs/cgroup" / name, text);
  return groupLimits(root.path());
}

TEST(GroupLimits, AreTheTightestUpTheHierarchy) {
  const GroupLimits limits = limitsWith("0::/slurm/job_7/step_0\n", {{"slurm/memory.max", "9000\n"},
                                                                     {"slurm/job_7/memory.max", "4000\n"},
                                                                     {"slurm/job_7/step_0/memory.max", "max\n"},
                                                                     {"slurm/job_8/memory.max", "1\n"},
                                                                     {"slurm/cpu.max", "250000 100000\n"},
                                                                     {"slurm/job_7/cpu.max", "max 100000\n"}});
  EXPECT_EQ(limits.memory_bytes, 4000);
  EXPECT_EQ(limits.cores, 3);
}

TEST(GroupLimits, AreReadFromVersionOneAndInAContainer) {
  const GroupLimits limits = limitsWith("5:memory:/docker/abc\n3:cpu,cpuacct:/job\n",
                                        {{"memory/memory.limit_in_bytes", "5000\n"},
                                         {"cpu,cpuacct/cpu.cfs_quota_us", "-1\n"},
                                         {"cpu,cpuacct/cpu.cfs_period_us", "100000\n"},
                                         {"cpu,cpuacct/job/cpu.cfs_quota_us", "50000\n"},
                                         {"cpu,cpuacct/job/cpu.cfs_period_us", "100000\n"}});
  EXPECT_EQ(limits.memory_bytes, 5000);
  EXPECT_EQ(limits.cores, 1);
}

TEST(GroupLimits, AreAbsentWhereNoneIsSet) {
  const GroupLimits limits = limitsWith("0::/\n", {{"memory.max", "max\n"}, {"cpu.max", "max 100000\n"}});
  EXPECT_EQ(limits.memory_bytes, std::nullopt);
  EXPECT_EQ(limits.cores, std::nullopt);
}

} // namespace
} // namespace culens
