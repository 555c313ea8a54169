import type { CustomSeriesRenderItem } from "echarts";
import { useMemo } from "preact/hooks";
import { adjustParameters, endGesture, parameter } from "../address";
import type { Range, TimedStep, TimedUnit } from "../api/types";
import { baseName, bytesText, cutText, durationText } from "../format";
import { color, phaseSeries, seriesColor } from "../theme";
import { Chart, tooltip } from "./chart";

interface Bar extends TimedStep {
  unit: string;
  lane: number;
}

const lanesInView = 28;

/** Puts each step on the first lane that is free when it starts, and gives the number of lanes. */
function pack(bars: Bar[], firstLane: number): number {
  const ends: number[] = [];
  for (const bar of bars.toSorted((left, right) => left.start_ms - right.start_ms)) {
    const free = ends.findIndex((end) => end <= bar.start_ms);
    const lane = free < 0 ? ends.length : free;
    ends[lane] = bar.start_ms + bar.wall_ms;
    bar.lane = firstLane + lane;
  }
  return ends.length;
}

function layOut(units: TimedUnit[], byUnit: boolean): { bars: Bar[]; lanes: string[] } {
  const startOf = (bars: Bar[]) => Math.min(...bars.map((bar) => bar.start_ms));
  const groups = units.map(({ unit, steps }) => steps.map((step) => ({ ...step, unit, lane: 0 })));
  const bars = groups.flat();
  if (!byUnit) return { bars, lanes: Array.from({ length: pack(bars, 0) }, (_, lane) => `Job ${lane + 1}`) };
  const lanes: string[] = [];
  for (const group of groups.sort((left, right) => startOf(left) - startOf(right)))
    lanes.push(
      ...Array.from({ length: pack(group, lanes.length) }, (_, lane) =>
        lane === 0 ? cutText(baseName(group[0]?.unit ?? ""), 33) : "",
      ),
    );
  return { bars, lanes };
}

/** The part in view, in percent. */
function zoomOfAddress(): Range {
  const [start = 0, end = 0] = (parameter("zoom") ?? "").split("-").map(Number);
  return start >= 0 && start < end && end <= 100 ? [start, end] : [0, 100];
}

const setRange = (range: Range) =>
  adjustParameters("zoom", {
    zoom: range[1] - range[0] < 100 ? range.map((edge) => edge.toFixed(3)).join("-") : null,
  });

export function Timeline({
  units,
  byUnit,
  selected,
  onPick,
}: {
  units: TimedUnit[];
  byUnit: boolean;
  selected?: string;
  onPick: (unit: string) => void;
}) {
  const { bars, lanes } = useMemo(() => layOut(units, byUnit), [units, byUnit]);
  const range = zoomOfAddress();
  const end = bars.reduce((latest, bar) => Math.max(latest, bar.start_ms + bar.wall_ms), 0);
  const critical = bars.find((bar) => bar.critical);
  const phases = [...new Set(bars.map((bar) => bar.phase))];

  const show = (middle: number, width: number) => {
    const half = Math.min(Math.max(width, 0.01), 100) / 2;
    const centre = Math.min(Math.max(middle, half), 100 - half);
    setRange([centre - half, centre + half]);
  };
  const [middle, width] = [(range[0] + range[1]) / 2, range[1] - range[0]];
  const showCriticalPath = () => {
    const edges = bars
      .filter((bar) => bar.critical)
      .flatMap((bar) => [bar.start_ms, bar.start_ms + bar.wall_ms])
      .map((ms) => (ms / end) * 100);
    if (edges.length > 0)
      show((Math.min(...edges) + Math.max(...edges)) / 2, (Math.max(...edges) - Math.min(...edges)) * 1.05);
  };
  const moves: [label: string, sign: string, key: string, act: () => void][] = [
    ["Earlier", "←", "a", () => show(middle - width / 4, width)],
    ["Later", "→", "d", () => show(middle + width / 4, width)],
    ["Zoom in", "+", "w", () => show(middle, width / 2)],
    ["Zoom out", "−", "s", () => show(middle, width * 2)],
    ["Critical path", "Critical path", "c", showCriticalPath],
    ["Whole build", "Whole build", "0", () => show(50, 100)],
  ];

  const options = () => {
    const fills = new Map(phases.map((phase) => [phase, seriesColor(phaseSeries(phase))]));
    const [outline, gap, ink, font] = [color("text"), color("surface"), color("on-series"), color("sans")];
    const renderItem: CustomSeriesRenderItem = (item, api) => {
      const bar = bars[item.dataIndex];
      if (!bar) return null;
      const area = item.coordSys as unknown as { x: number; width: number };
      const [from = 0, y = 0] = api.coord([bar.start_ms, bar.lane]);
      const [to = 0] = api.coord([bar.start_ms + bar.wall_ms, bar.lane]);
      const x = Math.max(from, area.x);
      const shape = { x, y: y - 10, width: Math.max(Math.min(to, area.x + area.width) - x, 1), height: 20, r: 2 };
      if (to < area.x || from > area.x + area.width) return null;
      const text = shape.width > 64 ? `${bar.phase} ${bar.arch ?? ""} ${byUnit ? "" : baseName(bar.unit)}` : "";
      return {
        type: "rect",
        shape,
        z2: bar.critical ? 2 : 0,
        style: {
          fill: fills.get(bar.phase),
          stroke: bar.critical ? outline : gap,
          lineWidth: bar.critical ? 2.5 : 0.5,
          opacity: selected && bar.unit !== selected ? 0.45 : 1,
        },
        textConfig: { position: "insideLeft", distance: 4 },
        textContent: {
          type: "text",
          z2: 3,
          style: {
            text,
            fill: ink,
            font: `11px ${font}`,
            width: shape.width - 8,
            overflow: "truncate",
            ellipsis: "…",
          },
        },
      };
    };
    const scrolls = lanes.length > lanesInView;
    return {
      grid: { left: byUnit ? 220 : 52, right: 26, top: 24, bottom: 34 },
      tooltip: tooltip((index) => {
        const bar = bars[index];
        return bar
          ? [
              `${bar.phase} ${bar.arch ?? ""}`,
              bar.unit,
              `${durationText(bar.wall_ms)}, from ${durationText(bar.start_ms)}`,
              `Processor ${durationText(bar.cpu_ms)}, peak memory ${bytesText(bar.peak_rss_bytes)}`,
              bar.critical && "On the critical path",
            ]
          : [];
      }),
      xAxis: {
        type: "value" as const,
        position: "top" as const,
        min: 0,
        max: end,
        axisLabel: { formatter: durationText, showMaxLabel: false },
      },
      yAxis: {
        type: "category" as const,
        inverse: true,
        data: lanes,
        axisLabel: { interval: 0, width: 210, overflow: "truncate" as const },
      },
      dataZoom: [
        { type: "inside" as const, filterMode: "none" as const, zoomOnMouseWheel: "ctrl" as const },
        {
          type: "slider" as const,
          filterMode: "none" as const,
          height: 14,
          bottom: 8,
          showDataShadow: false,
          showDetail: false,
          brushSelect: false,
          borderColor: color("line"),
        },
        {
          type: "slider" as const,
          yAxisIndex: 0,
          show: scrolls,
          width: 12,
          right: 4,
          startValue: 0,
          endValue: lanesInView - 1,
          zoomLock: true,
          showDataShadow: false,
          showDetail: false,
          brushSelect: false,
        },
      ],
      series: [
        {
          type: "custom" as const,
          renderItem,
          encode: { x: [0, 1], y: 2 },
          progressive: 0,
          data: bars.map((bar) => [bar.start_ms, bar.start_ms + bar.wall_ms, bar.lane]),
        },
      ],
    };
  };

  return (
    <div
      class="timeline"
      tabIndex={0}
      role="group"
      aria-label="Timeline; W and S zoom, A and D pan"
      onBlur={endGesture}
      onKeyDown={(event) => event.ctrlKey || event.metaKey || moves.find((move) => move[2] === event.key)?.[3]()}
    >
      <div class="row spread">
        <ul class="legend">
          {phases.map((phase) => (
            <li key={phase}>
              <i style={{ background: `var(--series-${phaseSeries(phase)})` }} />
              {phase}
            </li>
          ))}
          {critical && (
            <li>
              <i class="critical" />
              critical path, in {baseName(critical.unit)}
            </li>
          )}
        </ul>
        <div class="row tight">
          {moves.map(([label, sign, key, act]) => (
            <button
              key={key}
              disabled={act === showCriticalPath && !critical}
              aria-label={label}
              title={`${label} (${key.toUpperCase()})`}
              onClick={act}
            >
              {sign}
            </button>
          ))}
        </div>
      </div>
      <Chart
        key={byUnit}
        label={`${bars.length} steps on ${lanes.length} lanes over ${durationText(end)}${critical ? `. The critical path is in ${baseName(critical.unit)}` : ""}`}
        height={Math.min(lanes.length, lanesInView) * 26 + 60}
        options={options}
        inputs={[bars, selected]}
        zoom={{ range, onChange: setRange }}
        onPick={(index) => onPick(bars[index]?.unit ?? "")}
      />
    </div>
  );
}
