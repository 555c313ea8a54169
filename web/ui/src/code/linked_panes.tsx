// Source, PTX and SASS side by side. Choosing a line in one lights what belongs to it in the others.

import { useMemo } from "preact/hooks";
import {
  adjustParameters,
  integerParameter,
  lineParameters,
  type Parameters,
  parameter,
  setParameters,
} from "../address";
import { runRoute, useApi } from "../api/client";
import type { Prediction } from "../api/prediction";
import type { Kernel, KernelResult, Listing, SourceLine } from "../api/types";
import { baseName, counted, siteOf } from "../format";
import { accessesAt } from "../parts/accesses";
import { Select } from "../parts/controls";
import { Empty, Failure, Prose, Spinner } from "../parts/states";
import { AccessPanel } from "./access_panel";
import { InlinedLines } from "./inlined_lines";
import { assemblyContent, type Row, rowsOf, sourceContent } from "./margins";
import { Pane, type Pointing } from "./pane";

const forms = ["ptx", "sass"] as const;
type Form = (typeof forms)[number];

const linesWhere = (rows: Row[], holds: (row: Row) => boolean) =>
  rows.flatMap((row, index) => (holds(row) ? [index + 1] : []));

const comparePlaces = (left?: SourceLine, right?: SourceLine) =>
  (left?.file ?? "").localeCompare(right?.file ?? "") || (left?.line ?? 0) - (right?.line ?? 0);

/** For each source line that spills, in their order, the row of its first spill instruction. */
function spillStops(rows: Row[]): { at: number; source?: SourceLine }[] {
  return linesWhere(rows, (row) => (row.instruction?.spill ?? "none") !== "none")
    .map((at) => ({ at, source: rows[at - 1]?.source }))
    .sort((left, right) => comparePlaces(left.source, right.source))
    .filter((stop, index, all) => index === 0 || comparePlaces(stop.source, all[index - 1]?.source) !== 0);
}

/** Moving the cursor by keys is one entry of the history, however far it goes. */
const choose = (parameters: Parameters, by?: Pointing) =>
  by === "keys" ? adjustParameters("cursor", parameters) : setParameters(parameters);

export function LinkedPanes({
  kernel,
  result,
  prediction,
}: {
  kernel: Kernel;
  result: KernelResult;
  prediction?: Prediction;
}) {
  const { files } = kernel;
  const route = `/kernels/${result.id}`;
  const code = useApi<Listing>(runRoute(`${route}/code`, { arch: result.arch }));
  const listing = code.stale ? undefined : code.data;
  const home = siteOf(result);
  const file = [parameter("file"), home.file, ...files].find((name) => name && files.includes(name)) ?? null;
  const line = (parameter("file") ?? file) === file ? integerParameter("line") : null;
  const source = useApi<{ file: string; text: string }>(file && runRoute(`${route}/source`, { file }));

  const rows = useMemo(
    () => ({
      ptx: listing ? rowsOf(listing, "ptx") : [],
      sass: listing ? rowsOf(listing, "sass", prediction?.instructions) : [],
    }),
    [listing, prediction],
  );
  const mostLive = listing?.sass.reduce((most, { live_registers }) => Math.max(most, live_registers ?? 0), 0) ?? 0;
  const contents = useMemo(
    () => ({ ptx: assemblyContent(rows.ptx, mostLive), sass: assemblyContent(rows.sass, mostLive, prediction) }),
    [rows],
  );
  const text = useMemo(
    () =>
      source.data &&
      sourceContent(
        source.data,
        listing?.lines.filter((cost) => cost.file === source.data?.file) ?? [],
        mostLive,
        prediction,
      ),
    [source.data, listing, prediction],
  );

  const chosen = file && line ? { file, line } : undefined;
  // Nearly all of a library's kernel counts for one line, so that can be unfolded before any is chosen.
  const folded = chosen ?? (file && file === result.use_file && home.line ? { file, line: home.line } : undefined);
  // A pasted link may be of a run with other code, in which that row comes from another line.
  const exact = forms
    .map((form) => ({ form, line: integerParameter(form) ?? 0 }))
    .find(({ form, line: at }) => rows[form][at - 1] && comparePlaces(rows[form][at - 1]?.source, chosen) === 0);
  // A chosen line of the source shows its costliest access, unless the address names another or `none`.
  const ofLine =
    exact || parameter("access") ? undefined : accessesAt(prediction?.accesses ?? [], file, line)[0]?.[0];
  const access = integerParameter("access") ?? ofLine;
  const pick = (form: Form, at: number, by?: Pointing) => {
    const { source: from, cost } = rows[form][at - 1] ?? {};
    // The picture neither opens nor closes under a moving cursor, since that changes the pane's height.
    const shown =
      by === "keys" && access === undefined ? undefined : (cost?.access ?? (by === "keys" ? access : undefined));
    choose({ ...lineParameters(from?.file ?? file, from?.line ?? null), [form]: at, access: shown }, by);
  };
  const litIn = (form: Form): number[] => {
    if (exact?.form === form) return [exact.line];
    const ptxLine = exact && rows[exact.form][exact.line - 1]?.instruction?.ptx_line;
    const same = ptxLine ? linesWhere(rows[form], (row) => row.instruction?.ptx_line === ptxLine) : [];
    if (same.length > 0) return same;
    return linesWhere(rows[form], (row) =>
      [row.source, ...(row.instruction?.origin ?? [])].some((from) => from?.file === file && from.line === line),
    );
  };
  const [peak] = linesWhere(rows.sass, (row) => row.instruction?.live_registers === mostLive);
  const stops = useMemo(() => spillStops(rows.sass), [rows]);
  const atSpill = exact?.form === "sass" && rows.sass[exact.line - 1]?.instruction?.spill !== "none";
  const nextSpill = stops.find(({ source: from }) => comparePlaces(from, chosen) >= (atSpill ? 1 : 0)) ?? stops[0];
  const pickLine = (at: number, by: Pointing) => {
    const spill = stops.find(({ source: from }) => from?.file === file && from.line === at);
    if (spill && typeof by === "object" && by.margin === "Spill") pick("sass", spill.at);
    else choose(lineParameters(file, at), by);
  };

  const assemblyPane = (form: Form) => {
    if (code.error) return <Failure message={code.error} />;
    if (!listing) return <Spinner label="Disassembling" />;
    if (rows[form].length === 0)
      return (
        <Empty>
          <Prose
            text={
              form === "ptx" && rows.sass.length > 0
                ? "No PTX is stored for this target."
                : (listing.sass_note ?? "This target has no such code.")
            }
          />
        </Empty>
      );
    const lit = litIn(form);
    // The instruction that the picture is of matters more than the arithmetic before it.
    const drawn = rows.sass.find(({ cost }) => cost && cost.access === access)?.instruction;
    const isDrawn = ({ instruction }: Partial<Row> = {}) =>
      form === "sass" ? instruction === drawn : instruction?.ptx_line === drawn?.ptx_line;
    return (
      <Pane
        label={form.toUpperCase()}
        content={contents[form]}
        lit={lit}
        reveal={(drawn && lit.find((at) => isDrawn(rows[form][at - 1]))) ?? lit[0]}
        onLine={(at, by) => pick(form, at, by)}
      />
    );
  };
  const used = new Set([
    file,
    home.file,
    result.file,
    ...result.launches.map((launch) => launch.file),
    ...(listing?.lines.map((cost) => cost.file) ?? []),
  ]);

  return (
    <div class="panes linked">
      <section aria-label="Source pane">
        <header>
          {file ? (
            <Select
              label="Source"
              value={file}
              choices={files.filter((name) => used.has(name)).map((name) => [name, baseName(name)])}
              onChoose={(name) => setParameters(lineParameters(name, null))}
            />
          ) : (
            <h3>Source</h3>
          )}
          {file && <span class="muted">as compiled</span>}
        </header>
        {!file ? (
          <Empty>
            No source is stored for this kernel. Run <code>culens analyze</code> on its file to see it here.
          </Empty>
        ) : source.error ? (
          <Failure message={source.error} />
        ) : !text || source.stale ? (
          <Spinner />
        ) : (
          <Pane
            label="Source"
            content={text}
            lit={line ? [line] : []}
            reveal={
              line ??
              (file === home.file ? home.line : listing?.lines.find((cost) => cost.file === file)?.line) ??
              undefined
            }
            takesFocus
            onLine={pickLine}
          />
        )}
        {folded && (
          <InlinedLines
            sass={rows.sass}
            line={folded}
            lit={exact?.form === "sass" ? exact.line : undefined}
            prediction={prediction}
          />
        )}
      </section>
      <section aria-label="PTX pane">
        <header>
          <h3>PTX</h3>
          <span class="muted">{listing && counted(listing.ptx.length, "instruction")}</span>
        </header>
        {assemblyPane("ptx")}
      </section>
      <section aria-label="SASS pane">
        <header>
          <h3>SASS</h3>
          <span class="muted">{listing && counted(listing.sass.length, "instruction")}</span>
          {peak && (
            <button title={`${mostLive} registers are live there`} onClick={() => pick("sass", peak)}>
              Peak live
            </button>
          )}
          {nextSpill && (
            <button
              title={`It spills on ${counted(stops.length, "line")}`}
              onClick={() => pick("sass", nextSpill.at)}
            >
              Next spill
            </button>
          )}
        </header>
        {assemblyPane("sass")}
      </section>
      {prediction && access !== undefined && <AccessPanel prediction={prediction} index={access} />}
      {listing && listing.mix.length > 0 && (
        <ul class="legend mix" aria-label="Instruction mix">
          {listing.mix.map(({ category, instructions }) => (
            <li key={category}>
              {category} <b>{instructions}</b>
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}
