import type { Parameters } from "../address";
import { useStatus } from "../api/client";
import type { Change, CodeClass, Comparison, Effect, Figures, Side } from "../api/types";
import { countText, placeText, unitText, withoutParameters } from "../format";
import { changedMetrics, KernelName, Transition } from "./figures";

const effects: [Effect, sign: string, word: string][] = [
  ["worse", "▲", "worse"],
  ["better", "▼", "better"],
  ["neutral", "◆", "other"],
];

const gaps: Record<string, string> = {
  failed: "its unit did not compile",
  unfinished: "its unit has not finished",
  "not-analyzed": "its unit was not analyzed",
  "not-targeted": "the architecture is no target",
  "no-figures": "there are no final figures",
};

export function ChangeCounts({
  comparison: { counts },
  current,
  link,
}: {
  comparison: Comparison;
  current?: string | null;
  link: (effect: Effect | null) => string;
}) {
  return (
    <nav class="chips" aria-label="Effects">
      {effects.map(([effect, sign, word]) => (
        <a key={effect} href={link(effect === current ? null : effect)} aria-current={effect === current}>
          <span class={`badge ${counts[effect] > 0 ? effect : ""}`}>
            <span class="sign">{sign}</span> <b>{countText(counts[effect])}</b> {word}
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

export function figuresOf({ registers, spills, stack_bytes, shared_bytes, code_bytes, occupancy }: Side): Figures {
  return { registers, spills, stack_bytes, shared_bytes, code_bytes, occupancy: occupancy?.fraction ?? null };
}

function formerIdentity(base: Side, head: Side): string {
  if (base.name === head.name) return `was in ${base.unit}`;
  const name = withoutParameters(base.name);
  return name === withoutParameters(head.name) ? "had other parameters" : `was ${name}`;
}

function Story({ change: { kind, base, head, gap, code, pairing, spill_lines } }: { change: Change }) {
  const { metrics } = useStatus();
  const [before, after] = [base, head].map((side) => side && figuresOf(side));
  const only = before && after ? {} : (after ?? before ?? {});
  const changed = before && after ? changedMetrics(metrics, before, after) : [];
  const notes = [
    changed.length === 0 && code && codeClasses[code],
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
      {metrics
        .filter(({ key }) => ["registers", "spills", "occupancy"].includes(key) && only[key])
        .map(({ key, heading, unit }) => (
          <span key={key}>
            <span class="muted">{heading}</span> {unitText[unit](only[key] ?? null)}
          </span>
        ))}
      <span class="muted">{notes.filter(Boolean).join("; ")}</span>
    </p>
  );
}

export function ChangeList({
  changes,
  current,
  link,
}: {
  changes: Change[];
  current?: Change;
  link: (parameters: Parameters) => string;
}) {
  return (
    <ul class="changes">
      {changes.map((change, index) => (
        <li key={index}>
          <a href={link(changeParameters(change))} aria-current={change === current}>
            <div class="line">
              <span class={`sign ${change.effect}`} role="img" aria-label={change.effect} title={change.effect}>
                {effects.find(([effect]) => effect === change.effect)?.[1]}
              </span>
              <KernelName name={change.name} />
              {change.kind !== "changed" && <span class="badge">{change.kind}</span>}
              <span class="muted">{change.arch}</span>
            </div>
            <Story change={change} />
          </a>
        </li>
      ))}
    </ul>
  );
}
