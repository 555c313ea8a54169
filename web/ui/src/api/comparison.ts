// What the routes under `compare` answer.

import type { Access, AccessForm } from "./prediction";
import type { Caveats, Figure, Page, Severity } from "./types";

export type ChangeClass = "worse" | "better" | "unmeasured" | "added" | "removed" | "resized" | "slight";
export type CodeClass = "identical" | "renumbered" | "reordered" | "changed";
export interface HotLoop {
  instructions: number;
  mix: { category: string; instructions: number }[];
}
export interface Side
  extends
    Caveats,
    Record<"registers" | "spills" | "stack_bytes" | "shared_bytes" | "code_bytes" | "bound_cycles", Figure> {
  id: string;
  name: string;
  short_name: string;
  unit: string;
  arch: string;
  provisional: boolean;
  max_threads: Figure;
  min_blocks: Figure;
  occupancy: { fraction: number; block: number; dynamic_shared: number } | null;
  hot_loop: HotLoop | null;
}
export interface AccessChange extends AccessForm {
  effect: "worse" | "better";
  share: number;
  matters: boolean;
  /** Null if that side has no such access above its ideal cost. */
  base: Pick<Access, "file" | "line" | "requests" | "cost" | "ideal" | "basis" | "depends_on"> | null;
  head: AccessChange["base"];
}
export interface Change {
  kind: "added" | "removed" | "renamed" | "changed" | "unmeasured";
  name: string;
  arch: string;
  class: ChangeClass;
  gap: string | null;
  code: CodeClass | null;
  pairing: { certain: boolean } | null;
  base: Side | null;
  head: Side | null;
  spill_lines: { file: string; line: number }[];
  accesses: AccessChange[];
}
export interface Sizes {
  base_bytes: number;
  head_bytes: number;
}
export interface Breach {
  check: string;
  severity: Severity;
  fails: boolean;
  waiver: string | null;
  message: string;
  file: string | null;
  line: Figure;
  archs: string[];
  kernels: string[];
}
export interface Omission {
  checks: string[];
  reason: string;
  remedy: string;
}
export interface Comparison extends Page<Change> {
  base: { id: number; complete: boolean; arch: string | null };
  head: Comparison["base"];
  classes: { class: ChangeClass; label: string }[];
  counts: Record<ChangeClass | "unchanged" | "new_findings" | "resolved_findings", number>;
  cause: {
    sources: string[] | null;
    flags: string[] | null;
    toolkit: string | null;
    host_compiler: string | null;
  };
  targets: { arch: string; kind: "lost" | "gained"; units: string[] }[];
  size: Sizes & { by_unit: (Sizes & { name: string })[] };
  verdict: "pass" | "fail" | null;
  breaches: Breach[] | null;
  checks: { check: string; result: "passed" | "failed" | "not-run" }[] | null;
  not_run: Omission[] | null;
  costs: { unit: string; base_ms: Figure; head_ms: number; time_stands_out: boolean }[] | null;
}
export interface DiffLine {
  edit: "same" | "removed" | "added";
  base: string | null;
  head: string | null;
  file: string | null;
  line: Figure;
}
export interface CodeDiff {
  form: "sass" | "ptx";
  note: string | null;
  code: CodeClass | null;
  removed: Figure;
  added: Figure;
  lines: DiffLine[];
}
