// Beside the code: why one memory access costs what it does.

import { changedLink, setParameters } from "../address";
import type { Prediction } from "../api/prediction";
import { LanePicture } from "../charts/lanes";
import { assumptionsText, baseName, countText, placeText } from "../format";
import { accessesAt, accessText, costText, excessText } from "../parts/accesses";
import { Prose } from "../parts/states";

export function AccessPanel({
  prediction: { accesses, assumptions },
  index,
}: {
  prediction: Prediction;
  index: number;
}) {
  const access = accesses[index];
  if (!access) return null;
  const { file, line, remedy, misaligned_at, out_of_bounds_at, basis, depends_on } = access;
  const onItsLine = accessesAt(accesses, file, line);
  return (
    <section class="access" aria-label="Memory access">
      <header>
        <h3>{baseName(placeText(file, line)) || "No line"}</h3>
        <nav class="tabs" aria-label="Accesses of the line">
          {(onItsLine.length > 0 ? onItsLine : [[index, access] as const]).map(([at, each]) => (
            <a key={at} href={changedLink({ access: at })} aria-current={at === index}>
              {accessText(each)} <b class={each.wasteful ? "warning" : ""}>{excessText(each)}</b>
            </a>
          ))}
        </nav>
        <span class="muted" />
        <button aria-label="Close the picture" onClick={() => setParameters({ access: "none" })}>
          ✕
        </button>
      </header>
      <div class="scrolls">
        <LanePicture access={access} />
        <p>
          {costText(access)}.{" "}
          {misaligned_at !== null && (
            <b class="error">Byte {countText(misaligned_at)} is no multiple of its width. </b>
          )}
          {out_of_bounds_at !== null && (
            <b class="error">Byte {countText(out_of_bounds_at)} is past the block&rsquo;s shared memory. </b>
          )}
          {remedy && <Prose text={`${remedy} `} />}
          {basis === "assumed" && <span class="muted">This assumes {assumptionsText(assumptions)}. </span>}
          {depends_on.length > 0 && <b>Another {depends_on.join(" or ")} gives another verdict.</b>}
        </p>
      </div>
    </section>
  );
}
