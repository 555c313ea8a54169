import { changedLink, choiceParameter, kernelLink, navigate, parameter, setParameters } from "../address";
import { runRoute, useApi, useStatus } from "../api/client";
import type { Metric, Range, RunSummary, Table, TableRow } from "../api/types";
import {
  absent,
  baseName,
  caveatOf,
  counted,
  isFailure,
  limitersText,
  metricText,
  placeText,
  rangeText,
  siteOf,
  unitText,
} from "../format";
import { Checkbox, Filter, Select, Tabs, useTitle } from "../parts/controls";
import { KernelName } from "../parts/figures";
import { Grid, useRows } from "../parts/grid";
import { RunNotice } from "../parts/runs";
import { SearchBox } from "../parts/search";
import { Empty, Failure, Spinner } from "../parts/states";
import { GpuView } from "./kernels_gpus";

/** In pixels, enough for a range. A small window scales them, and the names get the rest. */
const columnWidths: Record<string, number> = {
  registers: 76,
  spills: 92,
  stack_bytes: 80,
  shared_bytes: 116,
  block: 84,
  occupancy: 112,
  code_bytes: 116,
  bound_cycles: 112,
};
const heatSteps = 6;

function toggle({ key, open }: TableRow): void {
  const others =
    parameter("open")
      ?.split(",")
      .filter((other) => other !== key) ?? [];
  setParameters({ open: [...others, ...(open ? [] : [key])].join() });
}

/** Says how much of a row fails, since the rest of it may launch. */
const Fails = ({ failing: [some, all] }: { failing: Range }) => (
  <b class="error">{some === all ? "✕ fails" : `✕ ${some} of ${all} ${some === 1 ? "fails" : "fail"}`}</b>
);

function SortHeader({
  order,
  current,
  label,
  numeric,
}: {
  order: string;
  current: string;
  label: string;
  numeric?: Metric;
}) {
  const reversed = parameter("reverse") === "true";
  const ascending = (numeric?.lower_is_worse ?? true) !== reversed;
  const active = order === current;
  return (
    <div
      role="columnheader"
      class={numeric ? "number" : order === "file" ? "optional" : ""}
      aria-sort={active ? (ascending ? "ascending" : "descending") : undefined}
    >
      <a href={changedLink({ sort: order, reverse: (active && !reversed) || null })}>
        {label}
        {active && (ascending ? " ↑" : " ↓")}
      </a>
    </div>
  );
}

function siteText(row: TableRow): string {
  const { file, line } = siteOf(row);
  return placeText(file, line);
}

function NameCell({ row }: { row: TableRow }) {
  return (
    <div role="rowheader" class={row.nested ? "name nested" : "name"} title={siteText(row)}>
      {row.key ? (
        <button class="fold" tabIndex={-1} aria-label={row.open ? "Fold" : "Unfold"} onClick={() => toggle(row)}>
          {row.open ? "▾" : "▸"}
        </button>
      ) : (
        <span class="fold" />
      )}
      <a href={kernelLink(row.id, { arch: row.arch })} tabIndex={-1}>
        <KernelName {...row} />
      </a>
    </div>
  );
}

function FigureCell({ row, metric }: { row: TableRow; metric: Metric }) {
  const range = row.figures[metric.key];
  const caveat = range ? caveatOf(metric, row) : { sign: "", text: "" };
  const text = caveat.sign + rangeText(metric.unit, range);
  if (metric.key === "occupancy" && range)
    return (
      <div role="gridcell" class="number" title={`Limited by ${limitersText(row.limiters)}. ${caveat.text}`}>
        {row.failing ? <Fails failing={row.failing} /> : text}
      </div>
    );
  const mark =
    metric.key === "registers" && row.provisional ? "~" : metric.key === "block" && row.assumed_block ? "?" : "";
  const tone = !range?.[1] ? "faint" : metric.key === "spills" ? "warning strong" : "";
  return (
    <div role="gridcell" class={`number ${tone}`} title={caveat.text || text}>
      {range && mark}
      {row.failing && isFailure(metric, range?.[0] ?? null) ? <Fails failing={row.failing} /> : text}
    </div>
  );
}

const PlaceCell = ({ row }: { row: TableRow }) => (
  <div
    role="gridcell"
    class="muted optional"
    title={[
      siteText(row),
      row.use_file && row.file && `Defined at ${placeText(row.file, row.line)}`,
      `Compiled in ${row.unit}`,
    ]
      .filter(Boolean)
      .join("\n")}
  >
    {baseName(siteText(row) || row.unit)}
  </div>
);

/** From 0 for the best value to the last step for the worst. Sizes and times span decades, so they go by logarithm. */
function heatOf(value: number, [least, most]: Range, metric: Metric): number {
  const scale = metric.unit === "bytes" || metric.unit === "milliseconds" ? Math.log1p : Number;
  if (least === most) return 0;
  const share = (scale(value) - scale(least)) / (scale(most) - scale(least));
  return Math.min(Math.floor((metric.lower_is_worse ? 1 - share : share) * heatSteps), heatSteps - 1);
}

function HeatCells({ row, table, metric }: { row: TableRow; table: Table; metric: Metric }) {
  return table.archs.map((arch, index) => {
    const cell = row.cells?.[index];
    if (!cell || cell.value === null || !table.range)
      return (
        <div
          key={arch}
          role="gridcell"
          class="heat faint"
          title={cell ? "Not measured" : `Not compiled for ${arch}`}
        >
          {cell ? absent : ""}
        </div>
      );
    const failing = isFailure(metric, cell.value) && cell.failing;
    const tone = failing ? "support-cannot-launch" : `heat-${heatOf(cell.value, table.range, metric)}`;
    return (
      <div key={arch} role="gridcell" class={`heat ${tone}`}>
        <a href={kernelLink(cell.id, { arch })} tabIndex={-1} title={caveatOf(metric, cell).text}>
          {cell.provisional && "~"}
          {failing ? <Fails failing={failing} /> : caveatOf(metric, cell).sign + unitText[metric.unit](cell.value)}
        </a>
      </div>
    );
  });
}

function HeatLegend({ range, metric }: { range: Range; metric: Metric }) {
  const [best, worst] = (metric.lower_is_worse ? range.toReversed() : range).map((value) =>
    metricText(metric, value),
  );
  return (
    <span class="heat-legend">
      {best}{" "}
      {Array.from({ length: heatSteps }, (_, step) => (
        <i key={step} class={`heat-${step}`} />
      ))}{" "}
      {worst}
    </span>
  );
}

function TableView({ heat }: { heat?: Metric }) {
  const { metrics } = useStatus();
  const sort = parameter("sort") ?? heat?.key ?? "worst";
  const selection = {
    search: parameter("search"),
    arch: parameter("arch"),
    sort,
    reverse: parameter("reverse"),
    fold: parameter("fold"),
  };
  const rows = useRows<Table>(runRoute("/table"), {
    ...selection,
    open: parameter("open"),
    metric: heat?.key,
    rows: heat && "kernels",
  });
  const table = rows.head;
  if (rows.error) return <Failure message={rows.error} />;
  if (!table) return <Spinner />;
  if (table.total === 0)
    return (selection.search ?? selection.arch) ? (
      <Empty>
        No kernel matches. <a href={changedLink({ search: null, arch: null })}>Clear the filters</a>
      </Empty>
    ) : (
      <Empty>This run has no kernels. The Overview shows whether its units compiled.</Empty>
    );

  const shown = metrics.filter(({ key }) => key in columnWidths || key === sort);
  const hasTargets = table.archs.length > 1;
  const widths = [...(hasTargets ? [104] : []), ...shown.map(({ key }) => columnWidths[key] ?? 130)];
  const middle = heat
    ? `repeat(${table.archs.length}, minmax(110px, 150px))`
    : widths.map((width) => `calc(${width}px * var(--scale))`).join(" ");
  return (
    <>
      <Grid
        label={heat ? `${heat.heading} by kernel and architecture` : "Kernels"}
        rows={rows}
        order={JSON.stringify(selection)}
        columns={`minmax(var(--name-column), ${heat ? "560px" : "4fr"}) ${middle} var(--optional-column)`}
        onEnter={(row) => navigate(kernelLink(row.id, { arch: row.arch }))}
        onToggle={toggle}
        isOpen={(row) => (row.key ? row.open : undefined)}
        header={
          <>
            <SortHeader order="name" current={sort} label="Kernel" />
            {heat ? (
              table.archs.map((arch) => (
                <div key={arch} role="columnheader" class="centre">
                  {arch}
                </div>
              ))
            ) : (
              <>
                {hasTargets && <div role="columnheader">Target</div>}
                {shown.map((metric) => (
                  <SortHeader
                    key={metric.key}
                    order={metric.key}
                    current={sort}
                    label={metric.heading}
                    numeric={metric}
                  />
                ))}
              </>
            )}
            <SortHeader order="file" current={sort} label="Source" />
          </>
        }
        cells={(row) => (
          <>
            <NameCell row={row} />
            {heat ? (
              <HeatCells row={row} table={table} metric={heat} />
            ) : (
              <>
                {hasTargets && (
                  <div role="gridcell" class="muted" title={row.archs.join(", ")}>
                    {row.archs.join(", ").replaceAll(", sm_", ", ")}
                  </div>
                )}
                {shown.map((metric) => (
                  <FigureCell key={metric.key} row={row} metric={metric} />
                ))}
              </>
            )}
            <PlaceCell row={row} />
          </>
        )}
      />
      <footer class="row spread muted">
        <span role="status">
          {counted(table.kernels, "kernel")}, {counted(table.results, "result")}, in {counted(table.total, "row")}
        </span>
        {heat && table.range && <HeatLegend range={table.range} metric={heat} />}
        <span>
          {heat ? "A template shows its worst instantiation" : "A folded row shows its range · ? assumed launch"} ·
          ≤ ≥ unknown shared memory · ~ before the device link · {absent} no figure
        </span>
      </footer>
    </>
  );
}

export function KernelsPage() {
  useTitle("Kernels");
  const { metrics } = useStatus();
  const view = choiceParameter("view", ["table", "heat", "gpus"]);
  const summary = useApi<RunSummary>(runRoute("")).data;
  const archs = summary?.archs.map(({ arch }) => arch) ?? [];
  const metric = metrics.find(({ key }) => key === parameter("metric")) ?? metrics[0];
  const metricChoices = metrics.map(({ key, heading }) => [key, heading] as const);
  return (
    <section class="card fills">
      <div class="row toolbar">
        <h1 class="unseen">Kernels</h1>
        <Tabs
          label="View"
          name="view"
          value={view}
          choices={[
            ["table", "Table"],
            ["heat", "Heat map"],
            ["gpus", "GPUs"],
          ]}
        />
        <SearchBox hint="Name, file or condition: gemm regs>64 spills>1KiB" />
        {view === "heat" && (
          <Select
            label="Metric"
            value={metric?.key ?? ""}
            choices={metricChoices}
            onChoose={(key) => setParameters({ metric: key, sort: null, reverse: null })}
          />
        )}
        {view === "table" && (
          <Select
            label="Sort"
            value={parameter("sort") ?? ""}
            choices={[["", "Worst first"], ["name", "Name"], ["file", "File"], ...metricChoices]}
            onChoose={(sort) => setParameters({ sort, reverse: null })}
          />
        )}
        {view !== "gpus" && <Filter label="Target" name="arch" values={archs} />}
        {view !== "gpus" && (
          <Checkbox
            label="Fold templates"
            checked={parameter("fold") !== "false"}
            onToggle={(fold) => setParameters({ fold: fold ? null : false, open: null })}
          />
        )}
      </div>
      {summary && <RunNotice run={summary.run} />}
      {view === "gpus" ? <GpuView /> : <TableView key={view} heat={view === "heat" ? metric : undefined} />}
    </section>
  );
}
