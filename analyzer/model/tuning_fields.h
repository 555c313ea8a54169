#pragma once

// The members of a tuning's records, as in fields.h.

#include "analyzer/model/prediction_fields.h"
#include "analyzer/model/tuning.h"

namespace culens {

BOOST_DESCRIBE_STRUCT(SweptSetting, (), (name, kind, places))
BOOST_DESCRIBE_STRUCT(Trial, (),
                      (attribute, definitions, values, instantiation, registers, spill_stores, spill_loads,
                       stack_bytes, shared_bytes, code_bytes, occupancy, on_frontier, block, grid, assumptions,
                       problem_bytes, bound, rank, error, error_file, error_line))
BOOST_DESCRIBE_STRUCT(Tuning, (),
                      (kernel, name, file, line, arch, provisional, trials, note, settings, dropped, unchecked,
                       bound_note, short_name))
BOOST_DESCRIBE_STRUCT(Padding, (),
                      (file, line, length, declarator, before, after, blocks_before, blocks_after,
                       address_taken_at))
BOOST_DESCRIBE_STRUCT(ConflictFix, (), (padding, text))

} // namespace culens
