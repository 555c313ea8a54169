// What a change does to a kernel's memory accesses and to its hot loop.

import { kernelLink } from "../address";
import type { AccessChange, Change, HotLoop } from "../api/comparison";
import { baseName, counted, countText, placeText, wholePercentText } from "../format";
import { accessText, basisText, excessChangeText } from "../parts/accesses";
import { Some } from "../parts/controls";

type Runs = Record<"base" | "head", number>;

function AccessRow({ access, change, runs }: { access: AccessChange; change: Change; runs: Runs }) {
  const side = access.head ? "head" : "base";
  const [shown, kernel] = [access[side], change[side]];
  if (!shown || !kernel) return null;
  const { file, line } = shown;
  const dearer = (access.effect === "worse" ? access.head : access.base) ?? shown;
  return (
    <tr>
      <th>
        <a class="place" href={kernelLink(kernel.id, { run: runs[side], arch: kernel.arch, file, line })}>
          {baseName(placeText(file, line)) || "no line"}
        </a>
        {side === "base" && <span class="muted"> in the base</span>}
      </th>
      <td>{accessText(access)}</td>
      <td class={`number ${access.matters ? `strong ${access.effect}` : ""}`}>{excessChangeText(access)}</td>
      <td class="number">{wholePercentText(access.share)}</td>
      <td class="muted">{basisText(dearer)}</td>
    </tr>
  );
}

export function AccessChanges({ change, runs }: { change: Change; runs: Runs }) {
  if (change.accesses.length === 0) return null;
  return (
    <div class="scrolls capped ruled">
      <table aria-label="Accesses that changed">
        <thead>
          <tr>
            <th>Line</th>
            <th>Access</th>
            <th class="number">Cost to the ideal</th>
            <th class="number">Of the work</th>
            <th>Rests on</th>
          </tr>
        </thead>
        <tbody>
          {change.accesses.map((access, index) => (
            <AccessRow key={index} access={access} change={change} runs={runs} />
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** The opcodes whose counts differ, the most changed first. */
function mixChanges(base: HotLoop, head: HotLoop): string[] {
  const countIn = ({ mix }: HotLoop, opcode: string) =>
    mix.find(({ category }) => category === opcode)?.instructions ?? 0;
  return [...new Set([...base.mix, ...head.mix].map(({ category }) => category))]
    .map((opcode) => ({ opcode, before: countIn(base, opcode), after: countIn(head, opcode) }))
    .filter(({ before, after }) => before !== after)
    .sort((left, right) => Math.abs(right.after - right.before) - Math.abs(left.after - left.before))
    .map(({ opcode, before, after }) => `${opcode} ${countText(before)} → ${countText(after)}`);
}

export function HotLoopChange({ change: { base, head } }: { change: Change }) {
  if (!base?.hot_loop || !head?.hot_loop) return null;
  const opcodes = mixChanges(base.hot_loop, head.hot_loop);
  if (opcodes.length === 0) return null;
  return (
    <p class="cause">
      Its hot loop, now {counted(head.hot_loop.instructions, "instruction")}, changed: <Some items={opcodes} />
    </p>
  );
}
