import {
  changedLink,
  choiceParameter,
  integerParameter,
  kernelLink,
  navigate,
  parameter,
  setParameters,
  withQuery,
} from "../address";
import { getAllItems, runRoute, useApi } from "../api/client";
import type { BuildCost, CostRow, RunSummary, TimedUnit, UnitDetail, UnitSize, UnitSummary } from "../api/types";
import { Timeline } from "../charts/timeline";
import { Trajectory } from "../charts/trajectory";
import { Treemap } from "../charts/treemap";
import { baseName, bytesText, counted, countText, durationText } from "../format";
import { Card, Filter, Select, Tabs, useTitle } from "../parts/controls";
import { KernelName, Meter, Tile } from "../parts/figures";
import { DiagnosticText } from "../parts/findings";
import { Await, Empty } from "../parts/states";
import { phaseSeries } from "../theme";

const unitLink = (unit: string) => changedLink({ unit, step: null });

function Tiles({ cost, summary: { run } }: { cost: BuildCost; summary: RunSummary }) {
  const { total, critical_path: path } = cost;
  return (
    <div class="tiles">
      <Tile label="Wall time" value={durationText(run.wall_ms)}>
        {counted(run.jobs, "job")} on {run.machine}
      </Tile>
      <Tile label="All steps together" value={durationText(total.wall_ms)}>
        {durationText(total.cpu_ms)} of processor time
      </Tile>
      <Tile
        label="Critical path"
        href={path[0] && unitLink(path[0].unit)}
        value={durationText(path.length > 0 ? path.reduce((sum, step) => sum + step.wall_ms, 0) : null)}
      >
        {path[0] && baseName(path[0].unit)}
      </Tile>
      <Tile label="Peak memory of a step" value={bytesText(total.peak_rss_bytes)}>
        {cost.safe_jobs !== null && `${counted(cost.safe_jobs, "unit")} fit at once here`}
      </Tile>
      <Tile label="Device code" value={bytesText(total.code_bytes)}>
        cubins, and PTX without one
      </Tile>
      <Tile label="Units" value={countText(run.units)}>
        {run.cached_units} cached, {run.failed_units} failed
      </Tile>
    </div>
  );
}

function TimelineCard({ cost }: { cost: BuildCost }) {
  const units = useApi<TimedUnit[]>(runRoute("/timeline"), { get: getAllItems });
  const lanes = choiceParameter("lanes", ["job", "unit"]);
  const earlier = cost.earlier_runs.at(-1);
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
      <Await answer={units}>
        {(timed) =>
          timed.length > 0 ? (
            <Timeline
              units={timed}
              byUnit={lanes === "unit"}
              selected={parameter("unit") ?? undefined}
              onPick={(unit) => navigate(unitLink(unit))}
            />
          ) : (
            <Empty>
              No compiler ran in this run.{" "}
              {earlier ? (
                <>
                  Its units came from the cache; see{" "}
                  <a href={withQuery("/build", { run: earlier })}>run #{earlier}</a>, or analyze with{" "}
                  <code>--no-cache</code>.
                </>
              ) : (
                <>
                  <code>culens analyze</code> times the sources&rsquo; compile.
                </>
              )}
            </Empty>
          )
        }
      </Await>
    </Card>
  );
}

function UnitView({ unit }: { unit: UnitDetail }) {
  const selected = integerParameter("step");
  const step = selected === null ? undefined : unit.steps[selected];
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
      {unit.diagnostics.slice(0, 20).map((diagnostic, index) => (
        <DiagnosticText key={index} diagnostic={diagnostic} />
      ))}
    </>
  );
}

function TrajectoryCard({ cost }: { cost: BuildCost }) {
  const units = useApi<UnitSummary[]>(runRoute("/units"), { get: getAllItems });
  const all = units.stale ? [] : (units.data ?? []);
  const name = [parameter("unit"), cost.critical_path[0]?.unit, all[0]?.name].find((wanted) =>
    all.some((unit) => unit.name === wanted),
  );
  const unit = useApi<UnitDetail>(name ? runRoute(`/units/${encodeURIComponent(name)}`) : null);
  const choices = all.map(
    (each) => [each.name, each.status === "ok" ? each.name : `${each.name} (${each.status})`] as const,
  );
  return (
    <Card
      title="Trajectory"
      tools={
        name && (
          <Select label="Unit" value={name} choices={choices} onChoose={(chosen) => navigate(unitLink(chosen))} />
        )
      }
    >
      {units.data?.length === 0 ? (
        <Empty>No unit has finished yet.</Empty>
      ) : (
        <Await answer={units.error ? { error: units.error } : unit}>{(data) => <UnitView unit={data} />}</Await>
      )}
    </Card>
  );
}

const shareOf = <Row,>(rows: Row[], read: (row: Row) => number | null) => {
  const most = Math.max(...rows.map((row) => read(row) ?? 0), 1);
  return (row: Row) => (read(row) ?? 0) / most;
};

function CostTable({ rows, by }: { rows: CostRow[]; by: "phase" | "arch" | "file" }) {
  const [time, memory] = [shareOf(rows, (row) => row.wall_ms), shareOf(rows, (row) => row.peak_rss_bytes)];
  return (
    <table class="costs">
      <thead>
        <tr>
          <th>{{ phase: "Phase", arch: "Target", file: "File" }[by]}</th>
          <th class="bar">Time</th>
          <th class="number">Processor</th>
          <th class="bar">Peak memory</th>
          {by !== "phase" && <th class="number">Device code</th>}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={row.name}>
            <th>{by === "file" ? <a href={unitLink(row.name)}>{row.name}</a> : row.name}</th>
            <td class="bar">
              <span>{durationText(row.wall_ms)}</span>
              <Meter share={time(row)} series={by === "phase" ? phaseSeries(row.name) : undefined} />
            </td>
            <td class="number">{durationText(row.cpu_ms)}</td>
            <td class="bar">
              <span>{bytesText(row.peak_rss_bytes)}</span>
              <Meter share={memory(row)} series={by === "phase" ? phaseSeries(row.name) : undefined} />
            </td>
            {by !== "phase" && <td class="number">{bytesText(row.code_bytes)}</td>}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function KernelCosts({ rows }: { rows: BuildCost["by_kernel"] }) {
  const time = shareOf(rows, (row) => row.ptxas_ms);
  return (
    <table class="costs">
      <thead>
        <tr>
          <th>Kernel</th>
          <th>Target</th>
          <th class="bar">Time in ptxas</th>
          <th class="number">Machine code</th>
        </tr>
      </thead>
      <tbody>
        {rows.map((row, index) => (
          <tr key={index}>
            <th>
              <a href={kernelLink(row.kernel, { arch: row.arch })}>
                <KernelName name={row.name} />
              </a>
            </th>
            <td>{row.arch}</td>
            <td class="bar">
              <span>{durationText(row.ptxas_ms)}</span>
              <Meter share={time(row)} />
            </td>
            <td class="number">{bytesText(row.code_bytes)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function FrontEndCosts({ rows }: { rows: BuildCost["front_end"] }) {
  const time = shareOf(rows, (row) => row.wall_ms);
  if (rows.length === 0)
    return (
      <Empty>
        Analyze with <code>--trace</code> to time headers and templates.
      </Empty>
    );
  return (
    <table class="costs">
      <thead>
        <tr>
          <th>Header or template</th>
          <th class="bar">Time, with all that it brings in</th>
          <th class="number">Times</th>
        </tr>
      </thead>
      <tbody>
        {rows.map((row, index) => (
          <tr key={index}>
            <th title={row.name}>{row.name}</th>
            <td class="bar">
              <span>{durationText(row.wall_ms)}</span>
              <Meter share={time(row)} />
            </td>
            <td class="number">{row.times}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function CostCard({ cost }: { cost: BuildCost }) {
  const by = choiceParameter("by", ["phase", "arch", "file", "kernel", "header"]);
  const tabs = (
    <Tabs
      label="Costs by"
      name="by"
      value={by}
      choices={[
        ["phase", "Phase"],
        ["arch", "Target"],
        ["file", "File"],
        ["kernel", "Kernel"],
        ["header", "Header"],
      ]}
    />
  );
  return (
    <Card title="Time and memory" tools={tabs}>
      <div class="scrolls capped">
        {by === "kernel" ? (
          <KernelCosts rows={cost.by_kernel} />
        ) : by === "header" ? (
          <FrontEndCosts rows={cost.front_end} />
        ) : (
          <CostTable rows={cost[`by_${by}`]} by={by} />
        )}
      </div>
      {by === "kernel" && (
        <p class="muted footnote">
          The {cost.by_kernel.length} costliest. ptxas compiles a unit&rsquo;s kernels in one process, so memory is
          known by file.
        </p>
      )}
    </Card>
  );
}

function SizeCard({ cost, summary }: { cost: BuildCost; summary: RunSummary }) {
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
          Most repeated: <KernelName name={repeated.name} /> is in {counted(repeated.units.length, "unit")}, which
          adds {bytesText(repeated.extra_code_bytes)}.
        </p>
      )}
    </Card>
  );
}

export function BuildPage() {
  useTitle("Build");
  const cost = useApi<BuildCost>(runRoute("/build"));
  const summary = useApi<RunSummary>(runRoute(""));
  const data = cost.data && summary.data && { cost: cost.data, summary: summary.data };
  return (
    <Await answer={{ data, error: cost.error ?? summary.error, stale: cost.stale }}>
      {(props) => (
        <>
          <h1 class="unseen">Build</h1>
          <Tiles {...props} />
          {(props.cost.earlier_runs.length > 0 || props.cost.untimed_steps > 0) && (
            <p class="notice">
              {props.cost.earlier_runs.length > 0 &&
                `Cached units count with their times from ${props.cost.earlier_runs.length > 3 ? "earlier runs" : `run ${props.cost.earlier_runs.map((id) => `#${id}`).join(", ")}`}. The timeline has only what ran in this one. `}
              {props.cost.untimed_steps > 0 &&
                `The totals leave out ${counted(props.cost.untimed_steps, "step")} with no timing.`}
            </p>
          )}
          <TimelineCard {...props} />
          <TrajectoryCard {...props} />
          <CostCard {...props} />
          <SizeCard {...props} />
        </>
      )}
    </Await>
  );
}
