// An open page follows new analyses, those that are stopped, and settings that break.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { culens, expectRefusals, page, reads, region, see } from "./session.js";

const header = () => page.getByRole("banner").getByRole("status");

for (const [signal, run] of [
  ["SIGKILL", 11],
  ["SIGINT", 12],
])
  test(`a run that ${signal} ends is shown as stopped`, async () => {
    // The preprocessor waits for ever at a pipe that nobody writes to.
    execFileSync("mkfifo", [`${signal}.h`]);
    writeFileSync("stuck.cu", `#include "${signal}.h"\n`);
    writeFileSync("quick.cu", "__global__ void quick() {}\n");
    await page.goto("/build");
    const words = ["analyze", "quick.cu", "stuck.cu", "--arch", "sm_90", "--device-only", "--figures-only", "-j2"];
    const analysis = spawn(process.env.CULENS, words, { stdio: "ignore" });
    try {
      await see(page, `Run #${run} has finished 1 of 2 units so far`);
      await reads(header(), /1 of 2 units/);
    } finally {
      analysis.kill(signal);
      await once(analysis, "exit");
    }
    await see(page, `Run #${run} was stopped after 1 of 2 units`);
    await reads(header(), /Live/);
    await reads(page.locator(".tile", { hasText: "Critical path" }), /– the run is incomplete/);
    if (signal === "SIGINT") await see(region("Timeline"), "No compile finished before the run was stopped");
  });

test("a kernel that shares out its registers shows its roles, and gets no advice on occupancy", async () => {
  writeFileSync(
    "roles.cu",
    `__global__ void __launch_bounds__(384, 1) roles(int* data) {
       if (threadIdx.x < 128) asm volatile("setmaxnreg.dec.sync.aligned.u32 24;");
       else asm volatile("setmaxnreg.inc.sync.aligned.u32 240;");
       *data = 1;
     }`,
  );
  await culens("analyze", "roles.cu", "--arch", "sm_90a", "--device-only", "--figures-only");
  await page.goto("/kernels/roles");
  const card = region("Occupancy on sm_90a");
  await reads(card, /SM to itself.*24 and 240 registers a thread, which fit: of 3 warpgroups, 2 can have 240/);
  assert.equal(await card.getByRole("button").count(), 0);
});

test("an error in culens.toml is not shown as being offline", async () => {
  expectRefusals(500);
  await page.goto("/history");
  await reads(header(), /Live/);
  writeFileSync("culens.toml", "[[launch\n");
  await reads(page.locator(".banner"), /culens\.toml/);
  await reads(header(), /^✕ Error$/);
  rmSync("culens.toml");
  await reads(header(), /Live/);
});
