// The pages say what the command line says.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  countIs,
  culens,
  eventually,
  expectRefusals,
  link,
  page,
  reads,
  region,
  rows,
  search,
  see,
} from "./session.js";

const verdict = () => page.getByRole("region", { name: /^Occupancy on/ }).locator(".verdict");
const row = (text) => rows().filter({ hasText: text });

test("conditions take the columns' headings and units, as on the command line", async () => {
  await page.goto("/kernels?run=2&fold=false");
  for (const condition of [
    "regs>60",
    "stack>0",
    "shared>0",
    "code>3000",
    "spills>1KiB",
    "occupancy=50%",
    "shared_bytes>16000",
  ]) {
    const { stdout } = await culens("report", "2", "--where", condition, "--format", "json");
    const { length } = JSON.parse(stdout).kernels;
    assert.ok(length > 0, condition);
    await search(condition);
    await page.waitForURL((url) => url.searchParams.get("search") === condition);
    await page.locator(".grid[aria-busy=false]").waitFor();
    await reads(page.locator("footer [role=status]"), new RegExp(` ${length} results?,`));
  }
  await reads(row("scores<128>"), /64 KiB .*fails/);
});

test("a name is completed, and an unknown one lists the known ones", async () => {
  expectRefusals(400);
  await page.goto("/kernels?run=2");
  await page.getByRole("searchbox").pressSequentially("hungry reg");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await page.keyboard.type("60");
  assert.equal(await page.getByRole("searchbox").inputValue(), "hungry registers>60");
  await countIs(rows(), 1);
  await search("foo>3");
  await reads(page.getByRole("alert"), /'foo' is no figure.* registers \(regs\), spills/);
  await search("spills>some");
  await reads(page.getByRole("alert"), /needs a number, as in spills>1KiB/);
});

test("a kernel that never opts in cannot launch with more than 48 KiB", async () => {
  await page.goto("/kernels/hungry?run=2");
  assert.equal(await page.getByLabel("Opted in above 48 KiB").isChecked(), false);
  await page.getByLabel("Shared bytes per block, exactly").fill("50000");
  await reads(verdict(), /Cannot launch.*opt-in/);
  await page.getByLabel("Opted in above 48 KiB").check();
  await reads(verdict(), /1 block/);
});

test("a kernel's page counts its dynamic shared memory", async () => {
  await page.goto("/kernels/scores<128>?run=2");
  await reads(region("Figures").locator("tbody tr"), /fails shared memory .* 65,536 B dynamic/);
});

test("a callee's spills are the same in the list and in the finding", async () => {
  const { stdout } = await culens("show", "caller", "--run", "2", "--arch", "sm_90", "--format", "json");
  const [{ spill_stores, spill_loads, functions }] = JSON.parse(stdout).kernels;
  const total = functions.reduce(
    (sum, each) => sum + each.spill_stores + each.spill_loads,
    spill_stores + spill_loads,
  );
  assert.ok(total > spill_stores + spill_loads);
  await page.goto("/kernels/caller?run=10");
  const figure = String(total).replace(/(\d)(\d{3})$/, "$1,?$2");
  await reads(region("Figures").locator("tbody tr"), new RegExp(` ${figure} B`));
  await reads(region("Findings"), new RegExp(`${figure} bytes`));
});

test("the what-if boxes hold what was answered, and an old answer is marked", async () => {
  await page.goto("/kernels/many<2>?run=2");
  const threads = page.getByLabel("Threads per block, exactly");
  await threads.fill("1024");
  await reads(verdict(), /2 blocks/);
  await threads.fill("4096");
  await reads(verdict(), /Cannot launch/);
  await threads.fill("");
  await page.keyboard.press("Tab");
  assert.equal(await threads.inputValue(), "4096");
  await page.getByLabel("Registers per thread, exactly").fill("999");
  assert.equal(await page.getByLabel("Registers per thread, exactly").inputValue(), "255");

  // A slow network.
  let arrive;
  const held = new Promise((resolve) => (arrive = resolve));
  await page.route("**/occupancy?*", (route) => held.then(() => route.fallback()));
  await threads.fill("128");
  await reads(verdict(), /Cannot launch.*Updating…/);
  arrive();
  await reads(verdict(), /2 blocks(?!.*Updating)/);
  await page.unrouteAll({ behavior: "wait" });
});

test("a launch that fails is never 0%, and a folded row says how much of it fails", async () => {
  await page.goto("/kernels?run=2&search=scores");
  await reads(rows(), /1 of 2 fails/);
  await page.goto("/kernels?run=2&search=scores&view=heat&metric=occupancy&fold=false");
  await reads(row("scores<128>"), /^scores<128> ✕ fails ✕ fails/);
  await page.goto("/compare?head=2&search=scores<128");
  await reads(region("Kernels").getByRole("listitem"), /Occupancy [\d.]+% → ✕ fails/);
  await reads(region("Change").locator("tbody tr").last(), /✕ fails/);
  await page.goto("/kernels/scores<128>?run=2&metric=occupancy");
  await region("History")
    .getByRole("img", { name: /^Occupancy over .* to ✕ fails$/ })
    .waitFor();
});

test("the GPUs' gaps are those of the kernels that are listed", async () => {
  await page.goto("/kernels?run=2&view=gpus");
  const heading = (gpu) => page.getByRole("columnheader").filter({ hasText: gpu });
  await reads(heading("H100"), /1 gap/);
  await search("hungry");
  await reads(heading("H100"), /runs all/);
  await reads(heading("T4"), / 1 gap$/);
});

test("names sort by their numbers", async () => {
  await page.goto("/kernels?run=2&search=many&arch=sm_90&fold=false");
  await link("Kernel", page.getByRole("treegrid")).click();
  await see(page, "Kernel ↑");
  await eventually(async () => {
    const names = await rows().getByRole("link").allInnerTexts();
    assert.deepEqual(names.slice(0, 3), ["many<1>", "many<2>", "many<3>"]);
  });
});
