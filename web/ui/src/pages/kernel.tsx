import { changedLink, kernelLink, pageLink, parameter, setParameters, unitLink } from "../address";
import { runRoute, useApi, useStatus } from "../api/client";
import type { PredictionAnswer } from "../api/prediction";
import type { Kernel, KernelResult, LaunchSource, Metric } from "../api/types";
import {
  absent,
  caveatOf,
  countText,
  isFailure,
  launchBoundsText,
  limitersText,
  measuredText,
  placeText,
  withoutParameters,
} from "../format";
import { Card, Some, useTitle } from "../parts/controls";
import { KernelName, Meter, Place } from "../parts/figures";
import { FindingList } from "../parts/findings";
import { Await, lazy } from "../parts/states";
import { KernelHistory } from "./kernel_history";
import { LaunchesCard } from "./kernel_launches";
import { noWhatIf, OccupancyCard } from "./kernel_occupancy";
import { PredictionCard } from "./kernel_prediction";

const LinkedPanes = lazy(async () => (await import("../code/linked_panes")).LinkedPanes);

const blockSources: Record<LaunchSource, string> = {
  launch: "launch",
  config: "configured",
  launch_bounds: "bounds",
  assumed: "assumed",
};

function Heading({ result, files }: { result: KernelResult; files: string[] }) {
  const { name, family, file, line, use_file, use_line, unit, variant, launches } = result;
  const place = (at: { file: string | null; line: number | null }) => <Place {...at} files={files} />;
  const whole = parameter("name") === "whole";
  const sites = [...new Map(launches.map((launch) => [placeText(launch.file, launch.line), launch])).values()];
  return (
    <header class="heading">
      <h1>
        <KernelName {...result} />
      </h1>
      <p class="signature">
        <span>{name.slice(withoutParameters(name).length)}</span>
        <button class="link" aria-expanded={whole} onClick={() => setParameters({ name: whole ? null : "whole" })}>
          Whole name
        </button>
      </p>
      {whole && (
        <pre class="wraps" aria-label="Whole name and symbol">
          {`${name}\n\n${result.mangled}`}
        </pre>
      )}
      <p class="row muted">
        {use_file && <span>Instantiated at {place({ file: use_file, line: use_line })}</span>}
        {file && <span>Defined at {place({ file, line })}</span>}
        <span>
          {files.length > 0 ? "Compiled in" : "In"}{" "}
          <a href={unitLink(variant ? `${unit} [${variant}]` : unit)}>{unit}</a>
        </span>
        {sites[0] && (
          <span>
            Launched at <Some items={sites.map(place)} shown={1} />
          </span>
        )}
        {launchBoundsText(result) && <code>__launch_bounds__{launchBoundsText(result)}</code>}
        {name.startsWith(`${family}<`) && (
          <a href={pageLink("/kernels", { search: `${family}<`, fold: false })}>All instantiations</a>
        )}
        <code title="The kernel's id, for `culens show` and `culens tune`">{result.id}</code>
      </p>
    </header>
  );
}

function FigureCell({ result, metric }: { result: KernelResult; metric: Metric }) {
  const value = result.figures[metric.key] ?? null;
  const text = measuredText(metric, result, !metric.predicted);
  const title = caveatOf(metric, result).text;
  if (value === null) return <td class="number faint">{absent}</td>;
  if (isFailure(metric, value)) return <td class="number error strong">{text}</td>;
  if (metric.key === "shared_bytes" && result.occupancy?.dynamic_shared)
    return (
      <td class="number" title={`${countText(result.occupancy.dynamic_shared)} B of it are dynamic`}>
        {text} <span class="muted">{result.occupancy.dynamic_shared === value ? "dynamic" : "with dynamic"}</span>
      </td>
    );
  if (metric.key === "occupancy")
    return (
      <td class="number" title={title}>
        {text} <Meter share={value} />
      </td>
    );
  if (metric.key === "block" && result.occupancy)
    return (
      <td class="number">
        {text} <span class="muted">{blockSources[result.occupancy.block_source]}</span>
      </td>
    );
  return (
    <td
      class={`number ${value === 0 ? "faint" : metric.key.startsWith("spill") ? "warning strong" : ""}`}
      title={title}
    >
      {text}
    </td>
  );
}

function FiguresTable({ results, current }: { results: KernelResult[]; current: KernelResult }) {
  const all = useStatus().metrics;
  // In a narrow window the table scrolls, so what matters most comes first.
  const first = all.filter(({ key }) => key === "occupancy");
  // The other predicted figures are in the prediction's own card.
  const metrics = all.filter(
    ({ key, predicted }) =>
      key !== "occupancy" &&
      (!predicted || key === "bound_cycles") &&
      results.some(({ figures }) => figures[key] !== null),
  );
  const heading = ({ key, heading: text }: Metric) => (
    <th key={key} class="number">
      {text}
    </th>
  );
  const cells = (result: KernelResult, shown: Metric[]) =>
    shown.map((metric) => <FigureCell key={metric.key} result={result} metric={metric} />);
  return (
    <section class="card flush scrolls" aria-label="Figures">
      <table>
        <thead>
          <tr>
            <th>Target</th>
            {first.map(heading)}
            <th>Limited by</th>
            {metrics.map(heading)}
          </tr>
        </thead>
        <tbody>
          {results.map((result, index) => (
            <tr key={index} aria-current={result === current}>
              <th>
                <a
                  href={changedLink({
                    arch: result.arch,
                    ...noWhatIf,
                    ptx: null,
                    sass: null,
                    access: null,
                    gpu: null,
                  })}
                >
                  {result.arch}
                </a>
                {result.provisional && (
                  <span class="badge" title="The device link may still change these figures">
                    provisional
                  </span>
                )}
              </th>
              {cells(result, first)}
              <td class="muted">{result.occupancy ? limitersText(result.occupancy.limiters) : result.note}</td>
              {cells(result, metrics)}
            </tr>
          ))}
          {current.functions.map((callee, index) => (
            <tr key={index}>
              <td colSpan={metrics.length + 3} class="muted">
                On {current.arch} it calls <KernelName name={callee.name} />, with {countText(callee.stack_bytes)}{" "}
                B of stack, {countText(callee.spill_stores)} B of spill stores and {countText(callee.spill_loads)}{" "}
                B of spill loads
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

function KernelView({ kernel }: { kernel: Kernel }) {
  const { results, findings, files } = kernel;
  const result =
    results.find(({ arch }) => arch === parameter("arch")) ??
    results.findLast(({ occupancy }) => occupancy) ??
    results[0];
  useTitle(result.short_name);

  const prediction = useApi<PredictionAnswer>(
    runRoute(`/kernels/${result.id}/prediction`, { arch: result.arch, gpu: parameter("gpu") }),
  );
  const other = results.find(({ arch }) => arch !== result.arch);
  const run = parameter("run") ?? "latest";
  const across =
    other &&
    pageLink("/compare", {
      run: null,
      base: run,
      head: run,
      base_arch: other.arch,
      head_arch: result.arch,
      kernel: result.id,
      search: result.id,
    });
  return (
    <>
      <Heading result={result} files={files} />
      <FiguresTable results={results} current={result} />
      {findings.length > 0 && (
        <Card title="Findings">
          <FindingList findings={findings} own={files} />
        </Card>
      )}
      <OccupancyCard key={result.arch} result={result} />
      <PredictionCard arch={result.arch} answer={prediction} />
      <section id="code" tabIndex={-1} class="card flush" aria-label="Code">
        <header>
          <h2>Code for {result.arch}</h2>
          {across && <a href={across}>Diff against {other.arch} →</a>}
        </header>
        <LinkedPanes
          kernel={kernel}
          result={result}
          prediction={(!prediction.stale && prediction.data?.prediction) || undefined}
        />
      </section>
      <LaunchesCard launches={result.launches} files={files} />
      <KernelHistory result={result} link={(id) => kernelLink(result.id, { run: id, arch: result.arch })} />
    </>
  );
}

export function KernelPage({ name }: { name: string }) {
  const kernel = useApi<Kernel>(runRoute(`/kernels/${encodeURIComponent(name)}`));
  return <Await answer={kernel}>{(data) => <KernelView kernel={data} />}</Await>;
}
