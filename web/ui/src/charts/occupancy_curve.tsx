import type { Plateau } from "../api/types";
import { counted, percentText } from "../format";
import { color } from "../theme";
import { Chart, tooltip } from "./chart";

export interface Point {
  amount: number;
  fraction: number;
}

interface Props {
  title: string;
  plateaus: Plateau[];
  now: Point;
  /** Where the kernel is as compiled, if the sliders have moved. */
  compiled?: Point;
  /** The amounts at which the number of blocks is another. */
  cliffs: number[];
  tick: number;
  text: (amount: number) => string;
  tickText: (amount: number) => string;
  onPick: (amount: number) => void;
}

export function OccupancyCurve({ title, plateaus, now, compiled, cliffs, tick, text, tickText, onPick }: Props) {
  const most = plateaus.at(-1)?.to ?? 0;
  const corners = plateaus.flatMap((plateau) =>
    [plateau.from, plateau.to].map((amount) => [amount, plateau.fraction]),
  );
  const amountOf = (point: unknown) => (point as [number, number])[0];
  const describe = (_: number, point: unknown) => {
    const plateau = plateaus.find(({ to }) => to >= amountOf(point));
    if (!plateau) return [];
    const range = `${text(plateau.from)} to ${text(plateau.to)}`;
    if (plateau.blocks_per_sm === 0) return [range, "Cannot launch"];
    return [
      range,
      `${percentText(plateau.fraction)}: ${counted(plateau.blocks_per_sm, "block")}, ${counted(plateau.warps_per_sm, "warp")}`,
    ];
  };
  const marker = (point: Point, fill: string) => ({
    type: "line" as const,
    data: [[Math.min(point.amount, most), point.fraction]],
    symbol: "circle",
    symbolSize: 11,
    itemStyle: { color: fill, borderColor: color("series-1"), borderWidth: 2 },
    clip: false,
    z: 5,
  });
  return (
    <Chart
      label={`Occupancy against ${title}: ${percentText(now.fraction)} at ${text(now.amount)}`}
      height={190}
      inputs={[plateaus, JSON.stringify([now, compiled, cliffs])]}
      onPick={(_, point) => onPick(amountOf(point))}
      options={() => ({
        grid: { left: 42, right: 18, top: 24, bottom: 24 },
        tooltip: tooltip(describe, "axis"),
        xAxis: {
          type: "value",
          min: 0,
          max: most,
          interval: tick,
          splitLine: { show: false },
          axisLabel: { formatter: tickText, showMaxLabel: most % tick === 0 || most % tick > tick / 2 },
        },
        yAxis: { type: "value", min: 0, max: 1, interval: 0.25, axisLabel: { formatter: percentText } },
        series: [
          {
            type: "line",
            data: corners,
            color: color("series-0"),
            showSymbol: false,
            lineStyle: { width: 2 },
            areaStyle: { opacity: 0.1 },
            markLine: {
              symbol: "none",
              silent: true,
              lineStyle: { color: color("muted"), type: "dashed" },
              data: cliffs.map((amount) => ({
                xAxis: amount,
                label: {
                  distance: 8,
                  formatter: () => tickText(amount),
                  color: color("text"),
                  align: cliffs.length < 2 ? "center" : amount < now.amount ? "right" : "left",
                },
              })),
            },
          },
          ...(compiled ? [marker(compiled, color("surface"))] : []),
          marker(now, color("series-1")),
        ],
      })}
    />
  );
}
