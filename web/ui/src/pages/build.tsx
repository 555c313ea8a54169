import { choiceParameter, integerParameter, navigate, parameter, setParameters, withQuery } from "../address";
import { getAllItems, type Loaded, runRoute, useApi } from "../api/client";
import type { BuildCost, Run, RunSummary, TimedUnit, UnitDetail, UnitSize, UnitSummary } from "../api/types";
import { Timeline } from "../charts/timeline";
import { Trajectory } from "../charts/trajectory";
import { Treemap } from "../charts/treemap";
import { absent, baseName, bytesText, counted, countText, durationText } from "../format";
import { Card, Filter, Select, Tabs, useTitle } from "../parts/controls";
import { KernelName, Tile } from "../parts/figures";
import { DiagnosticText } from "../parts/findings";
import { FailedUnits, RunNotice } from "../parts/runs";
import { Await, Empty } from "../parts/states";
import { CostCard, costsListed, stepsLink } from "./build_costs";

interface Props {
  cost: BuildCost;
  summary: RunSummary;
  timeline: Loaded<TimedUnit[]>;
}

const sumOfTimes = (steps: { wall_ms: number }[]) => steps.reduce((sum, step) => sum + step.wall_ms, 0);
/** The unit whose steps the timeline outlines. */
const criticalUnit = ({ data }: Props["timeline"]) =>
  data?.find(({ steps }) => steps.some((step) => step.critical));

function Tiles({ cost, summary: { run }, timeline }: Props) {
  const { total } = cost;
  const critical = criticalUnit(timeline);
  return (
    <div class="tiles">
      <Tile label="Wall time" value={durationText(run.wall_ms)}>
        {counted(run.jobs, "job")} on {run.machine}
      </Tile>
      <Tile
        label={run.complete ? "All steps together" : "Finished steps together"}
        value={durationText(total.wall_ms)}
      >
        {durationText(total.cpu_ms)} of processor time
      </Tile>
      <Tile
        label="Critical path"
        href={critical && stepsLink(critical.unit)}
        value={critical ? durationText(sumOfTimes(critical.steps.filter((step) => step.critical))) : absent}
      >
        {critical
          ? baseName(critical.unit)
          : !run.complete
            ? "the run is incomplete"
            : timeline.data && "nothing was compiled"}
      </Tile>
      <Tile label="Peak memory of a step" value={bytesText(total.peak_rss_bytes)}>
        {cost.safe_jobs !== null && `${counted(cost.safe_jobs, "unit")} fit at once here`}
      </Tile>
      <Tile label="Device code" value={bytesText(total.code_bytes)}>
        cubins, and PTX without one
      </Tile>
      <Tile label="Units" value={run.complete ? countText(run.units) : `${run.finished_units} of ${run.units}`}>
        {run.cached_units} cached, {run.failed_units} failed
      </Tile>
    </div>
  );
}

function CacheNotice({ cost: { earlier_runs, untimed_steps, critical_path: path }, summary: { run } }: Props) {
  const earlier =
    earlier_runs.length > 3 ? "earlier runs" : `run ${earlier_runs.map((id) => `#${id}`).join(", ")}`;
  const sentences = [
    earlier_runs.length > 0 &&
      `Cached units count with their times from ${earlier}. The timeline and its critical path have only what ran in this run.`,
    earlier_runs.length > 0 &&
      run.complete &&
      path[0] &&
      `Without the cache, the longest chain of steps is ${durationText(sumOfTimes(path))} in ${baseName(path[0].unit)}.`,
    untimed_steps > 0 && `The totals leave out ${counted(untimed_steps, "step")} with no timing.`,
  ].filter(Boolean);
  return sentences.length > 0 && <p class="notice">{sentences.join(" ")}</p>;
}

function NoTimeline({ run, earlier }: { run: Run; earlier?: number }) {
  if (!run.complete)
    return <Empty>No compile {run.running ? "has finished yet" : "finished before the run was stopped"}.</Empty>;
  return (
    <Empty>
      No compiler ran in this run.{" "}
      {earlier ? (
        <>
          Its units came from the cache; see <a href={withQuery("/build", { run: earlier })}>run #{earlier}</a>, or
          analyze with <code>--no-cache</code>.
        </>
      ) : (
        <>
          <code>culens analyze</code> times the sources&rsquo; compile.
        </>
      )}
    </Empty>
  );
}

function TimelineCard({ cost, summary, timeline }: Props) {
  const lanes = choiceParameter("lanes", ["job", "unit"]);
  return (
    <Card
      title="Timeline"
      tools={
        <Tabs
          label="Lanes"
          name="lanes"
          value={lanes}
          choices={[
            ["job", "By job"],
            ["unit", "By unit"],
          ]}
        />
      }
    >
      <Await answer={timeline}>
        {(timed) =>
          timed.length > 0 ? (
            <Timeline
              units={timed}
              byUnit={lanes === "unit"}
              selected={parameter("unit") ?? undefined}
              onPick={(unit) => navigate(stepsLink(unit))}
            />
          ) : (
            <NoTimeline run={summary.run} earlier={cost.earlier_runs.at(-1)} />
          )
        }
      </Await>
    </Card>
  );
}

function UnitView({ unit }: { unit: UnitDetail }) {
  const selected = integerParameter("step");
  const step = selected === null ? undefined : unit.steps[selected];
  const errorsFirst = unit.diagnostics.toSorted(
    (left, right) => Number(right.severity === "error") - Number(left.severity === "error"),
  );
  const facts = [
    unit.cached
      ? `From the cache${unit.timed_in_run ? `, timed in run #${unit.timed_in_run}` : ""}`
      : unit.reason && `Compiled: ${unit.reason}`,
    unit.fallback && `Compiled whole: ${unit.fallback}`,
    counted(unit.results, "kernel result"),
    unit.steps.length > 1 && "The longest chain is outlined. Choose a step to see its command",
  ];
  return (
    <>
      {unit.diagnostics.length > 0 && (
        <div class="scrolls capped messages" tabIndex={0} role="group" aria-label="The compiler's messages">
          {errorsFirst.map((diagnostic, index) => (
            <DiagnosticText key={index} diagnostic={diagnostic} />
          ))}
        </div>
      )}
      {unit.steps.length > 0 ? (
        <Trajectory
          steps={unit.steps}
          selected={selected}
          onPick={(index) => setParameters({ unit: unit.name, step: index === selected ? null : index })}
        />
      ) : (
        <Empty>No compile is recorded for this unit.</Empty>
      )}
      <p class="muted footnote">{facts.filter(Boolean).join(" · ")}</p>
      {step && (
        <pre class="wraps" aria-label="Command">
          {step.command}
        </pre>
      )}
    </>
  );
}

function TrajectoryCard({ cost, timeline }: Props) {
  const units = useApi<UnitSummary[]>(runRoute("/units"), { get: getAllItems });
  const all = units.stale ? [] : (units.data ?? []);
  const name = [parameter("unit"), criticalUnit(timeline)?.unit, cost.critical_path[0]?.unit, all[0]?.name].find(
    (wanted) => all.some((unit) => unit.name === wanted),
  );
  const unit = useApi<UnitDetail>(name ? runRoute(`/units/${encodeURIComponent(name)}`) : null);
  const choices = all.map(
    (each) => [each.name, each.status === "ok" ? each.name : `${each.name} (${each.status})`] as const,
  );
  return (
    <Card
      title="Trajectory"
      id="unit"
      tools={
        name && (
          <Select
            label="Unit"
            value={name}
            choices={choices}
            onChoose={(chosen) => setParameters({ unit: chosen, step: null })}
          />
        )
      }
    >
      {units.data?.length === 0 ? (
        <Empty>No unit has finished.</Empty>
      ) : (
        <Await answer={units.error ? { error: units.error } : unit}>{(data) => <UnitView unit={data} />}</Await>
      )}
    </Card>
  );
}

function SizeCard({ cost, summary }: Props) {
  const arch = parameter("arch");
  const sizes = useApi<UnitSize[]>(runRoute("/code-size", { arch }), { get: getAllItems });
  const repeated = cost.repeated_kernels[0];
  return (
    <Card
      title="Machine code by unit and template"
      tools={<Filter label="Target" name="arch" values={summary.archs.map((each) => each.arch)} />}
    >
      <Await answer={sizes}>
        {(units) =>
          units.length > 0 ? (
            <Treemap units={units} arch={arch} />
          ) : (
            <Empty>
              There is no machine code. Compile for a real target, such as <code>--arch sm_90</code>.
            </Empty>
          )
        }
      </Await>
      {repeated && (
        <p class="muted footnote">
          Most repeated: <KernelName {...repeated} /> is in {counted(repeated.units.length, "unit")}, which adds{" "}
          {bytesText(repeated.extra_code_bytes)}.
        </p>
      )}
    </Card>
  );
}

export function BuildPage() {
  useTitle("Build");
  const cost = useApi<BuildCost>(runRoute("/build", { limit: costsListed() }));
  const timeline = useApi<TimedUnit[]>(runRoute("/timeline"), { get: getAllItems });
  const summary = useApi<RunSummary>(runRoute(""));
  const data = cost.data && summary.data && { cost: cost.data, summary: summary.data, timeline };
  return (
    <Await answer={{ data, error: cost.error ?? summary.error, stale: cost.stale }}>
      {(props) => (
        <>
          <h1 class="unseen">Build</h1>
          <RunNotice run={props.summary.run} />
          <Tiles {...props} />
          <CacheNotice {...props} />
          {props.summary.run.failed_units > 0 && (
            <Card title="Failed units">
              <FailedUnits run={props.summary.run} />
            </Card>
          )}
          <TimelineCard {...props} />
          <TrajectoryCard {...props} />
          <CostCard cost={props.cost} />
          <SizeCard {...props} />
        </>
      )}
    </Await>
  );
}
