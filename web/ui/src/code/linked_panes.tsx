// Source, PTX and SASS side by side. Choosing a line in one lights what belongs to it in the others.

import { useMemo, useState } from "preact/hooks";
import { integerParameter, parameter, setParameters } from "../address";
import { runRoute, useApi } from "../api/client";
import type { Instruction, Kernel, KernelResult, LineCost, Listing, SourceLine } from "../api/types";
import { baseName, counted, placeText } from "../format";
import { Select } from "../parts/controls";
import { Empty, Failure, Prose, Spinner } from "../parts/states";
import { assembly, cuda } from "./languages";
import { type Margin, type Note, Pane, type PaneContent } from "./pane";

type Form = "ptx" | "sass";

/** A line of a PTX or SASS pane: an instruction, or the heading of a function that the kernel calls. */
interface Row {
  text: string;
  instruction?: Instruction;
  /** The innermost of the user's lines that it came from. */
  source?: SourceLine;
}

function rowsOf(instructions: Instruction[], files: string[]): Row[] {
  return instructions.flatMap((instruction, index) => {
    const row = {
      text: instruction.text,
      instruction,
      source: instruction.origin.find(({ file }) => files.includes(file)),
    };
    const entersCallee = index > 0 && instruction.function !== instructions[index - 1]?.function;
    return entersCallee ? [{ text: `// ${instruction.function}` }, row] : [row];
  });
}

const tint = (line: number) => `tint-${line % 6}`;

function liveNote(live: number | null | undefined, most: number): Note | undefined {
  return live
    ? { text: String(live), title: `${counted(live, "register")} live`, class: "live-bar", share: live / most }
    : undefined;
}

function sourceContent(text: string, costs: LineCost[], mostLive: number): PaneContent {
  const byLine = new Map(costs.map((cost) => [cost.line, cost]));
  const margins: Margin[] = [{ heading: "Line", width: 4, at: (line) => ({ text: String(line) }) }];
  const hasSass = costs.some((cost) => cost.sass_instructions !== null);
  if (costs.length > 0)
    margins.push({
      heading: hasSass ? "SASS" : "PTX",
      width: 4,
      at(line) {
        const count = byLine.get(line)?.[hasSass ? "sass_instructions" : "ptx_instructions"];
        return count ? { text: String(count), title: counted(count, "instruction"), class: "strong" } : undefined;
      },
    });
  if (mostLive > 0)
    margins.push({
      heading: "Live",
      width: 4,
      at: (line) => liveNote(byLine.get(line)?.live_registers, mostLive),
    });
  const spillsOf = (cost?: LineCost) => (cost?.spill_stores ?? 0) + (cost?.spill_loads ?? 0);
  if (costs.some(spillsOf))
    margins.push({
      heading: "Spill",
      width: 4,
      at(line) {
        const cost = byLine.get(line);
        const title = `${counted(cost?.spill_stores ?? 0, "spill store")}, ${counted(cost?.spill_loads ?? 0, "spill load")}`;
        return spillsOf(cost) ? { text: String(spillsOf(cost)), title, class: "spill" } : undefined;
      },
    });
  return { text, language: cuda, margins, classAt: (line) => (byLine.has(line) ? tint(line) : undefined) };
}

function assemblyContent(rows: Row[], mostLive: number): PaneContent {
  const at = (note: (instruction: Instruction, row: Row) => Note | undefined) => (line: number) => {
    const row = rows[line - 1];
    return row?.instruction && note(row.instruction, row);
  };
  const some = (holds: (instruction: Instruction) => boolean) =>
    rows.some((row) => row.instruction && holds(row.instruction));
  const margins: Margin[] = [];
  if (some(({ address }) => address !== null))
    margins.push({
      heading: "Addr",
      width: 5,
      at: at(({ address }) => ({ text: address?.toString(16).padStart(4, "0") ?? "" })),
    });
  if (rows.some((row) => row.source))
    margins.push({
      heading: "Line",
      width: 4,
      at: at(
        ({ origin }, { source }) =>
          source && {
            text: String(source.line),
            title: origin.map(({ file, line }) => placeText(file, line)).join("\ninlined at "),
          },
      ),
    });
  if (some(({ live_registers }) => live_registers !== null))
    margins.push({
      heading: "Live",
      width: 4,
      at: at(({ live_registers }) => liveNote(live_registers, mostLive)),
    });
  if (some(({ spill }) => spill !== "none"))
    margins.push({
      heading: "Spill",
      width: 4,
      at: at(({ spill }) =>
        spill === "none"
          ? undefined
          : { text: spill === "store" ? "ST" : "LD", title: `Spill ${spill}`, class: "spill" },
      ),
    });
  margins.push({
    heading: "",
    width: 1,
    at: at(({ loop_depth }) =>
      loop_depth
        ? {
            text: " ",
            title: `In ${counted(loop_depth, "loop")}`,
            class: "loop",
            share: Math.min(loop_depth / 3, 1),
          }
        : undefined,
    ),
  });
  const classAt = (line: number) => {
    const source = rows[line - 1]?.source;
    return source && tint(source.line);
  };
  return { text: rows.map((row) => row.text).join("\n"), language: assembly, margins, classAt };
}

const linesWhere = (rows: Row[], holds: (row: Row) => boolean) =>
  rows.flatMap((row, index) => (holds(row) ? [index + 1] : []));

export function LinkedPanes({ kernel, result }: { kernel: Kernel; result: KernelResult }) {
  const { files } = kernel;
  const route = `/kernels/${result.id}`;
  const code = useApi<Listing>(runRoute(`${route}/code`, { arch: result.arch }));
  const listing = code.stale ? undefined : code.data;
  const home = result.use_file ? { file: result.use_file, line: result.use_line } : result;
  const file = [parameter("file"), home.file, ...files].find((name) => name && files.includes(name)) ?? null;
  const line = parameter("file") === file ? integerParameter("line") : null;
  const source = useApi<{ file: string; text: string }>(file && runRoute(`${route}/source`, { file }));
  const [picked, setPicked] = useState<{ listing?: Listing; form: Form; line: number; at: string } | null>(null);

  const rows = useMemo(
    () => ({ ptx: rowsOf(listing?.ptx ?? [], files), sass: rowsOf(listing?.sass ?? [], files) }),
    [listing],
  );
  const mostLive = listing?.sass.reduce((most, { live_registers }) => Math.max(most, live_registers ?? 0), 0) ?? 0;
  const contents = useMemo(
    () => ({ ptx: assemblyContent(rows.ptx, mostLive), sass: assemblyContent(rows.sass, mostLive) }),
    [rows],
  );
  const text = useMemo(
    () =>
      source.data &&
      sourceContent(
        source.data.text,
        listing?.lines.filter((cost) => cost.file === source.data?.file) ?? [],
        mostLive,
      ),
    [source.data, listing],
  );

  // An instruction that was picked counts until the source line is changed by other means.
  const exact = picked?.listing === listing && picked?.at === location.search ? picked : null;
  const pick = (form: Form, at: number) => {
    const from = rows[form][at - 1]?.source;
    setParameters({ file: from?.file ?? file, line: from?.line });
    setPicked({ listing, form, line: at, at: location.search });
  };
  const litIn = (form: Form): number[] => {
    if (exact?.form === form) return [exact.line];
    const ptxLine = exact && rows[exact.form][exact.line - 1]?.instruction?.ptx_line;
    const same = ptxLine ? linesWhere(rows[form], (row) => row.instruction?.ptx_line === ptxLine) : [];
    if (same.length > 0) return same;
    return linesWhere(
      rows[form],
      (row) => row.instruction?.origin.some((from) => from.file === file && from.line === line) ?? false,
    );
  };
  const spills = linesWhere(rows.sass, (row) => (row.instruction?.spill ?? "none") !== "none");
  const [peak] = linesWhere(rows.sass, (row) => row.instruction?.live_registers === mostLive);
  const nextSpill = spills.find((at) => at > (exact?.form === "sass" ? exact.line : 0)) ?? spills[0];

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
    return (
      <Pane
        label={form.toUpperCase()}
        content={contents[form]}
        lit={lit}
        reveal={lit[0]}
        onLine={(at) => pick(form, at)}
      />
    );
  };
  const used = new Set([
    file,
    home.file,
    ...result.launches.map((launch) => launch.file),
    ...(listing?.lines.map((cost) => cost.file) ?? []),
  ]);

  return (
    <div class="panes">
      <section aria-label="Source pane">
        <header>
          {file ? (
            <Select
              label="Source"
              value={file}
              choices={files.filter((name) => used.has(name)).map((name) => [name, baseName(name)])}
              onChoose={(name) => setParameters({ file: name, line: null })}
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
        ) : !text ? (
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
            onLine={(at) => setParameters({ file, line: at })}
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
            <button title={counted(spills.length, "spill instruction")} onClick={() => pick("sass", nextSpill)}>
              Next spill
            </button>
          )}
        </header>
        {assemblyPane("sass")}
      </section>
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
