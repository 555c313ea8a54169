#pragma once

// Which predicted accesses matter, and the words for them. The rules, the terminal and the editor share both.

#include "analyzer/model/assessment.h"
#include "analyzer/model/prediction.h"

namespace culens {

/// It has a cost, and that is at least half as much again as the ideal.
[[nodiscard]] bool isWasteful(const Access& access);
/// It is wasteful whatever the unknown arguments are, and the waste is at least a tenth of the kernel's cost.
[[nodiscard]] bool isCostly(const Access& access);

/// It is Triton's, whose compiler decides which lane touches what.
[[nodiscard]] bool isPythonKernel(const Kernel& kernel);

/// "1,048,576".
[[nodiscard]] std::string withCommas(std::int64_t number);
/// "8,441", "3.4 M".
[[nodiscard]] std::string roundedCount(std::int64_t number);
/// "32×8", without the dimensions at the end that are 1.
[[nodiscard]] std::string extentText(const Extent& extent);
/// "32×", "1.5×". The access must have a cost.
[[nodiscard]] std::string ratioText(const Access& access);
/// "4-byte shared load".
[[nodiscard]] std::string accessName(const Access& access);
/// "an 8-byte shared load".
[[nodiscard]] std::string anAccess(const Access& access);
/// "takes 1,048,576 wavefronts where 32,768 would do", or why there is no number.
[[nodiscard]] std::string accessText(const Access& access);
/// What to change in a wasteful access.
[[nodiscard]] std::string accessRemedy(const Kernel& kernel, const Access& access);
/// The same for a kernel in CUDA C++.
[[nodiscard]] std::string accessRemedy(const Access& access);
/// "grid = 528, n = 1048576". Past `most`, it says how many more there are.
[[nodiscard]] std::string assumptionsText(const Prediction& prediction, std::size_t most = SIZE_MAX);
/// "At least 3.4 M cycles (1.9 ms) on H100. The limit is shared memory, and 38% of that is bank conflicts on
/// line 21."
[[nodiscard]] std::string boundSentence(const Prediction& prediction, const Bound& bound);
/// "512 FFMA, 32 LDS.128, 2 LDG.128". Past `most` opcodes, the rest are counted together.
[[nodiscard]] std::string loopText(const LoopSummary& loop, std::size_t most = SIZE_MAX);

} // namespace culens
