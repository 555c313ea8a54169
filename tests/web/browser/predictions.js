// The predictions for workshop/memory.cu, whose tile loses its padding in run 2.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  culens,
  eventually,
  hasFocus,
  link,
  lit,
  narrow,
  onScreen,
  page,
  reads,
  region,
  rows,
  search,
  see,
  tabTo,
} from "./session.js";

const transpose = "/kernels/transpose?run=2&arch=sm_90";
const card = () => region("Prediction for sm_90");
const picture = () => region("Memory access").getByRole("img");
const draws = (pattern) =>
  eventually(async () => assert.match(await picture().getAttribute("aria-label"), pattern));

async function printedBound(...words) {
  const { stdout } = await culens("predict", "transpose", "--arch", "sm_90", "--format", "json", ...words);
  return JSON.parse(stdout).kernels[0].bound.cycles;
}
/** As the pages round it. */
const rounded = (cycles) =>
  cycles < 10_000 ? cycles.toLocaleString("en-US") : `${Number((cycles / 1000).toPrecision(3))} k`;

test("a cost in either margin opens the lane picture, which survives Back, Forward, a reload and a link", async () => {
  await page.goto(`${transpose}#code`);
  const conflict = /takes 32 wavefronts.*bank/;
  await region("Source pane").locator(".note.costly", { hasText: "32×" }).click();
  await reads(lit("Source"), /turned = tile/);
  await draws(conflict);
  await onScreen(region("Memory access").locator("figcaption"));
  await onScreen(lit("SASS").filter({ hasText: "LDS" }));
  await see(region("Memory access"), "16.8 M wavefronts in 524 k requests, where 524 k would do");
  await page.getByRole("button", { name: "Close the picture" }).click();
  await picture().waitFor({ state: "detached" });

  await region("SASS pane").locator(".note.costly", { hasText: "32×" }).click();
  await reads(lit("SASS"), /LDS/);
  await draws(conflict);
  const pasted = page.url();
  await page.reload();
  await draws(conflict);
  await page.goBack();
  await picture().waitFor({ state: "detached" });
  await page.goForward();
  await draws(conflict);
  await page.goto("/");
  await page.goto(pasted);
  await onScreen(region("Memory access").locator("figcaption"));
  await onScreen(lit("SASS"));
});

test("the keys lead from the table of accesses to each line's picture, at 1024 px", async () => {
  await narrow();
  await page.goto(transpose);
  await reads(card().locator(".accesses tbody tr"), /memory\.cu:5 .* 32×/);
  await tabTo(link("memory.cu:5", card()));
  await page.keyboard.press("Enter");
  await hasFocus(page.getByRole("textbox", { name: "Source" }));
  await draws(/takes 32 wavefronts/);
  await onScreen(region("Memory access").locator("figcaption"));
  await page.keyboard.press("ArrowDown");
  await draws(/touches 4 sectors of 32 B and uses 128 B/);
  await page.keyboard.press("ArrowUp");
  await page.keyboard.press("ArrowUp");
  await page.keyboard.press("ArrowUp");
  await tabTo(link("shared store", region("Memory access")));
  await page.keyboard.press("Enter");
  await draws(/1 wavefront, with no bank conflict/);
});

test("an access that depends on data has no number, and an assumed argument is named", async () => {
  await page.goto("/kernels/column?run=2&arch=sm_90&line=12");
  await reads(region("Memory access"), /come from data in memory/);
  await see(region("Source pane").locator(".note.cost"), "data");
  await reads(card(), /Assumed:.*stride = /);
  await page.goto("/kernels?run=2&search=column&arch=sm_90");
  await reads(rows().getByTitle(/This assumes .*stride = /), /^\?\d/);
});

test("the bound is the command line's, on the kernel's page, in the table, in history and in comparisons", async () => {
  const [before, after] = [await printedBound("--run", "1"), await printedBound("--run", "2")];
  assert.ok(after > before);
  const step = new RegExp(`Min cycles ${rounded(before)} → ${rounded(after)}`);
  await page.goto(`${transpose}&metric=bound_cycles`);
  await see(card(), `At least ${after.toLocaleString("en-US")} cycles`);
  await page.getByRole("img", { name: /^Min cycles over/ }).waitFor();
  await reads(page.getByRole("list", { name: "Steps on sm_90" }), step);
  await link("Make it all worse", region("History")).click();
  await reads(region("Kernels").getByRole("listitem").filter({ hasText: "sm_90" }), step);
  await see(region("Change"), after.toLocaleString("en-US"));

  await page.goto("/kernels?run=2&arch=sm_90");
  await search(`transpose bound>${before}`);
  await reads(rows(), new RegExp(`^transpose .* ${rounded(after)} `));
  await page.goto("/kernels?run=2&arch=sm_90");
  await link("Min cycles").click();
  await see(page, "Min cycles ↓");
  const { kernels } = JSON.parse((await culens("report", "2", "--arch", "sm_90", "--format", "json")).stdout);
  const [slowest] = kernels.sort((left, right) => right.bound_cycles - left.bound_cycles);
  await reads(rows(), new RegExp(`^${slowest.family} `));
});

test("a comparison names the access that got worse, and leads to its picture", async () => {
  await page.goto("/compare?head=2&search=transpose&arch=sm_90");
  await reads(region("Kernels").getByRole("listitem"), /shared load of 4 B on line 5 1× → 32×/);
  await region("Kernels").getByRole("listitem").filter({ hasText: "sm_90" }).click();
  const changed = page.getByRole("table", { name: "Accesses that changed" });
  await reads(changed.locator("tbody tr"), /^memory\.cu:5 shared load of 4 B 1× → 32× \d+% the launch/);
  await link("memory.cu:5", changed).click();
  await draws(/takes 32 wavefronts/);
  await onScreen(lit("Source"));

  await page.goto("/compare?head=2&search=hungry");
  await reads(region("Change"), /Its hot loop, now \d+ instructions, changed: .*LDL\S* 0 → \d+/);
});

test("a grid that cannot fill the GPU says so, and what limits the launch leads the list of its work", async () => {
  await page.goto("/kernels/many<2>?run=2&arch=sm_90");
  await reads(card(), /under one: the grid fills <1% of the GPU/);
  const [, limit] = /limited by (.*)/.exec(await card().getByRole("status").innerText());
  await reads(
    card().getByRole("table", { name: "Work of each unit" }).locator("tbody tr"),
    new RegExp(`^${limit} 100%`),
  );
});

test("the bound is restated for another GPU", async () => {
  await page.goto(transpose);
  await reads(card().getByRole("status"), /on H100/);
  await card().getByLabel("GPU").selectOption("H200");
  const cycles = await printedBound("--run", "2", "--gpu", "H200");
  const check = () =>
    reads(card().getByRole("status"), new RegExp(`${cycles.toLocaleString("en-US")} cycles.*on H200`));
  await check();
  await page.reload();
  await check();
  await page.goBack();
  await reads(card().getByRole("status"), /on H100/);
});
