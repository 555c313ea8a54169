#pragma once

// The members of the model's records, for the code that writes them all out. A member's name is its SQL column
// and its JSON key, and both are public: to rename one is to break a promise.

#include "analyzer/model/assessment.h"
#include "analyzer/model/build_cost.h"
#include "analyzer/model/code_sizes.h"
#include "analyzer/model/compatibility.h"
#include "analyzer/model/health.h"
#include "analyzer/model/listing.h"

#include <boost/describe/class.hpp>
#include <boost/describe/members.hpp>
#include <boost/mp11/algorithm.hpp>

namespace culens {

BOOST_DESCRIBE_STRUCT(Step, (), (phase, arch, command, status, output_bytes, after))
BOOST_DESCRIBE_STRUCT(Target, (),
                      (arch, virtual_arch, status, note, ptx, cubin, ptx_bytes, cubin_bytes, global_bytes,
                       constant_bytes, device_debug, fatbin, packed_bytes, linkage, linked_cubin, ir, ships_ptx))
BOOST_DESCRIBE_STRUCT(Kernel, (),
                      (id, name, mangled, family, file, line, end_line, located_by, library, use_file, use_line,
                       arch, target, provisional, registers, spill_stores, spill_loads, stack_bytes,
                       cumulative_stack_bytes, shared_bytes, constant_bytes, barriers, code_bytes, max_threads,
                       min_blocks, required_threads, unlinked_registers, unlinked_stack_bytes,
                       unlinked_shared_bytes, figures, required_cluster, max_cluster_blocks, uses_dynamic_shared,
                       role_registers, signature, alias, template_arguments))
BOOST_DESCRIBE_STRUCT(KernelParameter, (), (signature, name, offset, bytes, kind))
BOOST_DESCRIBE_STRUCT(DeviceFunction, (),
                      (name, mangled, kernel, arch, target, file, line, spill_stores, spill_loads, stack_bytes,
                       code_bytes))
BOOST_DESCRIBE_STRUCT(Diagnostic, (), (severity, phase, arch, file, line, column, code, message, detail))
BOOST_DESCRIBE_STRUCT(Evidence, (), (kind, kernel, target, file, line, instructions, loop_depth, text))
BOOST_DESCRIBE_STRUCT(Launch, (),
                      (kernel_name, file, line, column, block_x, block_y, block_z, dynamic_shared, conditional,
                       grid_x, grid_y, grid_z, cluster_x, cluster_y, cluster_z, cooperative, uncertain,
                       threads_at_most, shared_limit, before_opt_in, block_text, shared_text, arguments,
                       grid_formula))
BOOST_DESCRIBE_STRUCT(SharedOptIn, (), (kernel_name, bytes, kind))
BOOST_DESCRIBE_STRUCT(Suppression, (), (rule, file, first_line, last_line))
BOOST_DESCRIBE_STRUCT(SourceFile, (), (file, text))
BOOST_DESCRIBE_STRUCT(Outcome, (),
                      (status, compiler, toolkit_version, host_compiler_version, fatbin, fallback, source_note,
                       toolkit))
BOOST_DESCRIBE_STRUCT(Sample, (), (step, start_ms, wall_ms, cpu_ms, peak_rss_bytes))
BOOST_DESCRIBE_STRUCT(KernelTime, (), (kernel, target, ptxas_ms))
BOOST_DESCRIBE_STRUCT(FrontEndCost, (), (kind, name, times, wall_ms))
BOOST_DESCRIBE_STRUCT(UnitName, (), (file, variant))
BOOST_DESCRIBE_STRUCT(RunInfo, (),
                      (id, label, commit, branch, dirty, complete, started_at, wall_ms, root, machine, processor,
                       jobs, device_only, culens_version, shard, kind, configuration, chosen_archs, added_flags,
                       part, figures_only, borrowed_commands, arguments))
BOOST_DESCRIBE_STRUCT(RunCounts, (), (units, failed_units, cached_units, kernels))
BOOST_DESCRIBE_STRUCT(Pruned, (), (dropped_runs, kept_runs, bytes_before, bytes_after))
BOOST_DESCRIBE_STRUCT(Cliff, (), (resource, change, blocks_per_sm))
BOOST_DESCRIBE_STRUCT(Occupancy, (),
                      (block, block_source, dynamic_shared, dynamic_shared_source, needs_opt_in, blocks_per_sm,
                       warps_per_sm, fraction, limiters, best_block, best_fraction, cliffs, upper_bound))
BOOST_DESCRIBE_STRUCT(RelatedLocation, (), (file, line, message))
BOOST_DESCRIBE_STRUCT(Finding, (),
                      (rule, severity, file, line, arch, kernel, message, remedy, archs, kernels, related))
BOOST_DESCRIBE_STRUCT(SourceLine, (), (file, line))
BOOST_DESCRIBE_STRUCT(Instruction, (),
                      (text, opcode, function, ptx_line, address, origin, loop_depth, spill, live_registers))
BOOST_DESCRIBE_STRUCT(LineCost, (),
                      (file, line, text, ptx_instructions, sass_instructions, spill_stores, spill_loads,
                       live_registers, loop_depth))
BOOST_DESCRIBE_STRUCT(MixEntry, (), (category, instructions))
BOOST_DESCRIBE_STRUCT(LoopSummary, (), (file, line, address, depth, innermost, instructions, mix))
BOOST_DESCRIBE_STRUCT(Listing, (), (ptx, sass, sass_note, lines, mix, loops))
BOOST_DESCRIBE_STRUCT(CostRow, (), (name, wall_ms, cpu_ms, peak_rss_bytes, code_bytes))
BOOST_DESCRIBE_STRUCT(KernelCost, (), (kernel, name, unit, arch, ptxas_ms, code_bytes))
BOOST_DESCRIBE_STRUCT(PathStep, (), (unit, phase, arch, wall_ms))
BOOST_DESCRIBE_STRUCT(RepeatedKernel, (), (name, units, extra_code_bytes))
BOOST_DESCRIBE_STRUCT(BuildCost, (),
                      (total, untimed_steps, earlier_runs, by_file, by_arch, by_phase, by_kernel, critical_path,
                       repeated_kernels, front_end, memory_bytes, safe_jobs))
BOOST_DESCRIBE_STRUCT(SupportCell, (), (support, image, reason, gap))
BOOST_DESCRIBE_STRUCT(KernelSupport, (), (id, name, family, unit, variant, file, line, cells))
BOOST_DESCRIBE_STRUCT(GpuSupport, (), (name, arch, required, gaps))
BOOST_DESCRIBE_STRUCT(TargetAdvice, (), (add, gencode, cuda_architectures))
BOOST_DESCRIBE_STRUCT(Compatibility, (), (gpus, advice, unmeasured, kernels))
BOOST_DESCRIBE_STRUCT(ArchSize, (), (arch, images, kernels, code_bytes, image_bytes, packed_bytes))
BOOST_DESCRIBE_STRUCT(ArchBytes, (), (arch, code_bytes))
BOOST_DESCRIBE_STRUCT(KernelSize, (), (name, kernels, code_bytes, by_arch))
BOOST_DESCRIBE_STRUCT(DuplicatedKernel, (), (name, copies, extra_code_bytes, units))
BOOST_DESCRIBE_STRUCT(CodeSizes, (), (by_arch, by_family, by_kernel, duplicates))
BOOST_DESCRIBE_STRUCT(HealthCheck, (), (name, status, found, remedy))

template <class T>
concept Record = boost::describe::has_describe_members<std::remove_cv_t<T>>::value;

template <class T>
inline constexpr bool is_optional = false;
template <class T>
inline constexpr bool is_optional<std::optional<T>> = true;
template <class T>
inline constexpr bool is_vector = false;
template <class T>
inline constexpr bool is_vector<std::vector<T>> = true;

/// Calls `visit(name, member)` for each member in order.
template <Record T, class Visitor>
void forEachField(T& record, const Visitor& visit) {
  using Members = boost::describe::describe_members<std::remove_cv_t<T>, boost::describe::mod_public>;
  boost::mp11::mp_for_each<Members>([&](auto member) { visit(member.name, record.*member.pointer); });
}

} // namespace culens
