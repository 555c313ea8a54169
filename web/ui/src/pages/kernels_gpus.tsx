// Which GPUs each kernel runs on.

import { changedLink, kernelLink, navigate, parameter } from "../address";
import { runRoute } from "../api/client";
import type { GpuMatrix, Support } from "../api/types";
import { counted } from "../format";
import { Some } from "../parts/controls";
import { KernelName } from "../parts/figures";
import { Grid, useRows } from "../parts/grid";
import { Empty, Failure, Spinner } from "../parts/states";

const supports: Record<Support, [label: string, meaning: string]> = {
  native: ["✓ native", "machine code"],
  jit: ["↻ JIT", "the driver compiles PTX"],
  stub: ["○ stub", "loads, but does nothing"],
  "cannot-launch": ["! fails", "loads, but cannot launch"],
  "no-image": ["✕ none", "no code for this GPU"],
  unknown: ["? unknown", "its compile failed"],
};

export function GpuView() {
  const search = parameter("search");
  const rows = useRows<GpuMatrix>(runRoute("/gpus"), { search });
  const matrix = rows.head;
  if (rows.error) return <Failure message={rows.error} />;
  if (!matrix) return <Spinner />;
  if (matrix.total === 0)
    return search ? (
      <Empty>
        No kernel matches. <a href={changedLink({ search: null })}>Clear the search</a>
      </Empty>
    ) : (
      <Empty>This run has no kernels. The Overview shows whether its units compiled.</Empty>
    );
  const { advice, gpus, unmeasured } = matrix;
  return (
    <>
      {advice && (
        <details class="notice">
          <summary>
            Add {advice.add.join(", ")} to give{" "}
            {gpus.some((gpu) => gpu.required) ? "each required GPU" : "each of these GPUs"} code of its own
          </summary>
          <pre>{`${advice.gencode.join(" ")}\nCMAKE_CUDA_ARCHITECTURES="${advice.cuda_architectures}"`}</pre>
        </details>
      )}
      {unmeasured.length > 0 && (
        <p class="notice">
          Left out for lack of code: <Some items={unmeasured} shown={3} />
        </p>
      )}
      <Grid
        label="Kernels by GPU"
        rows={rows}
        order={search ?? ""}
        columns={`minmax(var(--name-column), 1fr) repeat(${gpus.length}, minmax(92px, 120px))`}
        onEnter={(row) => navigate(kernelLink(row.id))}
        header={
          <>
            <div role="columnheader">Kernel</div>
            {gpus.map((gpu) => (
              <div key={gpu.name} role="columnheader" class="centre gpu">
                <b>
                  {gpu.name}
                  {gpu.required && " ★"}
                </b>
                <span>{gpu.arch}</span>
                <span class={gpu.gaps > 0 ? "error" : ""}>
                  {gpu.gaps > 0 ? counted(gpu.gaps, "gap") : "runs all"}
                </span>
              </div>
            ))}
          </>
        }
        cells={(row) => (
          <>
            <div role="rowheader" class="name" title={row.unit}>
              <a href={kernelLink(row.id)} tabIndex={-1}>
                <KernelName {...row} />
              </a>
            </div>
            {row.cells.map(({ support, image, reason }, index) => (
              <div
                key={index}
                role="gridcell"
                class={`heat support-${support}`}
                title={[image && `Loads ${image}`, reason].filter(Boolean).join("\n")}
              >
                {supports[support][0]}
                {reason && (support === "native" || support === "jit") && " ?"}
              </div>
            ))}
          </>
        )}
      />
      <footer class="row muted">
        {Object.values(supports).map(([label, meaning]) => (
          <span key={label}>
            <b>{label}</b> {meaning}
          </span>
        ))}
        <span>
          <b>?</b> may fail
        </span>
        <span>★ required by culens.toml</span>
      </footer>
    </>
  );
}
