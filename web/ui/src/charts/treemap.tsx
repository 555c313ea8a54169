import type { TreemapSeriesOption } from "echarts";
import { kernelLink, navigate } from "../address";
import type { UnitSize } from "../api/types";
import { baseName, bytesText, counted, cutText, percentText, shortFamily } from "../format";
import { color, seriesColor } from "../theme";
import { Chart, tooltip } from "./chart";

interface Box {
  name: string;
  value: number;
  unit: string;
  kernels: number;
  largest?: string;
}

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

export function Treemap({ units, arch }: { units: UnitSize[]; arch: string | null }) {
  const boxes = units
    .map(({ unit, families }) => ({
      name: cutText(baseName(unit), 36),
      unit,
      value: sum(families.map((family) => family.code_bytes)),
      kernels: sum(families.map((family) => family.kernels)),
      children: families.map(({ family, short_name, code_bytes, kernels, largest }): Box => ({
        name: kernels > 1 ? shortFamily(family, short_name) : short_name,
        value: code_bytes,
        unit,
        kernels,
        largest,
      })),
    }))
    .sort((left, right) => right.value - left.value);
  const total = sum(boxes.map((box) => box.value));
  const labelled =
    (separator: string) =>
    ({ data }: { data: unknown }) =>
      `${(data as Box).name}${separator}${bytesText((data as Box).value)}`;
  return (
    <Chart
      label={`${bytesText(total)} of machine code. Largest: ${boxes
        .slice(0, 5)
        .map((box) => `${box.name}, ${bytesText(box.value)}`)
        .join("; ")}`}
      height={420}
      inputs={[units]}
      onPick={(_, data) => {
        const largest = (data as Box | undefined)?.largest;
        if (largest) navigate(kernelLink(largest, { arch }));
      }}
      options={() => ({
        tooltip: tooltip((_, data) => {
          const box = data as Box;
          return [
            box.name,
            box.unit,
            `${bytesText(box.value)}, ${percentText(box.value / total)} of all`,
            box.kernels > 1 && counted(box.kernels, "kernel"),
          ];
        }),
        series: [
          {
            type: "treemap",
            left: 0,
            right: 0,
            top: 0,
            bottom: 0,
            roam: false,
            nodeClick: false,
            breadcrumb: { show: false },
            visibleMin: 20,
            label: {
              position: "insideTopLeft",
              color: color("on-series"),
              fontSize: 11,
              lineHeight: 14,
              formatter: labelled("\n"),
            },
            levels: [
              { itemStyle: { gapWidth: 4, borderColor: color("surface") } },
              {
                itemStyle: { gapWidth: 1, borderColor: color("surface") },
                upperLabel: {
                  show: true,
                  height: 20,
                  color: color("text"),
                  fontSize: 11,
                  fontWeight: 600,
                  formatter: labelled("  "),
                },
              },
            ],
            data: boxes.map((box, index) => ({
              ...box,
              children: box.children.map((child) => ({ ...child, itemStyle: { color: seriesColor(index) } })),
            })),
          } satisfies TreemapSeriesOption,
        ],
      })}
    />
  );
}
