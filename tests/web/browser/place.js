// Back, Forward, a reload and links keep the user's place.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  countIs,
  eventually,
  hasFocus,
  link,
  lit,
  onScreen,
  page,
  reads,
  region,
  rows,
  search,
  see,
  settled,
} from "./session.js";

const status = () => page.locator("footer [role=status]");
const hungry = "/kernels/hungry?run=2";

test("Back undoes one choice at a time, and Forward makes it again", async () => {
  await page.goto("/?run=2");
  await link("Kernels", page.getByRole("navigation", { name: "Main" })).click();
  await page.getByRole("searchbox").pressSequentially("scores", { delay: 150 });
  await reads(status(), /2 kernels, 4 results/);
  await page.getByLabel("Target").selectOption("sm_80");
  await reads(status(), /2 kernels, 2 results/);
  await page.getByLabel("Sort").selectOption("name");
  await see(page, "Kernel ↑");

  await page.goBack();
  await page.getByText("Kernel ↑").waitFor({ state: "detached" });
  await reads(status(), /2 kernels, 2 results/);
  await page.goBack();
  await reads(status(), /2 kernels, 4 results/);
  await page.goBack();
  await reads(status(), /^1\d\d kernels/);
  assert.equal(await page.getByRole("searchbox").inputValue(), "");
  await page.goForward();
  await reads(status(), /2 kernels, 4 results/);
  assert.equal(await page.getByRole("searchbox").inputValue(), "scores");
});

test("a drag of a slider is one step back, and hardly rewrites the address", async () => {
  await page.goto(hungry);
  const slider = page.getByRole("slider", { name: "Registers per thread" });
  await slider.hover();
  await settled();
  let rewrites = 0;
  const count = () => (rewrites += 1);
  page.on("framenavigated", count);
  const { x, y, width, height } = await slider.boundingBox();
  await page.mouse.move(x + width / 4, y + height / 2);
  await page.mouse.down();
  const started = Date.now();
  await page.mouse.move(x + width, y + height / 2, { steps: 40 });
  await page.mouse.up();
  await page.waitForURL(/registers=255/);
  page.off("framenavigated", count);
  // Safari, the strictest, allows 100 in 30 seconds.
  assert.ok(rewrites <= 3 + (Date.now() - started) / 300, `${rewrites} changes of the address`);
  await page.goBack();
  await region("Occupancy on sm_90").waitFor();
  assert.equal(await slider.inputValue(), "64");
});

test("zooming the timeline by many steps is one step back", async () => {
  await page.goto("/build?run=1");
  await region("Timeline")
    .locator("canvas")
    .click({ position: { x: 5, y: 5 } });
  for (const key of "wwwdd") await page.keyboard.press(key);
  await page.waitForURL(/zoom=/);
  await page.goBack();
  await region("Timeline").waitFor();
  assert.ok(page.url().endsWith("/build?run=1"));
});

test("Back and a reload return to the same row of a long list", async () => {
  await page.goto("/kernels?run=2&fold=false&sort=name&arch=sm_90");
  await rows().first().hover();
  await page.mouse.wheel(0, 3500);
  const far = link("many<90>");
  await onScreen(far);
  await far.click();
  await reads(page.locator("h1"), /many<90>/);
  await page.goBack();
  await onScreen(far);
  await page.reload();
  await onScreen(far);
  await search("many");
  await onScreen(link("many<1>"));
  await page.goBack();
  await onScreen(far);
});

test("Back returns to the same part of a long page", async () => {
  await page.goto("/build?run=1&by=kernel");
  const kernel = link("hungry", region("Time and memory"));
  await settled();
  await page.mouse.wheel(0, 600);
  await onScreen(kernel);
  await kernel.click();
  await reads(page.locator("h1"), /hungry/);
  await page.goBack();
  await settled();
  await onScreen(kernel);
});

test("a finding's link shows its line with the focus there, each time", async () => {
  await page.goto("/?run=2&rule=register-spill");
  await link(/hungry\.cu:\d+/).click();
  await region("SASS pane").locator(".cm-line").first().waitFor();
  await settled();
  await onScreen(lit("Source"));
  await hasFocus(region("Source pane"));

  const own = link(/hungry\.cu:\d+/, region("Findings"));
  const scroller = region("Source pane").locator(".cm-scroller");
  for (let times = 0; times < 2; times++) {
    await lit("Source").hover();
    await page.mouse.wheel(0, -5000);
    // The wheel scrolls later, and must not do so after the click.
    await eventually(async () => assert.equal(await scroller.evaluate((element) => element.scrollTop), 0));
    await own.click();
    await onScreen(lit("Source"));
    await hasFocus(region("Source pane"));
  }
  const pasted = page.url().replace(/#.*/, "");
  await page.goto("/");
  await page.goto(pasted);
  await onScreen(lit("Source"));
});

test("a finding's link keeps the architecture and the what-if", async () => {
  for (const arch of ["sm_80", "sm_90"]) {
    await page.goto(`${hungry}&arch=${arch}&registers=32`);
    await link(/hungry\.cu:\d+/, region("Findings")).click();
    await onScreen(lit("Source"));
    await reads(region(`Occupancy on ${arch}: what if`), /2 blocks/);
  }
});

test("Next spill starts at the chosen line and goes line by line, and a spill count leads to its spills", async () => {
  await page.goto(`${hungry}&line=128`);
  const next = page.getByRole("button", { name: "Next spill" });
  await next.click();
  await reads(lit("SASS"), /STL|LDL/);
  await reads(lit("Source"), /\+ 1\.0f/);
  await next.click();
  await reads(lit("Source"), /data\[.*\] = live/);
  await onScreen(lit("SASS"));
  await page.reload();
  await countIs(lit("SASS"), 1);
  await page.goBack();
  await reads(lit("Source"), /\+ 1\.0f/);

  await region("Source pane").locator(".note.spill").first().click();
  await reads(lit("Source"), /live\[i\] = data/);
  await countIs(lit("SASS"), 1);
  await reads(lit("SASS"), /STL|LDL/);
  await onScreen(lit("SASS"));
});

test("every view is the same after a reload, Back and Forward", async () => {
  const views = [
    ["/?run=2", () => link("Next →").click(), () => see(page, /^9–16 of/)],
    ["/kernels?run=2", () => link("Heat map").click(), () => page.locator(".heat-legend").waitFor()],
    ["/kernels?run=2&search=scores", () => page.getByLabel("Unfold").click(), () => countIs(rows(), 5)],
    [
      hungry,
      () => page.getByLabel("Metric").selectOption("spills"),
      () => page.getByRole("img", { name: /^Spills over/ }).waitFor(),
    ],
    [
      "/build?run=1",
      () => page.getByRole("button", { name: "ptxas sm_80" }).click(),
      () => reads(page.getByLabel("Command"), /sm_80/),
    ],
    [
      "/compare?head=2",
      () => link("scores<128>").click(),
      () => reads(region("Change").locator("h2"), /scores<128>/),
    ],
    [
      "/history",
      () => page.getByLabel("Target").selectOption("sm_80"),
      () => eventually(async () => assert.equal(await page.getByLabel("Target").inputValue(), "sm_80")),
    ],
  ];
  for (const [address, choose, check] of views) {
    await page.goto(address);
    await choose();
    await check();
    await page.reload();
    await check();
    await page.goBack();
    assert.ok(page.url().endsWith(address));
    await page.goForward();
    await check();
  }
});
