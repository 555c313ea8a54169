// Unfolds one line of the user's source into the lines of the libraries that were inlined there.

import { changedLink, lineParameters, parameter, setParameters } from "../address";
import type { Prediction } from "../api/prediction";
import type { SourceLine } from "../api/types";
import { baseName, counted, placeText } from "../format";
import { excessOf, excessText, isWasteful } from "../parts/accesses";
import type { Row } from "./margins";

interface Part {
  origin: SourceLine;
  /** Of the SASS, each with its number in the pane. */
  rows: (Row & { at: number })[];
}

const spillsOf = ({ rows }: Part) => rows.filter((row) => row.instruction?.spill !== "none");

/** Those that spill come first, and then the largest. */
function partsOf(sass: Row[], { file, line }: SourceLine): Part[] {
  const parts = new Map<string, Part>();
  for (const [index, row] of sass.entries()) {
    const origin = row.instruction?.origin[0];
    if (!origin || origin.file === file || row.source?.file !== file || row.source.line !== line) continue;
    const key = placeText(origin.file, origin.line);
    const part = parts.get(key) ?? { origin, rows: [] };
    parts.set(key, part);
    part.rows.push({ ...row, at: index + 1 });
  }
  return [...parts.values()].sort(
    (left, right) => spillsOf(right).length - spillsOf(left).length || right.rows.length - left.rows.length,
  );
}

function PartRow({
  part,
  line,
  lit,
  prediction,
}: {
  part: Part;
  line: SourceLine;
  lit?: number;
  prediction?: Prediction;
}) {
  const { origin, rows } = part;
  const spills = spillsOf(part);
  const excess = ({ cost }: Row) => (cost && excessOf(cost)) ?? 0;
  const [dearest] = rows.filter(({ cost }) => cost).sort((left, right) => excess(right) - excess(left));
  const access = dearest?.cost && prediction?.accesses[dearest.cost.access];
  const target = spills[0] ?? dearest ?? rows[0];
  const live = rows.reduce((most, row) => Math.max(most, row.instruction?.live_registers ?? 0), 0);
  return (
    <tr aria-current={rows.some(({ at }) => at === lit)}>
      <th title={placeText(origin.file, origin.line)}>
        <a
          class="place"
          href={changedLink({
            ...lineParameters(line.file, line.line),
            sass: target?.at,
            access: target?.cost?.access,
          })}
        >
          {baseName(placeText(origin.file, origin.line))}
        </a>
      </th>
      <td class="number">{rows.length}</td>
      <td class="number">{live || ""}</td>
      <td class="number warning strong">{spills.length || ""}</td>
      <td class={`number ${access && isWasteful(access, dearest.cost) ? "warning strong" : ""}`}>
        {access && excessText(access, dearest.cost)}
      </td>
    </tr>
  );
}

/** `lit` is the chosen row of the SASS. */
export function InlinedLines({
  sass,
  line,
  lit,
  prediction,
}: {
  sass: Row[];
  line: SourceLine;
  lit?: number;
  prediction?: Prediction;
}) {
  const parts = partsOf(sass, line);
  if (parts.length === 0) return null;
  const open = parameter("unfold") === "true";
  return (
    <div class="inlined" role="group" aria-label="Inlined lines">
      <button class="link" aria-expanded={open} onClick={() => setParameters({ unfold: open ? null : true })}>
        {open ? "▾" : "▸"} Line {line.line} has code from {counted(parts.length, "line")} of libraries
      </button>
      {open && (
        <div class="scrolls">
          <table>
            <thead>
              <tr>
                <th>Line</th>
                {["SASS", "Live", "Spill", "Cost"].map((heading) => (
                  <th key={heading} class="number">
                    {heading}
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {parts.map((part, index) => (
                <PartRow key={index} part={part} line={line} lit={lit} prediction={prediction} />
              ))}
            </tbody>
          </table>
        </div>
      )}
    </div>
  );
}
