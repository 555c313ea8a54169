// The totals of runs over time, for the overview and the history.

import { navigate, type Parameters, withQuery } from "../address";
import { useApi } from "../api/client";
import type { Figure, History, HistoryItem, Totals, Unit } from "../api/types";
import { isWhole } from "../parts/runs";
import { Trend } from "./trend";

export interface Total {
  title: string;
  unit: Unit;
  lowerIsWorse: boolean | null;
  read: (totals: Totals) => Figure;
}

export const totals = {
  findings: {
    title: "Errors and warnings",
    unit: "count",
    lowerIsWorse: false,
    read: (of) => of.errors + of.warnings,
  },
  spills: { title: "Spills", unit: "bytes", lowerIsWorse: false, read: (of) => of.spill_bytes },
  occupancy: { title: "Mean occupancy", unit: "fraction", lowerIsWorse: true, read: (of) => of.mean_occupancy },
  registers: { title: "Mean registers", unit: "count", lowerIsWorse: false, read: (of) => of.mean_registers },
  code: { title: "Machine code", unit: "bytes", lowerIsWorse: false, read: (of) => of.code_bytes },
  kernels: { title: "Kernels", unit: "count", lowerIsWorse: null, read: (of) => of.kernels },
  // With steps that were never timed, the sum would read as a gain.
  time: {
    title: "Compile time",
    unit: "milliseconds",
    lowerIsWorse: null,
    read: (of) => (of.untimed_steps > 0 ? null : of.compile_ms),
  },
  memory: {
    title: "Peak compiler memory",
    unit: "bytes",
    lowerIsWorse: null,
    read: (of) => (of.untimed_steps > 0 ? null : of.peak_rss_bytes),
  },
} satisfies Record<string, Total>;

export const useHistory = (parameters: Parameters | null) =>
  useApi<History>(parameters && withQuery("history", parameters), { isPartial: (history) => history.pending > 0 });

export function RunTrend({ total, items, height }: { total: Total; items: HistoryItem[]; height: number }) {
  const ordered = items.filter((item) => item.in_trend).toReversed();
  const branchOf = (item: HistoryItem) => item.run.branch ?? "No branch";
  const lines = [...new Set(ordered.map(branchOf))].map((name) => ({
    name,
    values: ordered.map((item) =>
      branchOf(item) !== name ? undefined : item.totals && isWhole(item.run) ? total.read(item.totals) : null,
    ),
  }));
  return (
    <figure>
      <figcaption>{total.title}</figcaption>
      <Trend
        title={total.title}
        unit={total.unit}
        runs={ordered.map((item) => item.run)}
        lines={lines}
        height={height}
        onPick={(run) => navigate(withQuery("/", { run: run.id }))}
      />
    </figure>
  );
}
