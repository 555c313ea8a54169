// One kernel's change: its figures on both sides, and the difference in its code.

import { choiceParameter, kernelLink, type Parameters, withQuery } from "../address";
import { useApi, useStatus } from "../api/client";
import type { Change, CodeDiff, Side } from "../api/comparison";
import { assumptionsText, measuredText } from "../format";
import { codeClasses, measuredOf, launchChanges } from "../parts/changes";
import { Tabs } from "../parts/controls";
import { Delta, headlineKeys, KernelName } from "../parts/figures";
import { Await, Empty, lazy, Prose } from "../parts/states";
import { AccessChanges, HotLoopChange } from "./compare_predictions";

const DiffPanes = lazy(async () => (await import("../code/diff_panes")).DiffPanes);

export interface Sides extends Parameters {
  base: number;
  head: number;
  base_arch: string | null;
  head_arch: string | null;
}

function CodeChange({ base, head, sides }: { base: Side; head: Side; sides: Sides }) {
  const form = choiceParameter("form", ["sass", "ptx"]);
  const diff = useApi<CodeDiff>(
    withQuery("compare/code", {
      ...sides,
      base_arch: base.arch,
      head_arch: head.arch,
      base_kernel: base.id,
      head_kernel: head.id,
      form,
    }),
  );
  const shown = diff.stale ? undefined : diff.data;
  return (
    <>
      <header>
        <Tabs
          label="Form"
          name="form"
          value={form}
          choices={[
            ["sass", "SASS"],
            ["ptx", "PTX"],
          ]}
        />
        {shown?.code && (
          <span role="status">
            {codeClasses[shown.code]}
            {Boolean((shown.added ?? 0) + (shown.removed ?? 0)) && (
              <>
                : <b class="worse">−{shown.removed}</b> <b class="better">+{shown.added}</b>{" "}
                <span class="muted">apart from register names</span>
              </>
            )}
          </span>
        )}
      </header>
      <Await answer={{ ...diff, data: shown }} label="Disassembling">
        {({ note, lines }) =>
          note ? (
            <Empty>
              <Prose text={note} />
            </Empty>
          ) : (
            <DiffPanes
              lines={lines}
              titles={{ base: `#${sides.base} ${base.arch}`, head: `#${sides.head} ${head.arch}` }}
            />
          )
        }
      </Await>
    </>
  );
}

export function ChangeDetail({ change, sides }: { change: Change; sides: Sides }) {
  const { name, base, head, kind } = change;
  const metrics = useStatus().metrics.filter(
    ({ key }) =>
      headlineKeys.includes(key) && [base, head].some((side) => side && measuredOf(side).figures[key] !== null),
  );
  const causes = base && head ? launchChanges(base, head) : [];
  const assumed = new Set(
    [base, head].flatMap((side) => (side?.assumptions.length ? assumptionsText(side.assumptions) : [])),
  );
  const row = (side: Side | null, run: number, before?: Side | null) =>
    side && (
      <tr>
        <th>
          <a href={kernelLink(side.id, { run, arch: side.arch })}>
            #{run} {side.arch}
          </a>
        </th>
        {metrics.map((metric) => (
          <td key={metric.key} class="number">
            <Delta
              before={before ? measuredOf(before).figures[metric.key] : null}
              after={measuredOf(side).figures[metric.key]}
              unit={metric.unit}
              lowerIsWorse={metric.lower_is_worse}
            />{" "}
            {measuredText(metric, measuredOf(side), true)}
          </td>
        ))}
      </tr>
    );
  return (
    <section id="change" tabIndex={-1} class="card flush" aria-label="Change">
      <header>
        <h2>
          <KernelName name={name} short_name={(head ?? base)?.short_name} />
        </h2>
      </header>
      <div class="scrolls">
        <table>
          <thead>
            <tr>
              <th />
              {metrics.map(({ key, heading }) => (
                <th key={key} class="number">
                  {heading}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {row(base, sides.base)}
            {row(head, sides.head, base)}
          </tbody>
        </table>
      </div>
      {causes.length > 0 && <p class="cause">Its launch changed: {causes.join("; ")}.</p>}
      <AccessChanges change={change} runs={sides} />
      <HotLoopChange change={change} />
      {[...assumed].map((text) => (
        <p key={text} class="cause muted">
          {assumed.size > 1 ? "One side's" : "The"} bound assumes {text}.
        </p>
      ))}
      {base && head ? (
        <CodeChange base={base} head={head} sides={sides} />
      ) : (
        <Empty>
          It {kind === "unmeasured" ? "was not measured" : `was ${kind}`}, so only one side has code. Its page
          shows that.
        </Empty>
      )}
    </section>
  );
}
