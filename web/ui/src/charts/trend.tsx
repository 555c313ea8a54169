import type { LineSeriesOption } from "echarts";
import type { Figure, Run, Unit } from "../api/types";
import { commitText, counted, runText, runTime, timeText, unitText } from "../format";
import { seriesColor } from "../theme";
import { Chart, tooltip } from "./chart";

export interface Line {
  name: string;
  /** One for each run. Null was not measured, and breaks the line; undefined belongs to another line. */
  values: (Figure | undefined)[];
}

interface Props {
  title: string;
  unit: Unit;
  /** If a value does not read as its unit has it. */
  text?: (value: Figure) => string;
  /** Oldest first. */
  runs: Run[];
  lines: Line[];
  height: number;
  onPick: (run: Run) => void;
}

// Lines differ in shape as well as in colour.
const symbols = ["circle", "diamond", "triangle", "rect"];
const dashes = ["solid", "dashed", "dotted"] as const;

/** A step for round labels, where tens give none: a power of two of bytes, or of minutes. */
function intervalOf(unit: Unit, values: number[]): number | undefined {
  const third = (Math.max(...values) - Math.min(...values)) / 3;
  const least = unit === "bytes" ? 1 : unit === "milliseconds" && third > 30_000 ? 60_000 : 0;
  return least > 0 && third > 0 ? least * 2 ** Math.ceil(Math.log2(third / least)) : undefined;
}

export function Trend({ title, unit, text = unitText[unit], runs, lines, height, onPick }: Props) {
  const measured = lines.flatMap((line) => line.values).filter((value) => typeof value === "number");
  const series = (line: Line, index: number): LineSeriesOption => ({
    type: "line",
    name: line.name,
    step: "end",
    data: line.values.flatMap((value, at) => (value === undefined ? [] : [[at, value ?? "-"]])),
    color: seriesColor(index),
    symbol: symbols[index % symbols.length],
    symbolSize: runs.length > 60 ? 4 : 8,
    showAllSymbol: true,
    lineStyle: { width: 2, type: dashes[index % dashes.length] },
  });
  const positionOf = (point: unknown) => (point as [number, number])[0];
  const describe = (_: number, point: unknown) => {
    const run = runs[positionOf(point)];
    const values = lines.map((line) => {
      const value = line.values[positionOf(point)];
      return value !== undefined && `${line.name}: ${text(value)}`;
    });
    return run ? [runText(run), `${timeText(runTime(run))} · ${counted(run.units, "unit")}`, ...values] : [];
  };
  const step = intervalOf(unit, measured);
  const flat = new Set(measured).size < 2;
  return (
    <Chart
      label={`${title} over ${runs.length} runs, from ${text(measured[0] ?? null)} to ${text(measured.at(-1) ?? null)}`}
      height={height}
      inputs={[JSON.stringify([lines, runs.map((run) => run.id), title, unit])]}
      onPick={(_, point) => {
        const run = runs[positionOf(point)];
        if (run) onPick(run);
      }}
      options={() => ({
        grid: { left: 62, right: 14, top: lines.length > 1 ? 32 : 10, bottom: 24 },
        legend: { show: lines.length > 1, top: 0, right: 8, type: "scroll", itemHeight: 9 },
        tooltip: tooltip(describe, "axis"),
        xAxis: { type: "category", data: runs.map((run) => commitText(run) || `#${run.id}`) },
        yAxis: {
          type: "value",
          scale: !flat,
          splitNumber: 3,
          minInterval: unit !== "fraction" && measured.every(Number.isInteger) ? 1 : 0,
          interval: step,
          min: step && Math.floor(Math.min(...measured) / step) * step,
          max: step && Math.ceil(Math.max(...measured) / step) * step,
          axisLabel: { formatter: text },
        },
        series: lines.map(series),
      })}
    />
  );
}
