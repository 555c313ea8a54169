// A library's kernel with a long name, whose dynamic shared memory is not known: workshop/functors.cu.

import assert from "node:assert/strict";
import { test } from "node:test";
import { api, link, lit, narrow, onScreen, page, reads, region, rows, see, tabTo } from "./session.js";

const entryPoint = async () => (await api("runs/2/kernels/entry_point")).results[0];

test("a kernel has its short name on every page, and its whole name one key away", async () => {
  const { name, short_name } = await entryPoint();
  await narrow();
  assert.match(short_name, /Reverse/);
  for (const view of ["table", "heat", "gpus"]) {
    await page.goto(`/kernels?run=2&view=${view}&search=reverse`);
    await onScreen(rows().getByRole("link", { name: short_name, exact: true }));
  }
  await page.goto("/build?run=1&by=kernel");
  await page.getByRole("link", { name: short_name, exact: true }).first().click();
  await see(page.locator("h1"), short_name);
  const whole = page.getByLabel("Whole name and symbol");
  await tabTo(page.getByRole("button", { name: "Whole name" }));
  await page.keyboard.press("Enter");
  await see(whole, name);
  await page.reload();
  await onScreen(whole);
  await page.goBack();
  await whole.waitFor({ state: "detached" });
});

test("the list has room for a short name on a laptop, and names no target if there is only one", async () => {
  await page.goto("/kernels?run=10&search=reverse");
  await reads(rows(), /Reverse/);
  const isCut = (parts) => parts.some((part) => part.scrollWidth > part.clientWidth);
  assert.equal(await rows().locator("[role=gridcell], .kernel-name > *").evaluateAll(isCut), false);
  assert.equal(await page.getByRole("columnheader", { name: "Target" }).count(), 0);
});

test("a library's kernel stands at the user's line", async () => {
  await page.goto("/kernels?run=2&search=functors.cu");
  await reads(rows(), /functors\.cu:15$/);
  await link("Reverse").click();
  await reads(page.locator(".heading"), /Instantiated at src\/functors\.cu:15 Defined at src\/generic\.cuh:7/);
  await link("src/functors.cu:15").click();
  await reads(lit("Source"), /entry_point</);
  await onScreen(lit("Source"));
});

test("a line of the user's unfolds into the library's lines that were inlined there", async () => {
  await narrow();
  await page.goto("/kernels/entry_point?run=2&arch=sm_90&line=11");
  const inlined = page.getByRole("group", { name: "Inlined lines" });
  await tabTo(inlined.getByRole("button", { name: "Line 11 has code from 1 line of libraries" }));
  await page.keyboard.press("Enter");
  await reads(inlined.locator("tbody tr"), /^generic\.cuh:12 .* 1×/);
  await tabTo(link("generic.cuh:12", inlined));
  await page.keyboard.press("Enter");
  await page.reload();
  await reads(lit("SASS"), /LDS/);
  await onScreen(link("generic.cuh:12", inlined));
  await page.goBack();
  await page.goBack();
  await inlined.getByRole("table").waitFor({ state: "detached" });
});

test("with unknown shared memory the occupancy is an upper bound, until the user gives the size", async () => {
  await page.goto("/kernels?run=2&search=reverse");
  await reads(rows(), /≥ 0 B .* 256 ≤ 100%/);
  await page.goto("/kernels?run=2&search=reverse&view=heat&metric=occupancy");
  await reads(rows(), /≤ 100% ≤ 100%/);
  await page.goto("/compare?base=2&head=2&search=reverse");
  await reads(region("Change").locator("tbody tr"), /≥ 0 B .*≤ 100%/);

  await page.goto("/kernels/entry_point?run=2&metric=occupancy");
  await reads(region("Figures").locator("tbody tr"), /≤ 100%/);
  await see(region("History"), "only a limit");
  await reads(
    region("Occupancy on sm_90"),
    /At most 100%.*depends on room.*is not known.*dynamic_shared.*\[\[launch/,
  );
  await page.getByLabel("Shared bytes per block, exactly").fill("40000");
  await reads(region("Occupancy on sm_90: what if").getByRole("status"), /^62\.5%/);
});

test("a kernel's page lists its launches, or else the occupancy at each usual block", async () => {
  await page.goto("/kernels/transpose?run=2");
  await reads(region("Launches").locator("tbody tr"), /^src\/memory\.cu:16 32 × 32 128 × 128 0 B/);
  await page.goto("/kernels/halve_0?run=2");
  await reads(region("Occupancy on sm_90"), /block size is not known.*100% at 64, .*100% at 1024/);
});
