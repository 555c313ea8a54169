// Occupancy against each resource, with what-if sliders. Every figure is the server's.

import { adjustParameters, endGesture, integerParameter, parameter, setParameters, withQuery } from "../address";
import { useApi } from "../api/client";
import type { Calculation, CalculatorInputs, Cliff, KernelResult, Occupancy } from "../api/types";
import { OccupancyCurve } from "../charts/occupancy_curve";
import { bytesText, counted, countText, limitersText, percentText } from "../format";
import { Card, Checkbox } from "../parts/controls";
import { Delta } from "../parts/figures";
import { Await, Empty } from "../parts/states";
import { LaunchNotes } from "./kernel_launches";

export const noWhatIf = { block: null, registers: null, shared: null, opted_in: null };

/** `limit` is the most that can be asked. More than the GPU allows gets the answer that it cannot launch. */
const resources = [
  {
    key: "block",
    title: "Threads per block",
    least: 1,
    limit: 999_999,
    step: 32,
    tick: 256,
    text: (amount: number) => counted(amount, "thread"),
    tickText: countText,
  },
  {
    key: "registers",
    title: "Registers per thread",
    least: 1,
    limit: 255,
    step: 1,
    tick: 32,
    text: (amount: number) => counted(amount, "register"),
    tickText: countText,
  },
  {
    key: "shared",
    title: "Shared bytes per block",
    least: 0,
    limit: 999_999_999,
    step: 128,
    tick: 65536,
    text: (amount: number) => `${countText(amount)} B`,
    tickText: bytesText,
  },
] as const;

type Amounts = Record<(typeof resources)[number]["key"], number>;

function cliffText({ resource, change, blocks_per_sm }: Cliff): string {
  const amount = Math.abs(change);
  const what =
    resource === "registers"
      ? `${counted(amount, "register")} ${change < 0 ? "fewer" : "more"}`
      : `${countText(amount)} B ${change < 0 ? "less" : "more"}`;
  return `${change < 0 ? "↗" : "↘"} ${what}: ${blocks_per_sm > 0 ? counted(blocks_per_sm, "block") : "cannot launch"}`;
}

const within = ({ least, limit }: { least: number; limit: number }, amount: number) =>
  Math.min(Math.max(Math.round(amount), least), limit);

function Verdict({
  calculation: { occupancy, max_warps_per_sm },
  compiled,
  optedIn,
  atMost,
  stale,
}: {
  calculation: Calculation;
  compiled: Occupancy;
  optedIn: boolean;
  atMost: boolean;
  stale?: boolean;
}) {
  const { fraction, blocks_per_sm, warps_per_sm, limiters, needs_opt_in } = occupancy;
  return (
    <p class="verdict" role="status" aria-busy={stale}>
      {blocks_per_sm > 0 ? (
        <>
          <strong>
            {atMost && "At most "}
            {percentText(fraction)}
          </strong>
          <Delta before={compiled.fraction} after={fraction} unit="fraction" lowerIsWorse />
        </>
      ) : (
        <strong class="error">✕ Cannot launch</strong>
      )}
      <span>
        {blocks_per_sm > 0 &&
          `${counted(blocks_per_sm, "block")} and ${warps_per_sm} of ${max_warps_per_sm} warps per SM, `}
        limited by {limitersText(limiters)}
        {needs_opt_in && !optedIn && ". More than 48 KiB needs the opt-in, by cudaFuncSetAttribute"}
      </span>
      {stale && <span class="spinner">Updating…</span>}
    </p>
  );
}

function Calculator({
  result,
  inputs,
  occupancy,
}: {
  result: KernelResult;
  inputs: CalculatorInputs;
  occupancy: Occupancy;
}) {
  const { arch } = result;
  const compiled: Amounts = {
    block: inputs.block,
    registers: inputs.registers,
    shared: inputs.shared + inputs.dynamic_shared,
  };
  const amounts = { ...compiled };
  for (const resource of resources)
    amounts[resource.key] = within(resource, integerParameter(resource.key) ?? compiled[resource.key]);
  const optedIn = (parameter("opted_in") ?? String(inputs.opted_in)) === "true";
  const moved = Object.keys(noWhatIf).some((key) => parameter(key) !== null);
  const answer = useApi<Calculation>(
    withQuery("occupancy", {
      ...inputs,
      arch,
      ...amounts,
      shared: 0,
      dynamic_shared: amounts.shared,
      opted_in: optedIn,
    }),
  );
  const choice = (key: keyof Amounts, amount: number) => ({ [key]: amount === compiled[key] ? null : amount });
  const set = (key: keyof Amounts, amount: number) => setParameters(choice(key, amount));

  // Until the user says how much shared memory there is, no gain can be promised.
  const atMost = result.upper_bound && parameter("shared") === null;
  // A kernel that is meant to fill an SM gets no advice either.
  const advises = !atMost && !(result.built_for_one_block && !moved && occupancy.blocks_per_sm > 0);
  const tools = (
    <>
      {moved && <button onClick={() => setParameters(noWhatIf)}>Back to as compiled</button>}
      <Checkbox
        label="Opted in above 48 KiB"
        checked={optedIn}
        onToggle={(on) => setParameters({ opted_in: on === inputs.opted_in ? null : on })}
      />
    </>
  );
  return (
    <Card title={`Occupancy on ${arch}${moved ? ": what if" : ""}`} tools={tools}>
      <Await answer={{ ...answer, stale: false }}>
        {(calculation) => (
          <>
            <Verdict
              calculation={calculation}
              compiled={occupancy}
              optedIn={optedIn}
              atMost={atMost}
              stale={answer.stale}
            />
            <div class="columns three">
              {resources.map(({ key, title, least, limit, step, ...axis }) => {
                const { fraction, cliffs, best_block, best_fraction } = calculation.occupancy;
                const own = answer.stale
                  ? []
                  : cliffs.filter(({ resource }) => resource === key && (advises || (atMost && key === "shared")));
                const plateaus = calculation.curves[key];
                const most = plateaus.at(-1)?.to ?? least;
                const onInput = ({ currentTarget: input }: { currentTarget: HTMLInputElement }) => {
                  if (Number.isNaN(input.valueAsNumber)) return;
                  const amount = within({ least, limit }, input.valueAsNumber);
                  input.value = String(amount);
                  adjustParameters(key, choice(key, amount));
                };
                const onBlur = ({ currentTarget: input }: { currentTarget: HTMLInputElement }) => {
                  input.value = String(amounts[key]);
                  endGesture();
                };
                return (
                  <figure key={key}>
                    <figcaption class="row spread">
                      {title}
                      <input
                        type="number"
                        aria-label={`${title}, exactly`}
                        min={least}
                        max={limit}
                        value={amounts[key]}
                        onInput={onInput}
                        onBlur={onBlur}
                      />
                    </figcaption>
                    <OccupancyCurve
                      {...axis}
                      title={title}
                      plateaus={plateaus}
                      cliffs={own.map(({ change }) => amounts[key] + change)}
                      onPick={(amount) => set(key, amount)}
                      now={{
                        amount: amounts[key],
                        fraction: plateaus.find(({ to }) => to >= amounts[key])?.fraction ?? fraction,
                      }}
                      compiled={moved ? { amount: compiled[key], fraction: occupancy.fraction } : undefined}
                    />
                    <input
                      type="range"
                      aria-label={title}
                      min={0}
                      max={most}
                      step={step}
                      value={amounts[key]}
                      onInput={onInput}
                      onPointerUp={endGesture}
                      onBlur={endGesture}
                    />
                    <div class="row tight cliffs">
                      {own.map((cliff) => (
                        <button key={cliff.change} onClick={() => set(key, amounts[key] + cliff.change)}>
                          {cliffText(cliff)}
                        </button>
                      ))}
                      {key === "block" && inputs.max_threads !== null && inputs.max_threads < most && (
                        <span class="muted">Its launch bounds allow {inputs.max_threads}.</span>
                      )}
                      {key === "block" && advises && best_block !== null && (best_fraction ?? 0) > fraction && (
                        <button onClick={() => set(key, best_block)}>
                          ↗ {counted(best_block, "thread")}: {percentText(best_fraction)}
                        </button>
                      )}
                    </div>
                  </figure>
                );
              })}
            </div>
            <LaunchNotes result={result} occupancy={occupancy} />
          </>
        )}
      </Await>
    </Card>
  );
}

export function OccupancyCard({ result }: { result: KernelResult }) {
  const { arch, calculator, occupancy, note } = result;
  if (calculator && occupancy) return <Calculator result={result} inputs={calculator} occupancy={occupancy} />;
  return (
    <Card title={`Occupancy on ${arch}`}>
      <Empty>
        There is none: {note ?? "the limits of this architecture are not known"}. Choose or compile a target such
        as sm_90.
      </Empty>
    </Card>
  );
}
