// How a predicted memory access reads, in the table, the margins and the lane picture alike.

import type { AccessChange } from "../api/comparison";
import type { Access, AccessForm, Cost } from "../api/prediction";
import { absent, countText, roundedText } from "../format";

/** How many times the ideal it costs. Null if that depends on data. */
export const excessOf = ({ cost, ideal }: Cost) => (cost !== null && ideal ? cost / ideal : null);
/** The server judges an access. Of its instructions, those count that cost more than they have to. */
export const isWasteful = (access: Access, cost: Cost = access) => access.wasteful && (excessOf(cost) ?? 1) > 1;

export const costNoun = ({ space }: Access) => (space === "shared" ? "wavefront" : "sector");
export const accessText = ({ space, kind, width }: AccessForm) => `${space} ${kind} of ${width} B`;

type Basis = Pick<Access, "basis" | "depends_on">;

/** `32×`, or what stands in place of a number. A question mark says that an input was assumed. */
export function excessText(access: Basis & Cost, cost: Cost = access): string {
  const excess = excessOf(cost);
  if (excess === null) return access.basis === "data" ? "data" : absent;
  return `${countText(excess < 10 ? excess : Math.round(excess))}×${access.depends_on.length > 0 ? "?" : ""}`;
}

export const excessChangeText = ({ base, head }: AccessChange) =>
  [base, head].map((side) => (side ? excessText(side) : "no waste")).join(" → ");

export function basisText({ basis, depends_on }: Basis): string {
  if (depends_on.length > 0) return `depends on ${depends_on.join(", ")}`;
  return {
    launch: "the launch",
    assumed: "assumed inputs",
    data: "data in memory",
    hardware: "handled by hardware",
  }[basis];
}

export function costText(access: Access, cost: Cost = access): string {
  if (cost.cost !== null)
    return `${roundedText(cost.cost)} ${costNoun(access)}s in ${roundedText(cost.requests)} requests, where ${roundedText(cost.ideal)} would do`;
  return access.basis === "data"
    ? "Its addresses come from data in memory, so its cost cannot be predicted"
    : "The hardware makes its addresses, so it has no cost for each lane";
}

/** An unknown cost ranks below a high one, and above one that is fine. */
const concernOf = (access: Access) =>
  access.wasteful ? (excessOf(access) ?? 0) : Number(access.basis === "data");

/** The accesses of one line with their indexes, the costliest first. */
export const accessesAt = (accesses: Access[], file: string | null, line: number | null) =>
  [...accesses.entries()]
    .filter(([, access]) => line !== null && access.file === file && access.line === line)
    .sort(([, left], [, right]) => concernOf(right) - concernOf(left));
