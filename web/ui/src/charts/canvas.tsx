// The one module that loads ECharts.

import type { EChartsOption } from "echarts";
import { CustomChart, LineChart, TreemapChart } from "echarts/charts";
import {
  DataZoomComponent,
  GridComponent,
  LegendComponent,
  MarkLineComponent,
  TooltipComponent,
} from "echarts/components";
import { type ECharts, init, use } from "echarts/core";
import { CanvasRenderer } from "echarts/renderers";
import { useContext, useEffect, useRef } from "preact/hooks";
import type { Range } from "../api/types";
import { color, ThemeContext } from "../theme";

export interface ChartProps {
  /** Says in words what the picture shows. */
  label: string;
  options: () => EChartsOption;
  /** The options are worked out again when one of these changes, or the theme. */
  inputs: unknown[];
  /** In percent of the x axis. */
  zoom?: { range: Range; onChange: (range: Range) => void };
  onPick?: (index: number, data: unknown) => void;
}

use([
  CanvasRenderer,
  CustomChart,
  DataZoomComponent,
  GridComponent,
  LegendComponent,
  LineChart,
  MarkLineComponent,
  TooltipComponent,
  TreemapChart,
]);

function chartTheme() {
  const textStyle = { color: color("muted"), fontFamily: color("sans"), fontSize: 11 };
  const axis = {
    axisLine: { lineStyle: { color: color("line-strong") } },
    axisTick: { show: false },
    axisLabel: { ...textStyle, hideOverlap: true },
    nameTextStyle: textStyle,
    splitLine: { lineStyle: { color: color("line") } },
  };
  return {
    animation: false,
    textStyle,
    valueAxis: axis,
    categoryAxis: axis,
    legend: { textStyle, inactiveColor: color("line-strong") },
    tooltip: {
      backgroundColor: color("surface"),
      borderColor: color("line-strong"),
      textStyle: { ...textStyle, color: color("text"), fontSize: 12 },
    },
  };
}

export function ChartCanvas({ label, options, inputs, zoom, onPick }: ChartProps) {
  const element = useRef<HTMLDivElement>(null);
  const chart = useRef<ECharts>(null);
  const pick = useRef(onPick);
  pick.current = onPick;
  const theme = useContext(ThemeContext);

  useEffect(() => {
    const box = element.current;
    if (!box) return;
    const made = init(box, chartTheme());
    made.on("click", (event) => pick.current?.(event.dataIndex, event.data));
    const resizes = new ResizeObserver(() => made.resize());
    resizes.observe(box);
    chart.current = made;
    return () => {
      resizes.disconnect();
      made.dispose();
    };
  }, [theme]);

  useEffect(() => {
    chart.current?.setOption({ animation: false, ...options() }, { replaceMerge: "series" });
  }, [theme, ...inputs]);

  useEffect(() => {
    if (!zoom) return;
    chart.current?.dispatchAction(
      { type: "dataZoom", dataZoomIndex: 0, start: zoom.range[0], end: zoom.range[1] },
      { silent: true },
    );
    chart.current?.off("datazoom").on("datazoom", () => {
      const [{ start, end }] = chart.current?.getOption().dataZoom as [{ start: number; end: number }];
      zoom.onChange([start, end]);
    });
  }, [theme, ...(zoom?.range ?? [])]);

  return <div ref={element} class="canvas" role="img" aria-label={label} />;
}
