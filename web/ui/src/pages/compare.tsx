import { useRef } from "preact/hooks";
import {
  changedLink,
  choiceParameter,
  integerParameter,
  kernelLink,
  navigate,
  type Parameters,
  parameter,
  withQuery,
} from "../address";
import { useApi, useStatus } from "../api/client";
import type { Change, CodeDiff, Comparison, RunSummary, Side } from "../api/types";
import { baseName, bytesText, counted, durationText, exactText } from "../format";
import { ChangeCounts, ChangeList, codeClasses, figuresOf } from "../parts/changes";
import {
  Card,
  Pager,
  plainChoices,
  runChoices,
  SearchBox,
  Select,
  Tabs,
  useRuns,
  useTitle,
} from "../parts/controls";
import { Delta, headlineKeys, KernelName, SeverityBadge } from "../parts/figures";
import { FindingList } from "../parts/findings";
import { Await, Empty, lazy, Prose } from "../parts/states";

const DiffPanes = lazy(async () => (await import("../code/diff_panes")).DiffPanes);

interface Sides extends Parameters {
  base: number;
  head: number;
  base_arch: string | null;
  head_arch: string | null;
}

function CodeChange({ base, head, sides }: { base: Side; head: Side; sides: Sides }) {
  const form = choiceParameter("form", ["sass", "ptx"]);
  const diff = useApi<CodeDiff>(
    withQuery("compare/code", {
      ...sides,
      base_arch: base.arch,
      head_arch: head.arch,
      base_kernel: base.id,
      head_kernel: head.id,
      form,
    }),
  );
  const shown = diff.stale ? undefined : diff.data;
  return (
    <>
      <header>
        <Tabs
          label="Form"
          name="form"
          value={form}
          choices={[
            ["sass", "SASS"],
            ["ptx", "PTX"],
          ]}
        />
        {shown?.code && (
          <span role="status">
            {codeClasses[shown.code]}
            {Boolean((shown.added ?? 0) + (shown.removed ?? 0)) && (
              <>
                : <b class="worse">−{shown.removed}</b> <b class="better">+{shown.added}</b>{" "}
                <span class="muted">apart from register names</span>
              </>
            )}
          </span>
        )}
      </header>
      <Await answer={{ ...diff, data: shown }} label="Disassembling">
        {({ note, lines }) =>
          note ? (
            <Empty>
              <Prose text={note} />
            </Empty>
          ) : (
            <DiffPanes
              lines={lines}
              titles={{ base: `#${sides.base} ${base.arch}`, head: `#${sides.head} ${head.arch}` }}
            />
          )
        }
      </Await>
    </>
  );
}

function ChangeDetail({ change: { name, base, head, kind }, sides }: { change: Change; sides: Sides }) {
  const metrics = useStatus().metrics.filter(({ key }) => headlineKeys.includes(key));
  const row = (side: Side | null, run: number, before?: Side | null) =>
    side && (
      <tr>
        <th>
          <a href={kernelLink(side.id, { run, arch: side.arch })}>
            #{run} {side.arch}
          </a>
        </th>
        {metrics.map(({ key, unit, lower_is_worse }) => (
          <td key={key} class="number">
            <Delta
              before={before ? figuresOf(before)[key] : null}
              after={figuresOf(side)[key]}
              unit={unit}
              lowerIsWorse={lower_is_worse}
            />{" "}
            {exactText(unit, figuresOf(side)[key] ?? null)}
          </td>
        ))}
      </tr>
    );
  return (
    <section class="card flush" aria-label="Change">
      <header>
        <h2>
          <KernelName name={name} />
        </h2>
      </header>
      <div class="scrolls">
        <table>
          <thead>
            <tr>
              <th />
              {metrics.map(({ key, heading }) => (
                <th key={key} class="number">
                  {heading}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {row(base, sides.base)}
            {row(head, sides.head, base)}
          </tbody>
        </table>
      </div>
      {base && head ? (
        <CodeChange base={base} head={head} sides={sides} />
      ) : (
        <Empty>It is {kind}, so only one side has code. Its page shows that.</Empty>
      )}
    </section>
  );
}

function Summary({
  comparison: { cause, targets, size, costs, base, head, verdict, breaches },
}: {
  comparison: Comparison;
}) {
  const some = (names: string[]) =>
    names.slice(0, 6).join(", ") + (names.length > 6 ? ` and ${names.length - 6} more` : "");
  const [grown] = size.by_unit;
  const failing = breaches?.filter((breach) => breach.fails) ?? [];
  const facts = {
    Incomplete: some([...new Set([base, head].filter((run) => !run.complete).map((run) => `run #${run.id}`))]),
    Sources: some(cause.sources?.map(baseName) ?? []),
    Flags: some(cause.flags ?? []),
    Toolkit: cause.toolkit,
    "Host compiler": cause.host_compiler,
    Targets: some(targets.map(({ arch, kind, units }) => `${arch} ${kind} in ${counted(units.length, "unit")}`)),
    "Device code": (
      <>
        {bytesText(size.base_bytes)} → {bytesText(size.head_bytes)}{" "}
        <Delta before={size.base_bytes} after={size.head_bytes} unit="bytes" lowerIsWorse={false} />
        {grown && grown.head_bytes > grown.base_bytes && (
          <span class="muted"> most in {baseName(grown.name)}</span>
        )}
      </>
    ),
    "Compile time": some(
      costs
        ?.filter((cost) => cost.time_stands_out)
        .map((cost) => `${baseName(cost.unit)} ${durationText(cost.base_ms)} → ${durationText(cost.head_ms)}`) ??
        [],
    ),
    "culens check":
      verdict === "pass" ? (
        <span class="badge better">✓ passes</span>
      ) : (
        verdict && (
          <span title={failing.map((breach) => breach.message).join("\n")}>
            <SeverityBadge severity="error">
              fails: {some([...new Set(failing.map((breach) => breach.check))])}
            </SeverityBadge>
          </span>
        )
      ),
  };
  return (
    <dl class="facts">
      {Object.entries(facts).map(
        ([name, value]) =>
          value && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

function Result({ comparison }: { comparison: Comparison }) {
  const { base, head } = comparison;
  const sides: Sides = { base: base.id, head: head.id, base_arch: base.arch, head_arch: head.arch };
  const { items, counts, new_findings, resolved_findings } = comparison;
  const isPicked = (change: Change) =>
    (change.head ?? change.base)?.id === parameter("kernel") && [null, change.arch].includes(parameter("arch"));
  const current = items.find(isPicked) ?? items[0];
  const filtered = parameter("search") ?? parameter("effect");
  return (
    <>
      <Summary comparison={comparison} />
      <div class="columns list-and-detail">
        <Card title="Kernels" tools={<SearchBox hint="Name, file or condition" />}>
          <ChangeCounts
            comparison={comparison}
            current={parameter("effect")}
            link={(effect) => changedLink({ effect, offset: null })}
          />
          <div class="scrolls tall">
            <ChangeList changes={items} current={current} link={changedLink} />
          </div>
          {items.length === 0 &&
            (filtered ? (
              <Empty>
                No change matches.{" "}
                <a href={changedLink({ search: null, effect: null, offset: null })}>Clear the filters</a>
              </Empty>
            ) : (
              <Empty>No kernel differs. Choose other runs above, or two targets.</Empty>
            ))}
          <Pager page={comparison} />
        </Card>
        {current && <ChangeDetail change={current} sides={sides} />}
      </div>
      {counts.new_findings + counts.resolved_findings > 0 && (
        <div class="columns two">
          {counts.new_findings > 0 && (
            <Card title={counted(counts.new_findings, "new finding")}>
              <FindingList brief findings={new_findings} link={{ run: sides.head }} />
            </Card>
          )}
          {counts.resolved_findings > 0 && (
            <Card title={counted(counts.resolved_findings, "resolved finding")}>
              <FindingList brief findings={resolved_findings} link={{ run: sides.base }} />
            </Card>
          )}
        </div>
      )}
    </>
  );
}

function Compare({ base, head }: { base: RunSummary; head: RunSummary }) {
  const runs = runChoices(useRuns());
  const archsOf = (summary: RunSummary) => summary.archs.map(({ arch }) => arch);
  // A run can only differ from itself between its targets.
  const byArch = base.run.id === head.run.id || (parameter("base_arch") ?? parameter("head_arch")) !== null;
  const head_arch = byArch ? (parameter("head_arch") ?? archsOf(head).at(-1) ?? null) : null;
  const base_arch = byArch ? (parameter("base_arch") ?? archsOf(base)[0] ?? null) : null;
  const sides: Sides = { base: base.run.id, head: head.run.id, base_arch, head_arch };
  const comparable = sides.base !== sides.head || base_arch !== head_arch;
  const query = {
    ...sides,
    effect: parameter("effect"),
    search: parameter("search"),
    offset: integerParameter("offset"),
    limit: 50,
  };
  // Classing all code takes a disassembler, so the figures show first.
  const quick = useApi<Comparison>(comparable ? withQuery("compare", query) : null);
  const thorough = useApi<Comparison>(
    comparable && quick.data && !quick.stale ? withQuery("compare", { ...query, thorough: true }) : null,
  );
  const comparison = thorough.data && !thorough.stale ? thorough : quick;

  const choose = (changed: Parameters) => navigate(withQuery("/compare", { ...sides, ...changed }));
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
  return (
    <>
      <div class="card row toolbar sides">
        <h1 class="unseen">Compare</h1>
        <nav class="tabs" aria-label="What to compare">
          <a href={withQuery("/compare", { head: sides.head })} aria-current={!byArch}>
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
      {comparable ? (
        <Await answer={comparison}>{(data) => <Result comparison={data} />}</Await>
      ) : (
        <Empty>
          Both sides are the same. Choose another run or target, or record one with <code>culens analyze</code>.
        </Empty>
      )}
    </>
  );
}

export function ComparePage() {
  useTitle("Compare");
  const summaryOf = (run: string | number | null | undefined) => (run ? `runs/${encodeURIComponent(run)}` : null);
  const head = useApi<RunSummary>(summaryOf(parameter("head") ?? parameter("run") ?? "latest"));
  const base = useApi<RunSummary>(
    head.stale ? null : summaryOf(parameter("base") ?? (head.data?.previous ?? head.data?.run)?.id),
  );
  // The last pair stays until both of the next have come.
  const pair = useRef<{ base: RunSummary; head: RunSummary }>(undefined);
  if (base.data && head.data && !base.stale) pair.current = { base: base.data, head: head.data };
  return (
    <Await answer={{ data: pair.current, error: head.error ?? base.error }}>
      {(props) => <Compare {...props} />}
    </Await>
  );
}
