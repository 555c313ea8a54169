// Small pieces that show a figure, a change, a kernel or a run. None relies on colour alone.

import type { ComponentChildren } from "preact";
import { lineLink } from "../address";
import type { Figure, Measured, Metric, Run, Severity, Unit } from "../api/types";
import {
  commitText,
  measuredText,
  metricText,
  placeText,
  shortFamily,
  unitText,
  withoutParameters,
} from "../format";

const severitySigns: Record<Severity, string> = { error: "✕", warning: "▲", info: "●" };

export function SeverityBadge({ severity, children }: { severity: Severity; children?: ComponentChildren }) {
  return (
    <span class={`badge ${severity}`}>
      <span class="sign" role="img" aria-label={severity} title={severity}>
        {severitySigns[severity]}
      </span>
      {children ?? severity}
    </span>
  );
}

export function KernelName({
  name,
  short_name,
  kernels = 1,
  family,
}: {
  name: string;
  short_name?: string;
  kernels?: number;
  family?: string;
}) {
  const short =
    kernels > 1 && family
      ? `${shortFamily(family, short_name)}${name.startsWith(`${family}<`) ? "<…>" : ""}`
      : (short_name ?? withoutParameters(name));
  const start = short.includes("<") ? short.indexOf("<") : short.length;
  return (
    <span class="kernel-name" title={kernels > 1 ? family : name}>
      <b>{short.slice(0, start)}</b>
      {short.slice(start)}
      {kernels > 1 && <span class="times">×{kernels}</span>}
    </span>
  );
}

/** On a kernel's page: a link to the line, if its file is one of the stored `files`. */
export function Place({ file, line, files }: { file: string | null; line: Figure; files: string[] }) {
  return files.includes(file ?? "") ? (
    <a class="place" href={lineLink(file, line)}>
      {placeText(file, line)}
    </a>
  ) : (
    <span class="place">{placeText(file, line)}</span>
  );
}

function effectOf(before: Figure, after: Figure, lowerIsWorse: boolean | null) {
  if (before === null || after === null || before === after || lowerIsWorse === null) return "neutral";
  return after < before === lowerIsWorse ? "worse" : "better";
}

/** The difference, with an arrow. A null `lowerIsWorse` takes no side. */
export function Delta({
  before,
  after,
  unit,
  lowerIsWorse,
}: {
  before?: Figure;
  after?: Figure;
  unit: Unit;
  lowerIsWorse: boolean | null;
}) {
  if (typeof before !== "number" || typeof after !== "number") return null;
  const text = unitText[unit](Math.abs(after - before));
  if (text === unitText[unit](0)) return null;
  const effect = effectOf(before, after, lowerIsWorse);
  return (
    <span
      class={`delta ${effect}`}
      title={`Was ${unitText[unit](before)}${effect === "neutral" ? "" : `; now ${effect}`}`}
    >
      {after > before ? "▲" : "▼"} {text.replace("%", " pt")}
    </span>
  );
}

/** The metrics that tell a change's story. The others repeat them, or are noise. */
export const headlineKeys = [
  "registers",
  "spills",
  "stack_bytes",
  "shared_bytes",
  "occupancy",
  "code_bytes",
  "bound_cycles",
];

export function changedMetrics(
  metrics: Metric[],
  { figures: before }: Measured,
  { figures: after }: Measured,
): Metric[] {
  // A kernel that was not predicted on one side has not changed by that.
  return metrics.filter(
    ({ key, predicted }) =>
      headlineKeys.includes(key) && before[key] !== after[key] && (!predicted || (before[key] && after[key])),
  );
}

export function Transition({ metric, before, after }: { metric: Metric; before: Measured; after: Measured }) {
  const [old, now] = [before.figures[metric.key] ?? null, after.figures[metric.key] ?? null];
  const text = (side: Measured) => measuredText(metric, side, metricText(metric, old) === metricText(metric, now));
  const effect = effectOf(old, now, metric.lower_is_worse);
  return (
    <span class="transition">
      <span class="muted">{metric.heading}</span> {text(before)} →{" "}
      <b class={effect} title={effect}>
        {text(after)}
      </b>
    </span>
  );
}

export function Meter({ share, series }: { share: number; series?: number }) {
  const background = series === undefined ? undefined : `var(--series-${series})`;
  return (
    <span class="meter" aria-hidden="true">
      <span style={{ width: `${Math.min(share, 1) * 100}%`, background }} />
    </span>
  );
}

export function Tile({
  label,
  value,
  href,
  children,
}: {
  label: string;
  value: ComponentChildren;
  href?: string;
  children?: ComponentChildren;
}) {
  return (
    <a class="tile" href={href}>
      <span class="muted">{label}</span>
      <strong>{value}</strong>
      <span class="foot">{children}</span>
    </a>
  );
}

export function Commit({ run }: { run: Run }) {
  return (
    <span
      class="commit"
      title={[run.commit_subject, run.commit_author, run.dirty && "With uncommitted changes"]
        .filter(Boolean)
        .join("\n")}
    >
      {run.commit && <code>{commitText(run)}</code>}
      {run.label && <span class="badge">{run.label}</span>}
      {run.dirty ? <span class="muted">Uncommitted changes</span> : run.commit_subject}
    </span>
  );
}

/** Names with their values, in a row. Those without a value are left out. */
export function Facts({ facts }: { facts: Record<string, ComponentChildren> }) {
  return (
    <dl class="facts">
      {Object.entries(facts).map(
        ([name, value]) =>
          value && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}
