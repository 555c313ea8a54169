import type { Parameters } from "../address";
import { useStatus } from "../api/client";
import type { Change, ChangeClass, CodeClass, Comparison, Side } from "../api/comparison";
import type { Measured } from "../api/types";
import {
  assumptionsText,
  countText,
  launchBoundsText,
  measuredText,
  placeText,
  withoutParameters,
} from "../format";
import { accessText, excessChangeText } from "./accesses";
import { changedMetrics, KernelName, Transition } from "./figures";

const looks: Record<ChangeClass, [sign: string, tone: string]> = {
  worse: ["▲", "worse"],
  better: ["▼", "better"],
  unmeasured: ["?", "warning"],
  added: ["+", "neutral"],
  removed: ["−", "neutral"],
  resized: ["◆", "neutral"],
  slight: ["◇", "neutral"],
};

const gaps: Record<string, string> = {
  failed: "its unit did not compile",
  unfinished: "its unit has not finished",
  "not-analyzed": "its unit was not analyzed",
  "not-targeted": "the architecture is no target",
  "no-figures": "there are no final figures",
};

/** In the words and the order of `culens diff`. */
export function ChangeCounts({
  comparison: { classes, counts },
  current,
  link,
}: {
  comparison: Comparison;
  current?: string | null;
  link: (effect: ChangeClass | null) => string;
}) {
  return (
    <nav class="chips" aria-label="Effects">
      {classes
        .filter(({ class: name }) => counts[name] > 0)
        .map(({ class: name, label }) => (
          <a key={name} href={link(name === current ? null : name)} aria-current={name === current}>
            <span class={`badge ${looks[name][1]}`}>
              <span class="sign">{looks[name][0]}</span> <b>{countText(counts[name])}</b> {label}
            </span>
          </a>
        ))}
      <span class="muted">{countText(counts.unchanged)} unchanged</span>
    </nav>
  );
}

/** The parameters that pick this change on the Compare page. */
export const changeParameters = (change: Change): Parameters => ({
  kernel: (change.head ?? change.base)?.id,
  arch: change.arch,
});

export const codeClasses: Record<CodeClass, string> = {
  identical: "identical code",
  renumbered: "the same code but for register names and offsets",
  reordered: "the same instructions in another order",
  changed: "different code",
};

/** As the table of kernels lists them. */
export function measuredOf(side: Side): Measured {
  const { registers, spills, stack_bytes, shared_bytes, code_bytes, bound_cycles, occupancy } = side;
  const shared = shared_bytes === null ? null : shared_bytes + (occupancy?.dynamic_shared ?? 0);
  const figures = {
    registers,
    spills,
    stack_bytes,
    shared_bytes: shared,
    code_bytes,
    bound_cycles,
    occupancy: occupancy?.fraction ?? null,
  };
  return { figures, upper_bound: side.upper_bound, assumptions: side.assumptions };
}

/** What the source changed about the kernel's launch, which often explains the rest. */
export function launchChanges(base: Side, head: Side): string[] {
  const parts: [name: string, read: (side: Side) => string | undefined][] = [
    ["launch bounds", (side) => launchBoundsText(side) ?? "none"],
    ["block", ({ occupancy }) => occupancy?.block.toString()],
    [
      "dynamic shared memory",
      ({ occupancy, upper_bound }) =>
        upper_bound ? "unknown" : occupancy ? `${countText(occupancy.dynamic_shared)} B` : undefined,
    ],
  ];
  return parts.flatMap(([name, read]) => {
    const [before, after] = [read(base), read(head)];
    return before && after && before !== after ? `${name} ${before} → ${after}` : [];
  });
}

function formerIdentity(base: Side, head: Side): string {
  if (base.name === head.name) return `was in ${base.unit}`;
  return withoutParameters(base.name) === withoutParameters(head.name)
    ? "had other parameters"
    : `was ${base.short_name}`;
}

function Story({ change }: { change: Change }) {
  const { kind, base, head, gap, code, pairing, spill_lines } = change;
  const access = change.accesses.find(({ matters }) => matters);
  const { metrics } = useStatus();
  const [before, after] = [base, head].map((side) => side && measuredOf(side));
  const only = before && after ? null : (after ?? before);
  const changed = before && after ? changedMetrics(metrics, before, after) : [];
  const notes = [
    ...(base && head ? launchChanges(base, head) : []),
    changed.some(({ predicted }) => predicted) &&
      head?.assumptions.length &&
      `the bound assumes ${assumptionsText(head.assumptions)}`,
    changed.length === 0 && !access && code && codeClasses[code],
    kind === "renamed" && base && head && `${pairing?.certain ? "" : "probably "}${formerIdentity(base, head)}`,
    gap && `${kind === "unmeasured" ? "now" : "before,"} ${gaps[gap] ?? gap}`,
    [base, head].some((side) => side?.provisional) && "before the device link",
    spill_lines[0] && `most new spills at ${placeText(spill_lines[0].file, spill_lines[0].line)}`,
  ];
  return (
    <p class="story">
      {before &&
        after &&
        changed.map((metric) => <Transition key={metric.key} metric={metric} before={before} after={after} />)}
      {access && (
        <span class="transition">
          <span class="muted">
            {accessText(access)}
            {access.head?.line && ` on line ${access.head.line}`}
          </span>{" "}
          <b class={access.effect}>{excessChangeText(access)}</b>
        </span>
      )}
      {only &&
        metrics
          .filter(({ key }) =>
            key === "occupancy"
              ? only.figures[key] !== null
              : ["registers", "spills"].includes(key) && only.figures[key],
          )
          .map((metric) => (
            <span key={metric.key}>
              <span class="muted">{metric.heading}</span> {measuredText(metric, only)}
            </span>
          ))}
      <span class="muted">{notes.filter(Boolean).join("; ")}</span>
    </p>
  );
}

export function ChangeList({
  comparison: { items, classes },
  current,
  link,
}: {
  comparison: Comparison;
  current?: Change;
  link: (parameters: Parameters) => string;
}) {
  const labelOf = (change: Change) => classes.find((each) => each.class === change.class)?.label;
  return (
    <ul class="changes">
      {items.map((change, index) => (
        <li key={index}>
          <a
            href={link(changeParameters(change))}
            aria-current={change === current}
            data-focus={index === 0 || undefined}
          >
            <div class="line">
              <span
                class={`sign ${looks[change.class][1]}`}
                role="img"
                aria-label={labelOf(change)}
                title={labelOf(change)}
              >
                {looks[change.class][0]}
              </span>
              <KernelName name={change.name} short_name={(change.head ?? change.base)?.short_name} />
              {change.kind !== "changed" && (
                <span class="badge">{change.kind === "renamed" ? change.kind : labelOf(change)}</span>
              )}
              <span class="muted">{change.arch}</span>
            </div>
            <Story change={change} />
          </a>
        </li>
      ))}
    </ul>
  );
}
