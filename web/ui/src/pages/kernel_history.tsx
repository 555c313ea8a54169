// One kernel across runs, and the commit behind each step in its figures.

import { navigate, parameter, setParameters, withQuery } from "../address";
import { useApi, useStatus } from "../api/client";
import type { KernelResult, KernelStep, Page } from "../api/types";
import { Trend } from "../charts/trend";
import { caveatOf, counted, metricText, runTime, timeText } from "../format";
import { Card, Filter, Select, useRuns } from "../parts/controls";
import { changedMetrics, Commit, Transition } from "../parts/figures";
import { Await, Empty } from "../parts/states";

const resultOn = (step: KernelStep | undefined, arch: string) =>
  step?.results.find((result) => result.arch === arch);

function Steps({ items, result: { id, arch } }: { items: KernelStep[]; result: KernelResult }) {
  const { metrics } = useStatus();
  const measured = items.filter((item) => resultOn(item, arch));
  const all = measured.flatMap((item, index) => {
    const earlier = measured.slice(index + 1);
    const base = measured.find(({ run }) => run.id === item.previous) ?? earlier[0];
    const [before, after] = [resultOn(base, arch), resultOn(item, arch)];
    const changed = before && after ? changedMetrics(metrics, before, after) : [];
    return base && before && after && changed.length > 0
      ? [{ run: item.run, base: base.run, before, after, changed }]
      : [];
  });
  // A commit that was analyzed twice, or before it was committed, is one step: that of its first clean run.
  const story = ({ base, after, changed }: (typeof all)[number]) =>
    JSON.stringify([base.id, changed.map(({ key }) => after.figures[key])]);
  const told = new Map(
    all
      .toSorted((left, right) => Number(right.run.dirty) - Number(left.run.dirty))
      .map((step) => [story(step), step]),
  );
  const steps = all.filter((step) => told.get(story(step)) === step);
  if (steps.length === 0)
    return (
      <Empty>
        Its figures on {arch} are the same in {counted(measured.length, "run")}.
      </Empty>
    );
  return (
    <ul class="changes steps" aria-label={`Steps on ${arch}`}>
      {steps.map(({ run, base, before, after, changed }) => (
        <li key={run.id}>
          <a href={withQuery("/compare", { base: base.id, head: run.id, kernel: id, arch, search: id })}>
            <div class="line">
              <b>#{run.id}</b> <Commit run={run} /> <span class="muted">{timeText(runTime(run))}</span>
            </div>
            <p class="story">
              {changed.map((metric) => (
                <Transition key={metric.key} metric={metric} before={before} after={after} />
              ))}
            </p>
          </a>
        </li>
      ))}
    </ul>
  );
}

export function KernelHistory({ result, link }: { result: KernelResult; link: (run: number) => string }) {
  const { metrics } = useStatus();
  const metric = metrics.find(({ key }) => key === parameter("metric")) ?? metrics[0];
  const history = useApi<Page<KernelStep>>(
    withQuery(`kernels/${result.id}/history`, { branch: parameter("branch"), limit: 500 }),
  );
  const runs = useRuns();
  const first = history.data?.items.at(-1)?.run;
  const caveats = new Set(
    history.data?.items.flatMap((item) => {
      const own = resultOn(item, result.arch);
      return (own && metric && caveatOf(metric, own).text) || [];
    }),
  );
  const branches = [...new Set(runs.flatMap((run) => run.branch ?? []))];
  const tools = (
    <>
      {branches.length > 1 && <Filter label="Branch" name="branch" values={branches} />}
      <Select
        label="Metric"
        value={metric?.key ?? ""}
        choices={metrics.map(({ key, heading }) => [key, heading])}
        onChoose={(key) => setParameters({ metric: key })}
      />
    </>
  );
  return (
    <Card title="History" tools={tools}>
      <Await answer={history}>
        {({ items }) => {
          if (items.length < 2 || !metric)
            return (
              <Empty>
                It is in {counted(items.length, "run")} so far. <code>culens history</code> fills in past commits.
              </Empty>
            );
          const ordered = items.toReversed();
          const archs = [...new Set(items.flatMap((item) => item.results.map(({ arch }) => arch)))];
          const lines = archs.map((name) => ({
            name,
            values: ordered.map((item) => resultOn(item, name)?.figures[metric.key] ?? null),
          }));
          return (
            <div class="columns two">
              <Trend
                title={metric.heading}
                unit={metric.unit}
                text={(value) => metricText(metric, value)}
                runs={ordered.map((item) => item.run)}
                lines={lines}
                height={230}
                onPick={(run) => navigate(link(run.id))}
              />
              <Steps items={items} result={result} />
            </div>
          );
        }}
      </Await>
      {caveats.size > 0 && <p class="muted footnote">{[...caveats].join(" In earlier runs: ")}</p>}
      {first && runs.some((run) => runTime(run) < runTime(first)) && (
        <p class="muted footnote">
          This history starts at run #{first.id}.{" "}
          <a href={withQuery("/compare", { head: first.id, search: result.id })}>Comparing that run</a> shows
          whether the kernel had another name or other parameters before.
        </p>
      )}
    </Card>
  );
}
