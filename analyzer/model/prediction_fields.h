#pragma once

// The members of a prediction's records, as in fields.h. The database holds them by position, so a new member goes
// at the end of its list.

#include "analyzer/model/fields.h"
#include "analyzer/model/kernel_prediction.h"

namespace culens {

BOOST_DESCRIBE_STRUCT(KernelArgument, (), (name, offset, bytes, kind, value))
BOOST_DESCRIBE_STRUCT(LaunchInputs, (), (block, grid, cluster, dynamic_shared, arguments, grid_formula))
BOOST_DESCRIBE_STRUCT(Assumption, (), (name, value))
BOOST_DESCRIBE_STRUCT(Swizzle, (), (element_bytes, shift, mask, cost))
BOOST_DESCRIBE_STRUCT(Access, (),
                      (file, line, space, kind, width, requests, cost, ideal, basis, share, depends_on,
                       instructions, lanes, misaligned_at, out_of_bounds_at, swizzle, matrices))
BOOST_DESCRIBE_STRUCT(InstructionCost, (), (function, address, access, requests, cost, ideal))
BOOST_DESCRIBE_STRUCT(PipeLoad, (), (pipe, warp_instructions))
BOOST_DESCRIBE_STRUCT(UnitWork, (), (unit, cycles, lightest_block, heaviest_block))
BOOST_DESCRIBE_STRUCT(Prediction, (),
                      (block, grid, assumptions, warp_instructions, active_lanes, estimated, unknown_instructions,
                       notes, accesses, instructions, pipes, work, memory_bytes, hot_loop))
BOOST_DESCRIBE_STRUCT(Bound, (), (cycles, unit, gpu, sms, microseconds, waves, tail_loss))
BOOST_DESCRIBE_STRUCT(KernelPrediction, (), (kernel, target, version, inputs, prediction, failure))

} // namespace culens
