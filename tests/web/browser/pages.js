// Drives every page against the server and the project that test_dashboard.py has set up.

import assert from "node:assert/strict";
import { rmSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { api, countIs, culens, expectRefusals, page, region, rows, see } from "./session.js";

const { MARKUP } = process.env;
const showCode = () => page.locator(".panes").scrollIntoViewIfNeeded();
const [, hungry] = (await api("runs/2/kernels/hungry")).results;

test("the overview leads with the worst, the changes and the trends", async () => {
  await page.goto("/?run=2");
  await see(page.locator("h1"), `Bound it ${MARKUP}`);
  assert.match(await region("Needs attention").locator(".findings li").first().innerText(), /launch-will-fail/);
  await see(region("Changes since run #1"), "2 worse");
  await countIs(region("Trends on main").locator("canvas"), 4);

  await page.getByRole("link", { name: "register-spill 1" }).click();
  await countIs(page.locator(".findings li"), 1);
  await page.locator(".findings .place").click();
  await region("Source pane").locator(".lit").waitFor();
  assert.match(page.url(), new RegExp(`/kernels/${hungry.id}\\?run=2`));
});

test("the table searches, sorts and folds by keyboard, and its address restores it", async () => {
  await page.goto("/");
  await region("Needs attention").waitFor();
  await page.keyboard.press("/");
  await page.locator("#search:focus").fill("tile< shared_bytes>0");
  await see(page, "2 kernels, 4 results, in 1 row");
  await page.getByRole("treegrid").focus();
  await page.keyboard.press("ArrowRight");
  await countIs(rows(), 5);
  await page.getByRole("link", { name: "Shared" }).click();
  await page.getByRole("link", { name: "Shared ↓" }).click();
  await see(rows().nth(1), "<script>");

  await page.reload();
  await see(rows().nth(1), "<script>");
  await page.getByRole("treegrid").focus();
  await page.keyboard.press("End");
  await page.keyboard.press("Enter");
  await see(page.locator("h1"), "tile<img>");
  await showCode();
  await see(region("Source pane"), `// ${MARKUP}</script>`);
});

test("the heat map and the GPU matrix say in text what they say in colour", async () => {
  await page.goto("/kernels?view=heat");
  await see(rows().first().locator(".heat-5").last(), String(hungry.registers));
  await page.getByLabel("Metric").selectOption("shared_bytes");
  await see(rows().first(), "64 KiB");
  await page.getByRole("link", { name: "GPUs" }).click();
  await see(page.getByRole("columnheader"), "H100");
  await see(rows().filter({ hasText: "staged" }), "fails");
  await see(rows().filter({ hasText: "hungry" }), "native");
});

test("the sliders show the server's occupancy", async () => {
  await page.goto(`/kernels/${hungry.id}?arch=sm_90`);
  const verdict = page.getByRole("region", { name: /^Occupancy on/ }).locator(".verdict");
  await see(verdict, `${hungry.occupancy.blocks_per_sm} blocks`);
  await countIs(region("Occupancy on sm_90").locator("canvas"), 3);
  await page.getByRole("slider", { name: "Registers per thread" }).fill("128");
  const { occupancy } = await api("occupancy?arch=sm_90&block=160&registers=128");
  assert.notEqual(occupancy.blocks_per_sm, hungry.occupancy.blocks_per_sm);
  await see(verdict, `${occupancy.blocks_per_sm} blocks`);
  assert.match(page.url(), /registers=128/);
  await page.getByRole("button", { name: "Back to as compiled" }).click();
  await see(verdict, `${hungry.occupancy.blocks_per_sm} blocks`);

  await page.goto("/kernels/staged");
  await see(verdict, "Cannot launch");
  await page.getByLabel("Opted in above 48 KiB").check();
  await see(verdict, "3 blocks");
});

test("source, PTX and SASS are linked, and history names the commit", async () => {
  await page.goto(`/kernels/${hungry.id}?arch=sm_90`);
  const lit = (pane) => region(`${pane} pane`).locator(".lit");
  await showCode();
  await region("Source pane").locator(".cm-line", { hasText: "+ 1.0f" }).click();
  await see(lit("PTX"), "fma.rn.f32");
  await see(lit("SASS"), "FFMA");

  await page.getByRole("button", { name: "Next spill" }).click();
  await see(lit("SASS"), /STL|LDL/);
  await region("SASS pane").locator(".note.spill").first().waitFor();
  await region("SASS pane").locator(".note.live-bar").first().waitFor();
  const line = await region("Source pane")
    .locator(".cm-line")
    .evaluateAll((lines) => lines.findIndex((each) => each.matches(".lit")) + 1);
  assert.match(page.url(), new RegExp(`line=${line}\\b`));

  const steps = page.getByRole("list", { name: "Steps on sm_90" }).getByRole("link");
  await countIs(steps, 1);
  assert.match(await steps.innerText(), /#2[^]*Bound it <img[^]*Spills 0 B →/);
});

test("the build page has a timeline, trajectories, costs and sizes", async () => {
  await page.goto("/build?run=1");
  await region("Timeline").locator("canvas").waitFor();
  await page.locator(".timeline").press("w");
  await page.waitForURL(/zoom=25.000-75.000/);
  await page.getByLabel("Unit", { exact: true }).selectOption({ index: 1 });
  await see(region("Trajectory"), "6 kernel results");
  await region("Trajectory").getByRole("button", { name: "ptxas sm_90" }).click();
  await see(page.getByLabel("Command"), /ptxas.*sm_90/);
  await region("Time and memory").getByRole("link", { name: "Kernel" }).click();
  await countIs(region("Time and memory").locator("tbody tr"), 8);

  const treemap = page.getByRole("img", { name: /of machine code/ });
  await treemap.locator("canvas").waitFor();
  await treemap.hover({ position: { x: 1270, y: 100 } });
  await see(page.locator(".tooltip"), "é&#%<i>.cu");
  await treemap.click({ position: { x: 100, y: 100 } });
  await see(page.locator("h1"), "hungry");

  await page.goto("/build");
  await see(region("Timeline"), "Its units came from the cache");
});

test("runs and targets compare down to the code", async () => {
  await page.goto("/compare?head=2");
  await see(page.locator(".facts"), "hungry.cu");
  await see(page.locator(".facts"), "fails:");
  await see(page.locator(".diff-added"), /\w/);
  await page.getByRole("button", { name: "Swap base and head" }).click();
  await see(region("Kernels"), /Spills .* → 0 B/);
  await page.getByRole("link", { name: "Targets" }).click();
  await page.getByRole("link", { name: "PTX" }).click();
  await see(region("#1 sm_80"), "ld.param");
  await see(region("#1 sm_90"), "ld.param");
});

test("history follows branches, in both themes", async () => {
  await page.goto("/history");
  await countIs(region("Runs").locator("tbody tr"), 3);
  await countIs(region("Trends").locator("canvas"), 8);
  await see(region("Runs").locator("tbody tr").nth(1), /▲ [\d.]+ K?i?B/);
  await page.getByLabel("Branch").selectOption("main");
  await countIs(region("Runs").locator("tbody tr"), 2);

  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await page.getByRole("button", { name: "Switch to the dark theme" }).click();
  await page.reload();
  await page.getByRole("button", { name: "Switch to the light theme" }).waitFor();
  assert.notEqual(await background(), light);
});

test("an open page follows an analysis", async () => {
  await page.goto("/");
  await see(page.locator("h1"), "Run #3");
  writeFileSync("src/broken.cu", "__global__ void broken() { undeclared(); }\n");
  await assert.rejects(culens("analyze", "src/broken.cu", "--arch", "sm_80", "--device-only"), { code: 1 });
  await see(page.locator("h1"), "Run #4");
  await see(region("Needs attention"), '"undeclared" is undefined');
  await page.keyboard.press("[");
  await see(page.locator("h1"), "Run #3");
});

test("a binary's run says what it lacks", async () => {
  await culens(
    "export",
    "src/hungry.cu",
    "--run",
    "2",
    "--what",
    "cubin",
    "--arch",
    "sm_90",
    "-o",
    "hungry.cubin",
  );
  await culens("inspect", "hungry.cubin");
  await page.goto("/");
  await see(page, "not stated for this run");
  await page.goto("/kernels/hungry");
  await see(region("Source pane"), "No source is stored");
  await see(region("SASS pane"), "--keep-code");
  await see(region("Prediction for sm_90"), /Assumed:.*grid/);
  await page.goto("/build");
  await see(region("Timeline"), "No compiler ran");
});

test("missing things say what to do", async () => {
  await page.goto("/kernels/nothing");
  await see(page.getByRole("alert"), "has no kernel 'nothing'");
  expectRefusals(404);
  await page.getByRole("link", { name: "Search the kernels" }).click();
  await page.getByRole("searchbox").fill("nothing");
  await see(page, "Clear the filters");
  await page.goto("/history");
  await countIs(region("Runs").locator("tbody tr"), 5);
  await page.waitForLoadState("networkidle");
  rmSync(".culens", { recursive: true });
  await see(page, "No run yet");
});
