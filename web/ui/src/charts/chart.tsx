import type { EChartsOption } from "echarts";
import { lazy } from "../parts/states";
import type { ChartProps } from "./canvas";

const Canvas = lazy(async () => (await import("./canvas")).ChartCanvas);

export function Chart({ height, ...props }: ChartProps & { height: number }) {
  return (
    <div class="chart" style={{ height: `${height}px` }}>
      <Canvas {...props} />
    </div>
  );
}

/** ECharts reads a tooltip's string as HTML, so it is given elements. The first line is the heading. */
export function tooltip(
  lines: (index: number, data: unknown) => (string | null | false | undefined)[],
  trigger: "item" | "axis" = "item",
): EChartsOption["tooltip"] {
  return {
    trigger,
    confine: true,
    transitionDuration: 0,
    formatter: (hovered) => {
      const point = Array.isArray(hovered) ? hovered[0] : hovered;
      const box = document.createElement("div");
      box.className = "tooltip";
      for (const line of point ? lines(point.dataIndex, point.data) : [])
        if (line) box.appendChild(document.createElement("div")).textContent = line;
      return box;
    },
  };
}
