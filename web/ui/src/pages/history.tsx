import { integerParameter, parameter, withQuery } from "../address";
import type { History, HistoryItem } from "../api/types";
import { RunTrend, totals, useHistory } from "../charts/run_trends";
import { absent, counted, runTime, timeText, unitText } from "../format";
import { Card, Filter, Pager, useTitle } from "../parts/controls";
import { Commit, Delta } from "../parts/figures";
import { haveLikeTotals, RunBadges } from "../parts/runs";
import { Await, Empty } from "../parts/states";

const columns = [
  ["Kernels", totals.kernels],
  ["Problems", totals.findings],
  ["Spills", totals.spills],
  ["Occupancy", totals.occupancy],
  ["Code", totals.code],
] as const;

function RunRow({ item, before }: { item: HistoryItem; before?: HistoryItem }) {
  const { run, previous } = item;
  const old = before && haveLikeTotals(before.run, run) ? before.totals : null;
  return (
    <tr>
      <th>
        <a href={withQuery("/", { run: run.id })}>#{run.id}</a>
      </th>
      <td class="wide">
        <RunBadges run={run} /> <Commit run={run} />
      </td>
      <td class="muted">{run.branch}</td>
      <td class="muted">{timeText(runTime(run))}</td>
      {columns.map(([heading, total]) => (
        <td key={heading} class="number">
          {old && item.totals && <Delta before={total.read(old)} after={total.read(item.totals)} {...total} />}{" "}
          {item.totals ? unitText[total.unit](total.read(item.totals)) : absent}
        </td>
      ))}
      <td>
        {previous && (
          <a
            href={withQuery("/compare", { head: run.id })}
            aria-label={`Compare run ${run.id} with run ${previous}`}
          >
            Compare
          </a>
        )}
      </td>
    </tr>
  );
}

function HistoryView({ history }: { history: History }) {
  const { items, pending, branches, archs } = history;
  const byId = new Map(items.map((item) => [item.run.id, item]));
  const tools = (
    <>
      {pending > 0 && (
        <span class="muted" role="status">
          Reading {counted(pending, "more run")}…
        </span>
      )}
      <Filter label="Branch" name="branch" values={branches} />
      <Filter label="Target" name="arch" values={archs} />
    </>
  );
  return (
    <>
      <h1 class="unseen">History</h1>
      <Card title="Trends" tools={tools}>
        {items.filter((item) => item.in_trend).length < 2 ? (
          <Empty>
            Trends start with the second run of the same files and targets.{" "}
            <code>culens history main~20..main</code> fills in past commits.
          </Empty>
        ) : (
          <>
            <div class="columns four">
              {Object.values(totals).map((total) => (
                <RunTrend key={total.title} total={total} items={items} height={150} />
              ))}
            </div>
            <p class="muted footnote">
              In the order of their commits. A run with a failed unit leaves a gap. One that is incomplete, covers
              only a part of the project or was made for other targets is left out. Cached units count with the
              times of their last compile.
            </p>
          </>
        )}
      </Card>
      <section class="card flush" aria-label="Runs">
        <div class="scrolls">
          <table>
            <thead>
              <tr>
                <th>Run</th>
                <th>Commit</th>
                <th>Branch</th>
                <th>Date</th>
                {columns.map(([heading, { title }]) => (
                  <th key={heading} class="number" title={title}>
                    {heading}
                  </th>
                ))}
                <th />
              </tr>
            </thead>
            <tbody>
              {items.map((item) => (
                <RunRow key={item.run.id} item={item} before={byId.get(item.previous ?? 0)} />
              ))}
            </tbody>
          </table>
        </div>
        <Pager page={history} />
      </section>
    </>
  );
}

export function HistoryPage() {
  useTitle("History");
  const history = useHistory({
    branch: parameter("branch"),
    arch: parameter("arch"),
    offset: integerParameter("offset"),
    limit: 200,
  });
  return <Await answer={history}>{(data) => <HistoryView history={data} />}</Await>;
}
