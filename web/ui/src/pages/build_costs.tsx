// Compile time and memory by phase, target, file, kernel and header.

import { changedLink, choiceParameter, kernelLink, pageLink, parameter } from "../address";
import type { BuildCost, CostRow } from "../api/types";
import { bytesText, durationText } from "../format";
import { Card, Tabs } from "../parts/controls";
import { KernelName, Meter } from "../parts/figures";
import { Empty } from "../parts/states";
import { phaseSeries } from "../theme";

/** Keeps the rest of the Build page as it is. */
export const stepsLink = (unit: string) => `${changedLink({ unit, step: null })}#unit`;
/** How many of the costliest kernels and headers are listed. */
export const costsListed = () => (parameter("costs") === "more" ? 1000 : 100);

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
            <th>{by === "file" ? <a href={stepsLink(row.name)}>{row.name}</a> : row.name}</th>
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
    <table class="costs of-kernels">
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
                <KernelName {...row} />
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

export function CostCard({ cost }: { cost: BuildCost }) {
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
      <div class="scrolls capped" tabIndex={0} role="group" aria-label="Costs">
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
          known by file.{" "}
          <a href={pageLink("/kernels", { sort: "ptxas_ms", fold: false })}>List all kernels by their time</a>
        </p>
      )}
      {by === "header" && cost.front_end.length === costsListed() && (
        <p class="muted footnote">
          The {costsListed()} costliest.{" "}
          {!parameter("costs") && <a href={changedLink({ costs: "more" })}>Show more</a>}
        </p>
      )}
    </Card>
  );
}
