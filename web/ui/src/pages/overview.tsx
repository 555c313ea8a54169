import { changedLink, integerParameter, pageLink, parameter, withQuery } from "../address";
import { runRoute, useApi } from "../api/client";
import type { Comparison } from "../api/comparison";
import type { Findings, RunSummary } from "../api/types";
import { RunTrend, type Total, totals, useHistory } from "../charts/run_trends";
import { counted, countText, durationText, timeText, unitText } from "../format";
import { ChangeCounts, ChangeList } from "../parts/changes";
import { Card, Pager, useTitle } from "../parts/controls";
import { Commit, Delta, SeverityBadge, Tile } from "../parts/figures";
import { FindingList } from "../parts/findings";
import { BaseReason, FailedUnits, haveLikeTotals, RunNotice } from "../parts/runs";
import { Await, Empty } from "../parts/states";

function Heading({ summary: { run, archs, toolkits } }: { summary: RunSummary }) {
  const facts = [
    run.branch,
    timeText(run.started_at),
    counted(run.units, "unit") + (run.cached_units > 0 ? ` (${run.cached_units} cached)` : ""),
    archs.map(({ arch }) => arch).join(", "),
    toolkits.length > 0 && `CUDA ${toolkits.join(", ")}`,
  ];
  return (
    <header class="heading">
      <h1>
        Run #{run.id} <Commit run={run} />
      </h1>
      <p class="muted">{facts.filter(Boolean).join(" · ")}</p>
      <RunNotice run={run} />
    </header>
  );
}

function Tiles({ summary }: { summary: RunSummary }) {
  const { run, previous, totals: now } = summary;
  const comparable = previous && haveLikeTotals(run, previous);
  const before = useApi<RunSummary>(comparable ? `runs/${previous.id}` : null);
  const tile = (total: Total, href: string, foot: string) => (
    <Tile
      label={total.title}
      href={href}
      value={
        <>
          {unitText[total.unit](total.read(now))}{" "}
          {before.data && !before.stale && (
            <Delta before={total.read(before.data.totals)} after={total.read(now)} {...total} />
          )}
        </>
      }
    >
      {foot}
    </Tile>
  );
  return (
    <div class="tiles">
      {tile(
        totals.findings,
        "#attention",
        `${counted(now.errors, "error")}; ${counted(now.infos, "note")} besides`,
      )}
      {tile(
        totals.kernels,
        pageLink("/kernels"),
        `${counted(now.results, "result")} on ${counted(summary.archs.length, "target")}`,
      )}
      {tile(
        totals.spills,
        pageLink("/kernels", { search: "spills>0", sort: "spills" }),
        now.spilling_results === null
          ? "not stated for this run"
          : `in ${counted(now.spilling_results, "result")}`,
      )}
      {tile(
        totals.occupancy,
        pageLink("/kernels", { view: "heat", metric: "occupancy" }),
        `at ${countText(now.mean_registers)} registers on average`,
      )}
      {tile(totals.code, pageLink("/build"), "of all kernels and targets")}
      <Tile label="Analysis time" value={durationText(run.wall_ms)} href={pageLink("/build")}>
        {counted(run.jobs, "job")} on {run.machine}
      </Tile>
    </div>
  );
}

function Attention({ summary: { run } }: { summary: RunSummary }) {
  const rule = parameter("rule");
  const findings = useApi<Findings>(runRoute("/findings", { rule, offset: integerParameter("offset"), limit: 8 }));
  return (
    <Card title="Needs attention" id="attention">
      {run.failed_units > 0 && <FailedUnits run={run} />}
      <Await answer={findings}>
        {(page) => (
          <>
            <nav class="chips" aria-label="Rules">
              {page.rules.map((each) => (
                <a
                  key={each.rule}
                  href={changedLink({ rule: each.rule === rule ? null : each.rule, offset: null })}
                  aria-current={each.rule === rule}
                >
                  <SeverityBadge severity={each.severity}>
                    {each.rule} <b>{each.findings}</b>
                  </SeverityBadge>
                </a>
              ))}
            </nav>
            <FindingList findings={page.items} />
            {page.total === 0 &&
              (rule ? (
                <Empty>
                  This run has no finding of {rule}. <a href={changedLink({ rule: null })}>Show all findings</a>
                </Empty>
              ) : (
                <Empty>
                  No findings in the units that compiled. The <a href={pageLink("/kernels")}>kernels</a> are listed
                  worst first.
                </Empty>
              ))}
            <Pager page={page} />
          </>
        )}
      </Await>
    </Card>
  );
}

function Changes({ summary }: { summary: RunSummary }) {
  const { run, previous } = summary;
  const sides = { head: run.id };
  const comparison = useApi<Comparison>(previous && withQuery("compare", { ...sides, limit: 5 }));
  if (!previous)
    return (
      <Card title="Changes">
        <Empty>
          No earlier run is there to compare with. Analyze again after a change, or fill in the past with{" "}
          <code>culens history</code>.
        </Empty>
      </Card>
    );
  return (
    <Card title={`Changes since run #${previous.id}`} tools={<a href={withQuery("/compare", sides)}>Compare →</a>}>
      <BaseReason summary={summary} />
      <Await answer={comparison}>
        {(page) => (
          <>
            <ChangeCounts comparison={page} link={(effect) => withQuery("/compare", { ...sides, effect })} />
            <ChangeList comparison={page} link={(change) => withQuery("/compare", { ...sides, ...change })} />
            {page.total > page.items.length && (
              <p class="pager">
                <a href={withQuery("/compare", sides)}>All {counted(page.total, "change")} →</a>
              </p>
            )}
          </>
        )}
      </Await>
    </Card>
  );
}

function Trends({ summary: { run } }: { summary: RunSummary }) {
  const history = useHistory({ branch: run.branch, like: run.id, limit: 30 });
  return (
    <Card
      title={run.branch ? `Trends on ${run.branch}` : "Trends"}
      tools={<a href={withQuery("/history", { branch: run.branch })}>History →</a>}
    >
      <Await answer={history}>
        {({ items }) =>
          items.filter((item) => item.in_trend).length < 2 ? (
            <Empty>Trends start with the second run of the same files and targets.</Empty>
          ) : (
            <div class="columns two">
              {[totals.spills, totals.occupancy, totals.code, totals.time].map((total) => (
                <RunTrend key={total.title} total={total} items={items} height={110} />
              ))}
            </div>
          )
        }
      </Await>
    </Card>
  );
}

export function OverviewPage() {
  useTitle("Overview");
  return (
    <Await answer={useApi<RunSummary>(runRoute(""))}>
      {(summary) => (
        <>
          <Heading summary={summary} />
          <Tiles summary={summary} />
          <div class="columns two">
            <Attention summary={summary} />
            <div class="stack">
              <Changes summary={summary} />
              <Trends summary={summary} />
            </div>
          </div>
        </>
      )}
    </Await>
  );
}
