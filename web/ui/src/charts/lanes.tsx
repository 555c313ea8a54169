// One request of a warp: its 32 lanes, drawn over the banks or the sectors that they touch.

import type { ComponentChildren } from "preact";
import type { Access } from "../api/prediction";
import { bytesText, counted, countText } from "../format";

const [lanes, banks, bankBytes, sectorBytes] = [32, 32, 4, 32];
const [left, cell, laneTop, targetTop, targetHeight] = [58, 16, 1, 46, 96];
const width = lanes * cell;

/** Where a lane's wire ends, and whether the lane is one that costs extra. */
type Targets = Map<number, { x: number; extra: boolean }>;

const activeLanes = (access: Access) =>
  access.lanes.flatMap((offset, lane) => (offset === null ? [] : [{ lane, offset }]));
const tone = (extra: boolean) => (extra ? "extra" : "needed");

function Drawing({ label, targets, children }: { label: string; targets: Targets; children: ComponentChildren }) {
  const [from, bend] = [laneTop + cell, (laneTop + cell + targetTop) / 2];
  return (
    <figure class="lanes">
      <svg viewBox={`0 0 ${left + width + 1} ${targetTop + targetHeight + 14}`} role="img" aria-label={label}>
        <text class="side" x={left - 6} y={laneTop + 11}>
          lane
        </text>
        {Array.from({ length: lanes }, (_, lane) => {
          const [target, x] = [targets.get(lane), left + (lane + 0.5) * cell];
          return (
            <g key={lane} class={`lane ${target ? tone(target.extra) : "idle"}`}>
              {target && <path d={`M${x},${from} C${x},${bend} ${target.x},${bend} ${target.x},${targetTop}`} />}
              <rect x={x - cell / 2 + 1} y={laneTop} width={cell - 2} height={cell} rx={2} />
              <text x={x} y={laneTop + 11}>
                {lane}
              </text>
            </g>
          );
        })}
        {children}
      </svg>
      <figcaption>{label}</figcaption>
    </figure>
  );
}

/** What one wavefront takes from one bank, or from several for a wide access. */
interface Word {
  bank: number;
  wavefront: number;
  /** Another word of its group has this bank in an earlier wavefront. */
  extra: boolean;
  offset: number;
  lanes: number[];
}

/** A bank gives one word in a wavefront. Lanes of a group that want the same word share it, unless it is atomic. */
function wordsOf(access: Access): Word[] {
  const words: Word[] = [];
  for (let first = 0; first < lanes; first += access.group_lanes) {
    const group: Word[] = [];
    const start = Math.max(-1, ...words.map((word) => word.wavefront)) + 1;
    for (const { lane, offset } of activeLanes(access).filter(
      ({ lane }) => lane >= first && lane < first + access.group_lanes,
    )) {
      const index = Math.floor(offset / bankBytes);
      const bank = ((index % banks) + banks) % banks;
      const rivals = group.filter((word) => word.bank === bank);
      const same = rivals.find((word) => word.offset === index * bankBytes);
      if (same && access.kind !== "atomic") same.lanes.push(lane);
      else
        group.push({
          bank,
          wavefront: start + rivals.length,
          extra: rivals.length > 0,
          offset: index * bankBytes,
          lanes: [lane],
        });
    }
    words.push(...group);
  }
  return words;
}

function Banks({ access }: { access: Access }) {
  const words = wordsOf(access);
  const wavefronts = Math.max(...words.map((word) => word.wavefront)) + 1;
  const row = Math.min(cell, targetHeight / wavefronts);
  const bottom = targetTop + wavefronts * row;
  const span = Math.max(access.width / bankBytes, 1) * cell;
  const targets: Targets = new Map(
    words.flatMap(({ bank, extra, lanes: own }) =>
      own.map((lane) => [lane, { x: left + bank * cell + span / 2, extra }]),
    ),
  );
  const clash = words.findLast((word) => word.extra);
  const label =
    `This request takes ${counted(wavefronts, "wavefront")}` +
    (access.group_lanes < lanes ? `, in groups of ${access.group_lanes} lanes` : "") +
    (clash
      ? access.kind === "atomic"
        ? `. Several lanes update one bank, such as bank ${clash.bank}, which serves one lane at a time.`
        : `. Lanes want different words of one bank, such as bank ${clash.bank}, which gives one word at a time.`
      : ", with no bank conflict.");
  return (
    <Drawing label={label} targets={targets}>
      <text class="side" x={left - 6} y={targetTop + 11}>
        wavefront
      </text>
      {wavefronts > 1 && (
        <text class="side" x={left - 6} y={Math.max(bottom - 2, targetTop + 22)}>
          1 to {wavefronts}
        </text>
      )}
      <text class="side" x={left - 6} y={bottom + 11}>
        bank
      </text>
      {Array.from({ length: banks }, (_, bank) => (
        <g key={bank} class="slot">
          <rect x={left + bank * cell + 1} y={targetTop} width={cell - 2} height={bottom - targetTop} />
          <text x={left + (bank + 0.5) * cell} y={bottom + 11}>
            {bank}
          </text>
        </g>
      ))}
      {words.map(({ bank, wavefront, extra, offset, lanes: own }, index) => (
        <g key={index} class={tone(extra)}>
          <title>{`Byte ${countText(offset)} in bank ${bank}, for lane ${own.join(", ")}`}</title>
          <rect x={left + bank * cell + 1} y={targetTop + wavefront * row} width={span - 2} height={row * 0.85} />
          {row >= 11 && (
            <text x={left + bank * cell + span / 2} y={targetTop + (wavefront + 0.42) * row + 3}>
              {own.length > 1 ? `×${own.length}` : own[0]}
            </text>
          )}
        </g>
      ))}
    </Drawing>
  );
}

function Sectors({ access }: { access: Access }) {
  const bytesOf = (offset: number) => Array.from({ length: access.width }, (_, byte) => offset + byte);
  const sectorOf = (byte: number) => Math.floor(byte / sectorBytes);
  const active = activeLanes(access);
  const used = new Set(active.flatMap(({ offset }) => bytesOf(offset)));
  const sectors = [...new Set([...used].map(sectorOf))].sort((low, high) => low - high);
  const needed = Math.ceil(used.size / sectorBytes);

  // Sectors that are no neighbours in memory stand apart, by a third of their width.
  const places = new Map<number, number>();
  let end = 0;
  for (const sector of sectors) {
    if (places.size > 0 && !places.has(sector - 1)) end += 1 / 3;
    places.set(sector, end++);
  }
  const size = Math.min(width / end, width / 4);
  const start = left + (width - size * end) / 2;
  const xOf = (byte: number) =>
    start + ((places.get(sectorOf(byte)) ?? 0) + byte / sectorBytes - sectorOf(byte)) * size;
  const extra = sectors.length > needed;
  const targets: Targets = new Map(
    active.map(({ lane, offset }) => [lane, { x: xOf(offset) + (access.width / sectorBytes / 2) * size, extra }]),
  );
  const label = `This request touches ${counted(sectors.length, "sector")} of 32 B and uses ${bytesText(used.size)} of them${extra ? `, which would fit into ${needed}` : ""}.`;
  const [height, labelled] = [40, Math.ceil(52 / size)];
  return (
    <Drawing label={label} targets={targets}>
      <text class="side" x={left - 6} y={targetTop + 23}>
        sector
      </text>
      <text class="side" x={left - 6} y={targetTop + height + 11}>
        at byte
      </text>
      {sectors.map((sector, index) => (
        <g key={sector} class="slot sector">
          <rect x={xOf(sector * sectorBytes)} y={targetTop} width={size} height={height} />
          {index % labelled === 0 && index + labelled <= Math.max(sectors.length, labelled) && (
            <text x={xOf(sector * sectorBytes)} y={targetTop + height + 11}>
              {countText((sector - (sectors[0] ?? 0)) * sectorBytes)}
            </text>
          )}
        </g>
      ))}
      {active.map(({ lane, offset }) => (
        <g key={lane} class={tone(extra)}>
          <title>{`Byte ${countText(offset)}, for lane ${lane}`}</title>
          <rect
            x={xOf(offset)}
            y={targetTop + 2}
            width={(access.width / sectorBytes) * size * 0.9}
            height={height - 4}
          />
        </g>
      ))}
    </Drawing>
  );
}

export function LanePicture({ access }: { access: Access }) {
  if (activeLanes(access).length === 0) return null;
  return access.space === "shared" ? <Banks access={access} /> : <Sectors access={access} />;
}
