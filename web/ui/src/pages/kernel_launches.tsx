// What the source tells about a kernel's launches, and what it leaves open.

import type { KernelResult, Launch, Occupancy } from "../api/types";
import { counted, countText, extentText, percentText, placeText } from "../format";
import { Card, Some } from "../parts/controls";
import { Place } from "../parts/figures";
import { Prose } from "../parts/states";

/** With the expressions that could not be evaluated. */
function unknownsText({ upper_bound, launches }: KernelResult, { block_source }: Occupancy): string {
  const quoted = (key: "block_text" | "shared_text") => {
    const text = launches.find((launch) => launch[key])?.[key];
    return text ? `, which depends on \`${text}\`,` : "";
  };
  const taken = block_source === "assumed" ? "one is assumed" : "that of the launch bounds is taken";
  const unknowns = [
    ["assumed", "launch_bounds"].includes(block_source) && {
      key: "`block`",
      text: `The block size${quoted("block_text")} is not known, so ${taken}.`,
    },
    upper_bound && {
      key: "`dynamic_shared`",
      text: `The size of its dynamic shared memory${quoted("shared_text")} is not known, so the occupancy is an upper bound.`,
    },
  ].filter((unknown) => unknown !== false);
  if (unknowns.length === 0) return "";
  const keys = unknowns.map(({ key }) => key).join(" and ");
  return `${unknowns.map(({ text }) => text).join(" ")} Give ${keys} in a \`[[launch]]\` entry of culens.toml.`;
}

function usualBlocksText({ usual_blocks, upper_bound }: KernelResult): string {
  const sizes = usual_blocks.map(({ block, fraction }) => `${percentText(fraction)} at ${block}`).join(", ");
  return sizes && `With the usual block sizes, the occupancy is ${upper_bound ? "at most " : ""}${sizes}.`;
}

function rolesText({ role_registers: counts, role_budget: budget }: KernelResult): string {
  if (counts.length === 0) return "";
  const asked = `\`setmaxnreg\` asks for ${counts.join(" and ")} registers a thread`;
  if (!budget) return `${asked}. Whether they fit depends on the block.`;
  const [groups, most] = [counted(budget.warpgroups, "warpgroup"), Math.max(...counts)];
  if (budget.with_most === 0) return `${asked}, which do not fit: of ${groups}, none can get ${most}.`;
  const rest = budget.with_most < budget.warpgroups ? ` while the rest keep ${budget.least}` : "";
  return `${asked}, which fit: of ${groups}, ${budget.with_most} can have ${most}${rest}.`;
}

export function LaunchNotes({ result, occupancy }: { result: KernelResult; occupancy: Occupancy }) {
  const onPurpose = result.built_for_one_block && occupancy.blocks_per_sm === 1;
  return [
    onPurpose ? "It is built to have an SM to itself, so its low occupancy is no fault." : "",
    rolesText(result),
    unknownsText(result, occupancy),
    usualBlocksText(result),
  ]
    .filter(Boolean)
    .map((text) => (
      <p key={text} class="muted footnote">
        <Prose text={text} />
      </p>
    ));
}

const extentOf = (launch: Launch, of: "block" | "grid" | "cluster") =>
  extentText([launch[`${of}_x`], launch[`${of}_y`], launch[`${of}_z`]]);

const columns: Record<string, (launch: Launch) => string> = {
  Block: (launch) =>
    launch.threads_at_most ? `≤ ${countText(launch.threads_at_most)}` : extentOf(launch, "block"),
  Grid: (launch) => extentOf(launch, "grid"),
  Cluster: (launch) => extentOf(launch, "cluster"),
  "Dynamic shared": ({ dynamic_shared }) => (dynamic_shared === null ? "?" : `${countText(dynamic_shared)} B`),
};

/** One row for each line of the source, with all the values that it can launch with. */
export function LaunchesCard({ launches, files }: { launches: Launch[]; files: string[] }) {
  if (launches.length === 0) return null;
  const placeOf = ({ file, line }: Launch) => placeText(file, line);
  const sites = new Map(launches.map((launch) => [placeOf(launch), launch]));
  const hasClusters = launches.some((each) =>
    [each.cluster_x, each.cluster_y, each.cluster_z].some((size) => size && size > 1),
  );
  const shown = Object.entries(columns).filter(([heading]) => heading !== "Cluster" || hasClusters);
  return (
    <Card title="Launches" tools={<span class="muted">? is only known at run time</span>}>
      <div class="scrolls capped">
        <table>
          <thead>
            <tr>
              <th>At</th>
              {shown.map(([heading]) => (
                <th key={heading}>{heading}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {[...sites].map(([place, site]) => (
              <tr key={place}>
                <th>
                  <Place {...site} files={files} />
                </th>
                {shown.map(([heading, text]) => (
                  <td key={heading}>
                    <Some
                      items={[...new Set(launches.filter((launch) => placeOf(launch) === place).map(text))]}
                      shown={4}
                    />
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </Card>
  );
}
