// A unit's steps as a graph: each stands to the right of those whose outputs it reads.

import type { Step } from "../api/types";
import { bytesText, durationText } from "../format";
import { phaseSeries } from "../theme";

const [boxWidth, boxHeight, columnWidth, rowHeight] = [164, 62, 204, 76];

interface Node {
  step: Step;
  /** The steps whose outputs it reads, without those that another of them already follows. */
  inputs: Node[];
  ancestors: Set<Node>;
  column: number;
  row: number;
  /** When it could end at the earliest, and the step that it would wait for. */
  endMs: number;
  waitsFor?: Node;
}

function layOut(steps: Step[]): Node[] {
  // compute_90 and sm_90 share a row, and the steps that all targets share come first.
  const trackOf = (step: Step) => step.arch?.replace(/^\D+/, "") ?? "";
  const tracks = [...new Set(steps.map(trackOf))].sort((left, right) =>
    left.localeCompare(right, "en", { numeric: true }),
  );
  const nodes: Node[] = [];
  for (const step of steps) {
    const before = step.after.flatMap((index) => nodes[index] ?? []);
    const column = Math.max(-1, ...before.map((node) => node.column)) + 1;
    let row = tracks.indexOf(trackOf(step));
    while (nodes.some((node) => node.column === column && node.row === row)) row += 1;
    const waitsFor = before.toSorted((left, right) => right.endMs - left.endMs)[0];
    const indirect = new Set(before.flatMap((node) => [...node.ancestors]));
    const inputs = before.filter((node) => !indirect.has(node));
    nodes.push({
      step,
      inputs,
      ancestors: new Set([...before, ...indirect]),
      column,
      row,
      waitsFor,
      endMs: (waitsFor?.endMs ?? 0) + (step.sample?.wall_ms ?? 0),
    });
  }
  return nodes;
}

/** Where a step is in its way, it runs in the gap between two rows. */
function edgePath(from: Node, to: Node, nodes: Node[]): string {
  const [x1, y1] = [from.column * columnWidth + boxWidth, from.row * rowHeight + boxHeight / 2];
  const [x2, y2] = [to.column * columnWidth - 4, to.row * rowHeight + boxHeight / 2];
  const gap = columnWidth - boxWidth - 4;
  const bend = (x: number, y: number, toY: number) =>
    `C${x + gap / 2},${y} ${x + gap / 2},${toY} ${x + gap},${toY}`;
  if (to.column === from.column + 1) return `M${x1},${y1} ${bend(x1, y1, y2)}`;
  const blocked = nodes.some(({ row, column }) => row === from.row && column > from.column && column < to.column);
  const passage = blocked ? y1 + rowHeight / 2 : y1;
  return `M${x1},${y1} ${bend(x1, y1, passage)} H${x2 - gap} ${bend(x2 - gap, passage, y2)}`;
}

export function Trajectory({
  steps,
  selected,
  onPick,
}: {
  steps: Step[];
  selected: number | null;
  onPick: (step: number) => void;
}) {
  const nodes = layOut(steps);
  const longest = new Set<Node>();
  for (let node = nodes.toSorted((left, right) => right.endMs - left.endMs)[0]; node?.endMs; node = node.waitsFor)
    longest.add(node);
  const width = Math.max(...nodes.map((node) => node.column)) * columnWidth + boxWidth;
  const height = (Math.max(...nodes.map((node) => node.row)) + 1) * rowHeight;
  return (
    <div class="scrolls">
      <div class="trajectory" style={{ width: `${width}px`, height: `${height}px` }}>
        <svg width={width} height={height} aria-hidden="true">
          <marker
            id="arrow"
            viewBox="0 0 8 8"
            refX="4"
            refY="4"
            markerWidth="8"
            markerHeight="8"
            markerUnits="userSpaceOnUse"
          >
            <path d="M0,0 8,4 0,8Z" />
          </marker>
          {nodes.flatMap((to) =>
            to.inputs.map((from) => (
              <path
                class={longest.has(to) && to.waitsFor === from ? "edge longest" : "edge"}
                d={edgePath(from, to, nodes)}
                marker-end="url(#arrow)"
              />
            )),
          )}
        </svg>
        {nodes.map((node, index) => {
          const { phase, arch, status, sample, output_bytes } = node.step;
          const place = {
            left: `${node.column * columnWidth}px`,
            top: `${node.row * rowHeight}px`,
            width: `${boxWidth}px`,
            height: `${boxHeight}px`,
          };
          return (
            <button
              key={index}
              class={longest.has(node) ? "longest" : ""}
              aria-pressed={index === selected}
              onClick={() => onPick(index)}
              style={{ ...place, "--phase": `var(--series-${phaseSeries(phase)})` }}
            >
              <span>
                <b>{phase}</b> <span class="muted">{arch}</span>
              </span>
              {status === "ok" ? (
                <span>
                  {sample ? `${durationText(sample.wall_ms)} · ${bytesText(sample.peak_rss_bytes)}` : "not timed"}
                </span>
              ) : (
                <span class={status === "skipped" ? "muted" : "error"}>✕ {status}</span>
              )}
              <span class="muted">{output_bytes !== null && `writes ${bytesText(output_bytes)}`}</span>
            </button>
          );
        })}
      </div>
    </div>
  );
}
