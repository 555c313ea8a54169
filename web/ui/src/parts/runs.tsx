// What a run lacks. Every page that shows a run says so in the same words.

import { integerParameter, unitLink, withQuery } from "../address";
import { useApi } from "../api/client";
import type { Page, Run, RunSummary, UnitSummary } from "../api/types";
import { counted } from "../format";
import { Pager } from "./controls";
import { SeverityBadge } from "./figures";
import { DiagnosticText } from "./findings";

/** A run with units missing would read as an improvement. */
export const isWhole = (run: Run) => run.complete && run.failed_units === 0;
/** Whether a difference between two runs' totals says something about the code. */
export const haveLikeTotals = (left: Run, right: Run) =>
  isWhole(left) && isWhole(right) && left.part === right.part && left.chosen_archs === right.chosen_archs;

export function BaseReason({ summary: { previous, previous_because } }: { summary: RunSummary }) {
  return (
    previous && (
      <p class="muted reason">
        Run #{previous.id} is the base because {previous_because}.
      </p>
    )
  );
}

export function RunBadges({ run }: { run: Run }) {
  return (
    <>
      {!run.complete && (
        <SeverityBadge severity="warning">{run.running ? "compiling" : "incomplete"}</SeverityBadge>
      )}
      {run.partial && <SeverityBadge severity="info">part of the project</SeverityBadge>}
      {run.failed_units > 0 && <SeverityBadge severity="error">{run.failed_units} failed</SeverityBadge>}
    </>
  );
}

function partText({ part, units }: Run): string {
  if (part === null) return "a part of the project";
  return part.length <= 120 ? part : `${counted(units, "unit")} of the project`;
}

export function RunNotice({ run }: { run: Run }) {
  const progress = `${run.finished_units} of ${counted(run.units, "unit")}`;
  const sentences = [
    run.running && `has finished ${progress} so far. The rest show here as they compile`,
    !run.complete &&
      !run.running &&
      `was stopped after ${progress}. Analyze again for the rest; finished units come from the cache`,
    run.partial && `covers only ${partText(run)}, so its totals are left out of trends`,
    run.failed_units > 0 && `lacks the kernels of ${counted(run.failed_units, "unit")} that failed`,
  ].filter(Boolean);
  if (sentences.length === 0) return null;
  return (
    <p class="notice row">
      <RunBadges run={run} />
      <span>
        Run #{run.id} {sentences.join(". It ")}.
      </span>
    </p>
  );
}

/** With the compiler's first error for each. `name` is the parameter that holds the offset of the page. */
export function FailedUnits({ run, name = "failed_offset" }: { run: Run; name?: string }) {
  const { data: page } = useApi<Page<UnitSummary>>(
    withQuery(`runs/${run.id}/units`, { failed: true, offset: integerParameter(name), limit: 4 }),
  );
  return (
    <div role="group" aria-label={`Failed units of run #${run.id}`}>
      <ul class="findings failures">
        {page?.items.map((unit) => (
          <li key={unit.name}>
            <div class="row">
              <SeverityBadge severity="error">
                {unit.status === "timeout" ? "timed out" : "did not compile"}
              </SeverityBadge>
              <a class="place" href={unitLink(unit.name, { run: run.id })}>
                {unit.name}
              </a>
            </div>
            {unit.first_error && <DiagnosticText diagnostic={unit.first_error} />}
          </li>
        ))}
      </ul>
      {page && <Pager page={page} name={name} />}
    </div>
  );
}
