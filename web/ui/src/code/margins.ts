// What stands beside the lines of source, PTX and SASS.

import type { Access, Cost, InstructionCost, Prediction } from "../api/prediction";
import type { Instruction, LineCost, Listing, SourceLine } from "../api/types";
import { counted, placeText } from "../format";
import { accessesAt, accessText, costText, excessText, isWasteful } from "../parts/accesses";
import { assembly, cuda } from "./languages";
import type { Margin, Note, PaneContent } from "./pane";

/** A line of a PTX or SASS pane: an instruction, or the heading of a function that the kernel calls. */
export interface Row {
  text: string;
  instruction?: Instruction;
  /** The user's line that it counts for. */
  source?: SourceLine;
  /** Of a memory access in the SASS. */
  cost?: InstructionCost;
}

export function rowsOf(listing: Listing, form: "ptx" | "sass", costs: InstructionCost[] = []): Row[] {
  const instructions = listing[form];
  const keyOf = (of: Instruction | InstructionCost) => `${of.address ?? ""} ${of.function}`;
  const costOf = new Map(costs.map((cost) => [keyOf(cost), cost]));
  return instructions.flatMap((instruction, index) => {
    const row = {
      text: instruction.text,
      instruction,
      cost: costOf.get(keyOf(instruction)),
      source: listing.lines[listing.counts_for[form][index] ?? -1],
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

function costNote(access: Access | undefined, cost: Cost | undefined = access): Note | undefined {
  if (!access || !cost) return undefined;
  return {
    text: excessText(access, cost),
    title: `${accessText(access)}: ${costText(access, cost)}`,
    class: isWasteful(access, cost) ? "cost costly" : "cost",
  };
}

export function sourceContent(
  { file, text }: { file: string; text: string },
  costs: LineCost[],
  mostLive: number,
  prediction?: Prediction,
): PaneContent {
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
  const accesses = prediction?.accesses.filter((access) => access.file === file) ?? [];
  if (accesses.length > 0)
    margins.push({ heading: "Cost", width: 4, at: (line) => costNote(accessesAt(accesses, file, line)[0]?.[1]) });
  return { text, language: cuda, margins, classAt: (line) => (byLine.has(line) ? tint(line) : undefined) };
}

export function assemblyContent(rows: Row[], mostLive: number, prediction?: Prediction): PaneContent {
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
  if (rows.some((row) => row.cost))
    margins.push({
      heading: "Cost",
      width: 4,
      at: at((_, { cost }) => cost && costNote(prediction?.accesses[cost.access], cost)),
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
