// What the routes of docs/api.md answer, as far as the pages read it.

export type Figure = number | null;
export type Severity = "error" | "warning" | "info";
export type Unit = "count" | "bytes" | "fraction" | "milliseconds";
export type Figures = Record<string, Figure>;
export type Range = [least: number, most: number];

export interface Page<Item> {
  total: number;
  offset: number;
  limit: number;
  items: Item[];
}
export interface Metric {
  key: string;
  heading: string;
  unit: Unit;
  lower_is_worse: boolean;
  predicted: boolean;
}

export interface Run {
  id: number;
  label: string | null;
  commit: string | null;
  branch: string | null;
  dirty: boolean | null;
  complete: boolean;
  running: boolean;
  partial: boolean;
  part: string | null;
  chosen_archs: string | null;
  started_at: string;
  wall_ms: Figure;
  machine: string;
  processor: string;
  jobs: number;
  units: number;
  finished_units: number;
  failed_units: number;
  cached_units: number;
  kernels: number;
  commit_subject: string | null;
  commit_author: string | null;
  committed_at: string | null;
}

export interface Status {
  culens_version: string;
  project: string;
  database: string;
  revision: string;
  runs: number;
  latest: Run | null;
  metrics: Metric[];
}

export interface Totals {
  kernels: number;
  results: number;
  spilling_results: Figure;
  spill_bytes: Figure;
  code_bytes: Figure;
  mean_registers: Figure;
  mean_occupancy: Figure;
  errors: number;
  warnings: number;
  infos: number;
  compile_ms: Figure;
  peak_rss_bytes: Figure;
  untimed_steps: number;
}

export interface RunSummary {
  run: Run;
  previous: Run | null;
  previous_because: string | null;
  toolkits: string[];
  totals: Totals;
  archs: { arch: string; totals: Totals }[];
}
export interface HistoryItem {
  run: Run;
  previous: number | null;
  in_trend: boolean;
  totals: Totals | null;
}
export interface History extends Page<HistoryItem> {
  branches: string[];
  archs: string[];
  pending: number;
}

export interface Finding {
  rule: string;
  severity: Severity;
  file: string;
  line: Figure;
  arch?: string | null;
  kernel?: string | null;
  message: string;
  remedy: string;
  archs: string[];
  kernels: string[];
  related?: { file: string; line: number; message: string }[];
}
export interface Findings extends Page<Finding> {
  rules: { rule: string; severity: Severity; findings: number }[];
}

/** An input of a prediction that nothing gave, and the value that was taken for it. */
export interface Assumption {
  name: string;
  value: string;
}

/** What has to be shown beside a result's figures. */
export interface Caveats {
  /** Its dynamic shared memory has an unknown size, so the occupancy may be lower. */
  upper_bound: boolean;
  /** Of its predicted figures. */
  assumptions: Assumption[];
}
export interface Measured extends Caveats {
  figures: Figures;
}
/** Where a kernel is defined, and for one of a library, the user's line that instantiates it. */
export interface Places {
  file: string | null;
  line: Figure;
  use_file: string | null;
  use_line: Figure;
}

export interface Cliff {
  resource: string;
  change: number;
  blocks_per_sm: number;
}
export type LaunchSource = "launch" | "config" | "launch_bounds" | "assumed";
export interface Occupancy {
  block: number;
  block_source: LaunchSource;
  dynamic_shared: number;
  dynamic_shared_source: LaunchSource;
  needs_opt_in: boolean;
  blocks_per_sm: number;
  warps_per_sm: number;
  fraction: number;
  limiters: string[];
  best_block: Figure;
  best_fraction: Figure;
  cliffs: Cliff[];
}
export interface Plateau {
  from: number;
  to: number;
  blocks_per_sm: number;
  warps_per_sm: number;
  fraction: number;
}
export interface Calculation {
  max_warps_per_sm: number;
  occupancy: Occupancy;
  curves: Record<"block" | "registers" | "shared", Plateau[]>;
}
export interface CalculatorInputs {
  block: number;
  registers: number;
  shared: number;
  dynamic_shared: number;
  barriers: number;
  max_threads: Figure;
  opted_in: boolean;
}

export interface Launch extends Record<`${"block" | "grid" | "cluster"}_${"x" | "y" | "z"}`, Figure> {
  file: string;
  line: number;
  dynamic_shared: Figure;
  threads_at_most: Figure;
  block_text: string | null;
  shared_text: string | null;
}

export interface KernelResult extends Measured, Places {
  id: string;
  name: string;
  short_name: string;
  mangled: string;
  family: string;
  unit: string;
  variant: string | null;
  arch: string;
  provisional: boolean;
  max_threads: Figure;
  min_blocks: Figure;
  note: string | null;
  occupancy: Occupancy | null;
  calculator: CalculatorInputs | null;
  launches: Launch[];
  /** If the block is not known. */
  usual_blocks: { block: number; fraction: number }[];
  built_for_one_block: boolean;
  /** The counts that `setmaxnreg` asks for, and how many warpgroups can have the largest. */
  role_registers: number[];
  role_budget: { warpgroups: number; least: number; with_most: number } | null;
  functions: {
    name: string;
    spill_stores: Figure;
    spill_loads: Figure;
    stack_bytes: Figure;
    code_bytes: Figure;
  }[];
}
export interface Kernel {
  files: string[];
  findings: Finding[];
  results: [KernelResult, ...KernelResult[]];
}
export interface KernelStep {
  run: Run;
  previous: number | null;
  results: (Measured & { arch: string; provisional: boolean })[];
}

export interface SourceLine {
  file: string;
  line: number;
}
export interface Instruction {
  text: string;
  function: string;
  ptx_line: number;
  address: Figure;
  origin: SourceLine[];
  loop_depth: number;
  spill: "none" | "store" | "load";
  live_registers: Figure;
}
export interface LineCost extends SourceLine {
  ptx_instructions: number;
  sass_instructions: Figure;
  spill_stores: Figure;
  spill_loads: Figure;
  live_registers: Figure;
}
export interface Listing {
  ptx: Instruction[];
  sass: Instruction[];
  sass_note: string | null;
  lines: LineCost[];
  /** For each instruction, an index of `lines`. */
  counts_for: Record<"ptx" | "sass", Figure[]>;
  mix: { category: string; instructions: number }[];
}

export interface HeatCell extends Caveats {
  id: string;
  value: Figure;
  provisional: boolean;
  failing: Range | null;
}
export interface TableRow extends Caveats, Places {
  key: string | null;
  open: boolean;
  nested: boolean;
  kernels: number;
  id: string;
  name: string;
  short_name: string;
  family: string;
  unit: string;
  arch: string;
  archs: string[];
  provisional: boolean;
  assumed_block: boolean;
  limiters: string[];
  figures: Record<string, Range | null>;
  failing: Range | null;
  cells: (HeatCell | null)[] | null;
}
export interface Table extends Page<TableRow> {
  archs: string[];
  kernels: number;
  results: number;
  range: Range | null;
}

export type Support = "native" | "jit" | "stub" | "cannot-launch" | "no-image" | "unknown";
export interface GpuRow {
  id: string;
  name: string;
  short_name: string;
  family: string;
  kernels: number;
  unit: string;
  cells: { support: Support; image: string | null; reason: string | null; gap: boolean }[];
}
export interface GpuMatrix extends Page<GpuRow> {
  gpus: { name: string; arch: string; required: boolean; gaps: number }[];
  advice: { add: string[]; gencode: string[]; cuda_architectures: string } | null;
  unmeasured: string[];
}

export interface Diagnostic {
  severity: Severity;
  arch: string | null;
  file: string | null;
  line: Figure;
  message: string;
  detail: string;
}
export interface UnitSummary {
  name: string;
  status: string;
  cached: boolean;
  reason: string | null;
  results: number;
  wall_ms: Figure;
  first_error: Diagnostic | null;
}
export interface Sample {
  start_ms: number;
  wall_ms: number;
  cpu_ms: Figure;
  peak_rss_bytes: Figure;
}
export interface Step {
  phase: string;
  arch: string | null;
  command: string;
  status: string;
  output_bytes: Figure;
  after: number[];
  sample: Sample | null;
}
export interface UnitDetail extends UnitSummary {
  compiler: string;
  toolkit_version: string | null;
  fallback: string | null;
  timed_in_run: Figure;
  diagnostics: Diagnostic[];
  steps: Step[];
}
export interface CostRow {
  name: string;
  wall_ms: Figure;
  cpu_ms: Figure;
  peak_rss_bytes: Figure;
  code_bytes: Figure;
}
export interface BuildCost {
  total: CostRow;
  untimed_steps: number;
  earlier_runs: number[];
  by_file: CostRow[];
  by_arch: CostRow[];
  by_phase: CostRow[];
  by_kernel: {
    kernel: string;
    name: string;
    short_name: string;
    unit: string;
    arch: string;
    ptxas_ms: Figure;
    code_bytes: Figure;
  }[];
  critical_path: { unit: string; phase: string; arch: string | null; wall_ms: number }[];
  repeated_kernels: { name: string; short_name: string; units: string[]; extra_code_bytes: number }[];
  front_end: { kind: string; name: string; times: number; wall_ms: number }[];
  memory_bytes: number;
  safe_jobs: Figure;
}
export interface TimedStep extends Sample {
  phase: string;
  arch: string | null;
  critical: boolean;
}
export interface TimedUnit {
  unit: string;
  steps: TimedStep[];
}
export interface UnitSize {
  unit: string;
  families: { family: string; short_name: string; kernels: number; code_bytes: number; largest: string }[];
}
