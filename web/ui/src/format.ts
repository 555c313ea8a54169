// How figures read.

import type { Assumption, Caveats, Figure, Measured, Metric, Places, Range, Run, Unit } from "./api/types";

export const absent = "–";

const threeDigits = (value: number) => String(Number(value.toPrecision(3)));

export const countText = (value: Figure) => value?.toLocaleString("en-US", { maximumFractionDigits: 1 }) ?? absent;
export const percentText = (value: Figure) =>
  value === null ? absent : `${String(Number((value * 100).toFixed(1)))}%`;
export const wholePercentText = (value: number) =>
  value > 0 && value < 0.005 ? "<1%" : `${Math.round(value * 100)}%`;

/** `3.42 M`, for counts too large to read digit by digit. */
export function roundedText(value: Figure): string {
  if (value === null || value < 10_000) return countText(value);
  const power = Math.min(Math.floor(Math.log10(Number(threeDigits(value))) / 3), 4);
  return `${threeDigits(value / 1000 ** power)} ${["", "k", "M", "G", "T"][power] ?? ""}`;
}

export function bytesText(value: Figure): string {
  if (value === null) return absent;
  const power = Math.min(Math.floor(Math.log2(Math.max(Math.abs(value), 1)) / 10), 3);
  const scaled = value / 1024 ** power;
  return `${Math.abs(scaled) >= 100 ? scaled.toFixed(0) : threeDigits(scaled)} ${["B", "KiB", "MiB", "GiB"][power] ?? ""}`;
}

export function durationText(value: Figure): string {
  if (value === null) return absent;
  if (value > 0 && value < 0.9995) return `${threeDigits(value * 1000)} µs`;
  if (value < 999.5) return `${threeDigits(value)} ms`;
  if (value < 119_500) return `${threeDigits(value / 1000)} s`;
  const seconds = Math.round(value / 1000);
  return `${Math.floor(seconds / 60)} min${seconds % 60 > 0 ? ` ${seconds % 60} s` : ""}`;
}

export const unitText: Record<Unit, (value: Figure) => string> = {
  count: roundedText,
  bytes: bytesText,
  fraction: percentText,
  milliseconds: durationText,
};

/** Without rounding, for where a byte makes a difference. */
export function exactText(unit: Unit, value: Figure): string {
  if (unit === "bytes" && value !== null) return `${countText(value)} B`;
  return unit === "count" ? countText(value) : unitText[unit](value);
}

/** A launch that fails has an occupancy of 0, which is no small one. */
export const isFailure = ({ key }: Metric, value: Figure) =>
  value === 0 && ["occupancy", "blocks_per_sm"].includes(key);

export function metricText(metric: Metric, value: Figure, exact = false): string {
  if (isFailure(metric, value)) return "✕ fails";
  return exact ? exactText(metric.unit, value) : unitText[metric.unit](value);
}

const signsOfAnUpperBound: Record<string, string> = { occupancy: "≤ ", blocks_per_sm: "≤ ", shared_bytes: "≥ " };
export const assumptionsText = (assumptions: Assumption[]) =>
  assumptions.map(({ name, value }) => `${name} = ${value}`).join(", ");

/** If the figure rests on something unknown: the sign that stands before it, and a sentence that explains it. */
export function caveatOf({ key, predicted }: Metric, { upper_bound, assumptions }: Caveats) {
  const sign = signsOfAnUpperBound[key];
  if (upper_bound && sign)
    return { sign, text: "The size of the dynamic shared memory is not known, so this is only a limit." };
  if (predicted && assumptions.length > 0)
    return { sign: "?", text: `This assumes ${assumptionsText(assumptions)}.` };
  return { sign: "", text: "" };
}

export function measuredText(metric: Metric, measured: Measured, exact = false): string {
  const value = measured.figures[metric.key] ?? null;
  const sign = value === null || isFailure(metric, value) ? "" : caveatOf(metric, measured).sign;
  return sign + metricText(metric, value, exact);
}

export function rangeText(unit: Unit, range: Range | null | undefined): string {
  if (!range) return absent;
  const [least = "", most = ""] = range.map(unitText[unit]);
  if (least === most) return most;
  const suffix = /[^\d.,]*$/.exec(most)?.[0] ?? "";
  return `${range[0] === 0 ? "0" : suffix && least.endsWith(suffix) ? least.slice(0, -suffix.length) : least}–${most}`;
}

export const counted = (count: number, noun: string) => `${countText(count)} ${noun}${count === 1 ? "" : "s"}`;
export const placeText = (file: string | null, line: Figure) => (file && line ? `${file}:${line}` : (file ?? ""));
/** The user's own line. */
export const siteOf = ({ file, line, use_file, use_line }: Places) =>
  use_file ? { file: use_file, line: use_line } : { file, line };
export const launchBoundsText = ({ max_threads, min_blocks }: { max_threads: Figure; min_blocks: Figure }) =>
  max_threads === null ? null : `(${[max_threads, min_blocks].filter(Boolean).join(", ")})`;
/** `32 × 8`, without the dimensions at the end that are 1. */
export function extentText(extent: Figure[]): string {
  const used =
    Math.max(
      extent.findLastIndex((size) => size !== 1),
      0,
    ) + 1;
  if (extent.every((size) => size === null)) return "?";
  return extent
    .slice(0, used)
    .map((size) => (size === null ? "?" : countText(size)))
    .join(" × ");
}
export const baseName = (path: string) => path.slice(path.lastIndexOf("/") + 1);
export const limitersText = (limiters: string[]) =>
  limiters.join(", ").replace("_", " ").replace("shared", "shared memory");

/** With the time of day, or for another year than this with that. */
export function timeText(iso: string): string {
  const time = new Date(iso);
  const detail: Intl.DateTimeFormatOptions =
    time.getFullYear() === new Date().getFullYear()
      ? { hour: "2-digit", minute: "2-digit", hourCycle: "h23" }
      : { year: "numeric" };
  return time.toLocaleString(undefined, { month: "short", day: "numeric", ...detail });
}

/** When the run's code was as it is: at its commit, unless it had changes. */
export const runTime = (run: Run) => (run.dirty ? null : run.committed_at) ?? run.started_at;
export const commitText = (run: Run) => (run.commit ? run.commit.slice(0, 7) + (run.dirty ? "+" : "") : "");
export const runText = (run: Run) =>
  [`#${run.id}`, run.label, run.branch, commitText(run), run.commit_subject].filter(Boolean).join(" · ");

/** A template's name, with no more of its namespaces than the short name of an instantiation has. */
export function shortFamily(family: string, shortName = family): string {
  const [head = ""] = shortName.split("<");
  return head && family.endsWith(head) ? head : (family.split("::").at(-1) ?? family);
}

/** Cuts in the middle, since files often differ only at their end. */
export const cutText = (text: string, most: number) =>
  text.length <= most ? text : `${text.slice(0, most / 3)}…${text.slice(1 - (most * 2) / 3)}`;

/** `gemm<float, 128>` for `gemm<float, 128>(float const*, float*)`. */
export function withoutParameters(name: string): string {
  let depth = 0;
  for (let at = name.endsWith(")") ? name.length - 1 : -1; at > 0; at--) {
    depth += Number(name[at] === ")") - Number(name[at] === "(");
    if (depth === 0) return name.slice(0, at);
  }
  return name;
}
