import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";
import { changedLink, integerParameter, navigate, type Parameters, parameter, withQuery } from "../address";
import { useApi } from "../api/client";
import type { Breach, Change, Comparison, Omission } from "../api/comparison";
import type { Finding, Page, RunSummary } from "../api/types";
import { baseName, bytesText, counted, durationText } from "../format";
import { ChangeCounts, ChangeList } from "../parts/changes";
import { Card, Pager, plainChoices, runChoices, Select, Some, useRuns, useTitle } from "../parts/controls";
import { Delta, Facts, SeverityBadge } from "../parts/figures";
import { FindingList } from "../parts/findings";
import { BaseReason, FailedUnits, RunNotice } from "../parts/runs";
import { SearchBox } from "../parts/search";
import { Await, Empty, Prose } from "../parts/states";
import { ChangeDetail, type Sides } from "./compare_change";

/** What the routes under `compare` are asked. */
type Query = Parameters;

function Summary({
  comparison: { cause, targets, size, costs, verdict, checks, counts },
  checking,
}: {
  comparison: Comparison;
  /** What stands in for a verdict that has not come. */
  checking: ComponentChildren;
}) {
  const some = (names?: string[] | null) => names && names.length > 0 && <Some items={names} />;
  const [grown] = size.by_unit;
  const withResult = (wanted: string) =>
    checks?.filter(({ result }) => result === wanted).map(({ check }) => check) ?? [];
  const notRun = withResult("not-run");
  const facts = {
    Sources: some(cause.sources?.map(baseName)),
    Flags: some(cause.flags),
    Toolkit: cause.toolkit,
    "Host compiler": cause.host_compiler,
    Targets: some(targets.map(({ arch, kind, units }) => `${arch} ${kind} in ${counted(units.length, "unit")}`)),
    "Device code": (
      <>
        {bytesText(size.base_bytes)} → {bytesText(size.head_bytes)}{" "}
        {/* Code that was not measured has not shrunk. */}
        <Delta
          before={size.base_bytes}
          after={size.head_bytes}
          unit="bytes"
          lowerIsWorse={counts.unmeasured > 0 ? null : false}
        />
        {grown && grown.head_bytes > grown.base_bytes && (
          <span class="muted"> most in {baseName(grown.name)}</span>
        )}
      </>
    ),
    "Compile time": some(
      costs
        ?.filter((cost) => cost.time_stands_out)
        .map(
          (cost) =>
            `${baseName(cost.unit)} ${cost.base_ms === null ? "is new and takes" : `${durationText(cost.base_ms)} →`} ${durationText(cost.head_ms)}`,
        ),
    ),
    "culens check": !verdict ? (
      checking
    ) : (
      <span class="row tight">
        {verdict === "pass" ? (
          <span class="badge better">✓ passes</span>
        ) : (
          <a href="#checks">
            <SeverityBadge severity="error">fails: {withResult("failed").join(", ")}</SeverityBadge>
          </a>
        )}
        {notRun.length > 0 && (
          <a href="#checks">
            <SeverityBadge severity="warning">{counted(notRun.length, "check")} not run</SeverityBadge>
          </a>
        )}
      </span>
    ),
  };
  return <Facts facts={facts} />;
}

/** One of a comparison's lists, with its offset in the parameter `LIST_offset`. */
const useList = <Item,>(list: string, query: Query) =>
  useApi<Page<Item>>(
    withQuery(`compare/${list}`, { ...query, offset: integerParameter(`${list}_offset`), limit: 10 }),
  );

function FindingsCard({ kind, count, query, run }: { kind: string; count: number; query: Query; run: number }) {
  return (
    <Card title={counted(count, `${kind} finding`)}>
      <Await answer={useList<Finding>(`${kind}_findings`, query)}>
        {(page) => (
          <>
            <FindingList brief findings={page.items} link={{ run }} />
            <Pager page={page} name={`${kind}_findings_offset`} />
          </>
        )}
      </Await>
    </Card>
  );
}

function ChecksCard({ query, run }: { query: Query; run: number }) {
  const omissions = useList<Omission>("not_run", query).data;
  const asFinding = ({ check, file, waiver, message, severity, ...breach }: Breach): Finding => ({
    ...breach,
    rule: check,
    severity: waiver ? "info" : severity,
    file: file ?? "",
    message: waiver ? `${message} (waived: ${waiver})` : message,
    remedy: "",
  });
  return (
    <Card title="What culens check reports" id="checks">
      <Await answer={useList<Breach>("breaches", query)}>
        {(page) => (
          <>
            <FindingList brief findings={page.items.map(asFinding)} link={{ run }} />
            <Pager page={page} name="breaches_offset" />
          </>
        )}
      </Await>
      {omissions?.items.map(({ checks, reason, remedy }, index) => (
        <p key={index} class="footnote">
          <SeverityBadge severity="warning">not run</SeverityBadge> <Some items={checks} shown={3} />:{" "}
          <Prose text={reason} />.{" "}
          <span class="muted">
            <Prose text={remedy} />
          </span>
        </p>
      ))}
      {omissions && <Pager page={omissions} name="not_run_offset" />}
    </Card>
  );
}

function Changes({ comparison, query, sides }: { comparison: Comparison; query: Query; sides: Sides }) {
  const filters = { effect: parameter("effect"), search: parameter("search") };
  const list = useApi<Comparison>(
    withQuery("compare", { ...query, ...filters, offset: integerParameter("offset"), limit: 50 }),
  );
  const isPicked = (change: Change) =>
    (change.head ?? change.base)?.id === parameter("kernel") && [null, change.arch].includes(parameter("arch"));
  const current = list.data?.items.find(isPicked) ?? list.data?.items[0];
  // The list may still be that of the last pair of runs.
  const shownSides = list.data ? { ...sides, base: list.data.base.id, head: list.data.head.id } : sides;
  return (
    <div class="columns list-and-detail">
      <Card title="Kernels" tools={<SearchBox hint="Name, file or condition" />}>
        <ChangeCounts
          comparison={comparison}
          current={filters.effect}
          link={(effect) => changedLink({ effect, offset: null })}
        />
        <Await answer={list}>
          {(page) => (
            <>
              <div id="results" class="scrolls tall">
                <ChangeList comparison={page} current={current} link={changedLink} />
              </div>
              {page.total === 0 &&
                ((filters.search ?? filters.effect) ? (
                  <Empty>
                    No change matches.{" "}
                    <a href={changedLink({ search: null, effect: null, offset: null })}>Clear the filters</a>
                  </Empty>
                ) : (
                  <Empty>No kernel differs. Choose other runs above, or two targets.</Empty>
                ))}
              <Pager page={page} />
            </>
          )}
        </Await>
      </Card>
      {current && <ChangeDetail change={current} sides={shownSides} />}
    </div>
  );
}

function Result({ sides, query }: { sides: Sides; query: Query }) {
  // Classing all code takes a disassembler, so the figures show first.
  const quick = useApi<Comparison>(withQuery("compare", { ...query, limit: 0 }));
  const thorough = useApi<Comparison>(
    quick.data && !quick.stale ? withQuery("compare", { ...query, limit: 0, thorough: true }) : null,
  );
  const isThorough = thorough.data !== undefined && !thorough.stale;
  const checking = thorough.error ? (
    <span class="error">
      could not run: <Prose text={thorough.error} />
    </span>
  ) : (
    <span class="muted" aria-busy>
      is running…
    </span>
  );
  const known = { ...query, thorough: isThorough || null };
  return (
    <Await answer={isThorough ? thorough : quick}>
      {(comparison) => {
        const { new_findings, resolved_findings } = comparison.counts;
        return (
          <>
            <Summary comparison={comparison} checking={sides.base_arch === null && checking} />
            <Changes comparison={comparison} query={known} sides={sides} />
            {(comparison.breaches?.length ?? 0) + (comparison.not_run?.length ?? 0) > 0 && (
              <ChecksCard query={known} run={sides.head} />
            )}
            <div class="columns two">
              {new_findings > 0 && <FindingsCard kind="new" count={new_findings} query={query} run={sides.head} />}
              {resolved_findings > 0 && (
                <FindingsCard kind="resolved" count={resolved_findings} query={query} run={sides.base} />
              )}
            </div>
          </>
        );
      }}
    </Await>
  );
}

interface Pair {
  base: RunSummary;
  head: RunSummary;
  /** The parameters that led to these two. The address may have moved on. */
  asked: Record<"base" | "by" | "base_arch" | "head_arch", string | null>;
}

function Compare({ base, head, asked }: Pair) {
  const runs = runChoices(useRuns());
  const archsOf = (summary: RunSummary) => summary.archs.map(({ arch }) => arch);
  const oneRun = base.run.id === head.run.id;
  // A run can only differ from itself between its targets, unless the user is halfway to two other runs.
  const byArch = (oneRun && asked.by !== "runs") || (asked.base_arch ?? asked.head_arch) !== null;
  const head_arch = byArch ? (asked.head_arch ?? archsOf(head).at(-1) ?? null) : null;
  const base_arch = byArch ? (asked.base_arch ?? archsOf(base)[0] ?? null) : null;
  const sides: Sides = { base: base.run.id, head: head.run.id, base_arch, head_arch };
  // A base that culens chose stays its choice when the head changes.
  const kept = { ...sides, base: byArch || asked.base ? sides.base : null };

  const choose = (changed: Parameters) =>
    navigate(withQuery("/compare", { ...kept, by: byArch ? null : "runs", ...changed }));
  const picker = (side: "base" | "head", label: string, summary: RunSummary) => (
    <>
      <Select
        label={label}
        value={String(sides[side])}
        choices={runs}
        onChoose={(run) => choose({ [side]: run })}
      />
      {byArch && (
        <Select
          label={`${label} target`}
          value={sides[`${side}_arch`] ?? ""}
          choices={plainChoices(archsOf(summary))}
          onChoose={(arch) => choose({ [`${side}_arch`]: arch })}
        />
      )}
    </>
  );
  const shownRuns = oneRun ? [head.run] : [head.run, base.run];
  return (
    <>
      <div class="card row toolbar sides">
        <h1 class="unseen">Compare</h1>
        <nav class="tabs" aria-label="What to compare">
          <a href={withQuery("/compare", { head: sides.head, by: "runs" })} aria-current={!byArch}>
            Runs
          </a>
          <a href={withQuery("/compare", { base: sides.head, head: sides.head })} aria-current={byArch}>
            Targets
          </a>
        </nav>
        {picker("base", "Base", base)}
        <button
          aria-label="Swap base and head"
          onClick={() =>
            choose({ base: sides.head, head: sides.base, base_arch: head_arch, head_arch: base_arch })
          }
        >
          ⇄
        </button>
        {picker("head", "Head", head)}
      </div>
      {!oneRun && asked.base !== String(sides.base) && <BaseReason summary={head} />}
      {shownRuns.map((run) => (
        <RunNotice key={run.id} run={run} />
      ))}
      {shownRuns.map(
        (run) =>
          run.failed_units > 0 && (
            <Card key={run.id} title={`Failed in run #${run.id}`}>
              <FailedUnits run={run} name={run === head.run ? "failed_offset" : "base_failed_offset"} />
            </Card>
          ),
      )}
      {oneRun && base_arch === head_arch ? (
        <Empty>
          Both sides are the same. Choose another run or target, or record one with <code>culens analyze</code>.
        </Empty>
      ) : (
        <Result sides={sides} query={{ ...sides, base: byArch ? sides.base : asked.base }} />
      )}
    </>
  );
}

export function ComparePage() {
  useTitle("Compare");
  const headName = encodeURIComponent(parameter("head") ?? parameter("run") ?? "latest");
  const head = useApi<RunSummary>(withQuery(`runs/${headName}`, { base: parameter("base") }));
  const base = useApi<RunSummary>(
    head.data && !head.stale ? `runs/${(head.data.previous ?? head.data.run).id}` : null,
  );
  // The last pair stays until both of the next have come.
  const pair = useRef<Pair>(undefined);
  const asked = {
    base: parameter("base"),
    by: parameter("by"),
    base_arch: parameter("base_arch"),
    head_arch: parameter("head_arch"),
  };
  if (base.data && head.data && !base.stale) pair.current = { base: base.data, head: head.data, asked };
  return (
    <Await answer={{ data: pair.current, error: head.error ?? base.error }}>
      {(props) => <Compare {...props} />}
    </Await>
  );
}
