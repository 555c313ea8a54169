// What the GPU is expected to do with one launch: the bound, and the cost of each memory access.

import { lineLink, parameter, setParameters } from "../address";
import type { Loaded } from "../api/client";
import type { Access, Bound, Prediction, PredictionAnswer } from "../api/prediction";
import {
  absent,
  assumptionsText,
  baseName,
  counted,
  countText,
  durationText,
  extentText,
  percentText,
  placeText,
  roundedText,
  wholePercentText,
} from "../format";
import { accessText, basisText, costNoun, excessText } from "../parts/accesses";
import { Card, plainChoices, Select } from "../parts/controls";
import { Facts, Meter } from "../parts/figures";
import { Await, Empty, Prose } from "../parts/states";

function Verdict({ bound }: { bound: Bound }) {
  return (
    <p class="verdict" role="status">
      <strong>At least {countText(bound.cycles)} cycles</strong>
      <span>
        or {durationText(bound.microseconds / 1000)} on {bound.gpu}, limited by {bound.unit_text}
      </span>
    </p>
  );
}

function wavesText({ waves, tail_loss }: Bound): string {
  if (waves === null) return "";
  if (waves < 1) return `under one: the grid fills ${wholePercentText(waves)} of the GPU`;
  return `${countText(waves)}, with ${percentText(tail_loss)} lost to the last`;
}

function Launch({
  prediction: { block, grid, warp_instructions, estimated, active_lanes, hot_loop, bound },
}: {
  prediction: Prediction;
}) {
  const facts = {
    Block: extentText(block),
    Grid: extentText(grid),
    "Warp instructions": `${estimated ? "about " : ""}${roundedText(warp_instructions)}`,
    "Active lanes": percentText(active_lanes),
    Waves: wavesText(bound),
    "Hot loop": hot_loop && (
      <>
        {counted(hot_loop.instructions, "instruction")}
        {hot_loop.line && (
          <>
            {" at "}
            <a class="place" href={lineLink(hot_loop.file, hot_loop.line)}>
              {baseName(placeText(hot_loop.file, hot_loop.line))}
            </a>
          </>
        )}
        : {hot_loop.text}
      </>
    ),
  };
  return <Facts facts={facts} />;
}

function Accesses({ accesses }: { accesses: Access[] }) {
  if (accesses.length === 0) return <Empty>It touches neither shared nor global memory.</Empty>;
  return (
    <div class="scrolls capped">
      <table class="accesses" aria-label="Memory accesses">
        <thead>
          <tr>
            <th>Line</th>
            <th>Access</th>
            <th class="number">Requests</th>
            <th class="number">Cost</th>
            <th class="number">To the ideal</th>
            <th class="number" title="The cost above the ideal, as a share of the work of the busiest unit">
              Waste
            </th>
            <th>Rests on</th>
          </tr>
        </thead>
        <tbody>
          {[...accesses.entries()]
            .sort(([, left], [, right]) => right.share - left.share)
            .map(([index, access]) => (
              <tr key={index}>
                <th>
                  <a class="place" href={lineLink(access.file, access.line, { access: index })}>
                    {baseName(placeText(access.file, access.line)) || "no line"}
                  </a>
                </th>
                <td>{accessText(access)}</td>
                <td class="number">{roundedText(access.requests)}</td>
                <td class="number">
                  {access.cost === null ? absent : `${roundedText(access.cost)} ${costNoun(access)}s`}
                </td>
                <td class={`number ${access.wasteful ? "warning strong" : ""}`}>{excessText(access)}</td>
                <td class="number">{access.share > 0 && wholePercentText(access.share)}</td>
                <td class="muted">{basisText(access)}</td>
              </tr>
            ))}
        </tbody>
      </table>
    </div>
  );
}

function Work({ prediction: { work, bound, grid } }: { prediction: Prediction }) {
  const busy = work.filter(({ cycles }) => cycles > 0);
  // Work is counted as if one SM did it all. A limit that all SMs share, such as the memory, is not among it.
  const blocks = grid.reduce((product, size) => product * size);
  if (!busy.some(({ unit }) => unit === bound.unit))
    busy.push({ ...bound, cycles: bound.cycles * Math.min(bound.sms, blocks) });
  busy.sort((left, right) => right.cycles - left.cycles);
  const most = busy[0]?.cycles ?? 1;
  return (
    <table aria-label="Work of each unit">
      <thead>
        <tr>
          <th>Part of the GPU</th>
          <th class="number">Work, to the busiest</th>
        </tr>
      </thead>
      <tbody>
        {busy.slice(0, 5).map(({ unit, unit_text, cycles }) => (
          <tr key={unit}>
            <td>{unit_text}</td>
            <td class="number">
              {wholePercentText(cycles / most)} <Meter share={cycles / most} />
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function PredictionCard({ arch, answer }: { arch: string; answer: Loaded<PredictionAnswer> }) {
  const gpus = answer.data?.gpus ?? [];
  const gpu = parameter("gpu") ?? answer.data?.prediction?.bound.gpu;
  const tools = gpu && gpus.length > 1 && (
    <Select
      label="GPU"
      value={gpu}
      choices={plainChoices(gpus)}
      onChoose={(name) => setParameters({ gpu: name })}
    />
  );
  return (
    <Card title={`Prediction for ${arch}`} id="prediction" tools={tools}>
      <Await answer={answer} label="Predicting">
        {({ prediction, note }) =>
          prediction ? (
            <>
              <Verdict bound={prediction.bound} />
              <Launch prediction={prediction} />
              {prediction.assumptions.length > 0 && (
                <p class="notice assumptions">
                  <b>Assumed:</b> {assumptionsText(prediction.assumptions)}. A <code>[[launch]]</code> entry in
                  culens.toml states the real launch.
                </p>
              )}
              <div class="columns wide-and-narrow">
                <Accesses accesses={prediction.accesses} />
                <Work prediction={prediction} />
              </div>
              <p class="muted footnote">
                <Prose
                  text={[
                    ...prediction.notes,
                    "This is worked out from the SASS, and not measured. Caches and latency are left out, so a real launch takes longer.",
                  ].join(" ")}
                />
              </p>
            </>
          ) : (
            <Empty>
              There is none: <Prose text={note ?? ""} />
            </Empty>
          )
        }
      </Await>
    </Card>
  );
}
