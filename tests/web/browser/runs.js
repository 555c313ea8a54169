// Comparisons and trends choose and count as `culens diff` does. test_browser.py says how each run was made.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  countIs,
  culens,
  eventually,
  expectRefusals,
  link,
  onScreen,
  page,
  reads,
  region,
  search,
  see,
  settled,
} from "./session.js";

const chips = async (scope) =>
  (await scope.getByRole("navigation", { name: "Effects" }).innerText())
    .replace(/\s+/g, " ")
    .match(/\d[\d,]* [a-z ]+/g)
    .map((chip) => chip.trim())
    .join(", ");

/** The line of counts, such as "2 worse, 10 unchanged", and the run that the command took as its base. */
async function printedDiff(...words) {
  const [text, json] = await Promise.all([culens("diff", ...words), culens("diff", ...words, "--format", "json")]);
  return { counts: /(\d+ [a-z ]+, )*\d+ unchanged/.exec(text.stdout)[0], base: JSON.parse(json.stdout).base };
}

for (const [head, base, story, expected] of [
  [2, 1, "regressions", /worse/],
  [3, 2, "failed units", /4 not measured/],
  [4, 2, "a spill after a broken run", /2 (worse|added)/],
  [5, 2, "a commit after its uncommitted twin", /2 (worse|added)/],
  [8, 7, "an edit after a discarded experiment", /^2 removed, \d+ unchanged$/],
  [9, 7, "a part of the project", /not measured/],
  [10, 7, "other targets", /not measured|removed/],
])
  test(`the pages have the base and the counts of culens diff for ${story}`, async () => {
    const printed = await printedDiff("auto", String(head));
    assert.equal(printed.base.id, base);
    assert.match(printed.counts, expected);
    const reason = `Run #${base} is the base because ${printed.base.chosen_because}.`;
    await page.goto(`/?run=${head}`);
    const card = region(`Changes since run #${base}`);
    await see(card, reason);
    assert.equal(await chips(card), printed.counts);
    await link("Compare →").click();
    await see(page.locator(".facts"), /passes|fails/);
    await see(page, reason);
    assert.equal(await chips(page), printed.counts);
    if (head === 4 || head === 5) await reads(page.locator(".facts"), /fails: .*spill/);
  });

test("two targets of one run are counted as by culens diff", async () => {
  const { counts } = await printedDiff("2", "2", "--base-arch", "sm_80", "--head-arch", "sm_90");
  await page.goto("/compare?head=2");
  await link("Targets").click();
  await eventually(async () => assert.equal(await chips(page), counts));
});

test("a run of one file or one target is no improvement, and no spike in the trends", async () => {
  for (const run of [9, 10]) {
    await page.goto(`/?run=${run}`);
    await settled();
    assert.equal(await page.locator(".tiles .delta, .facts .delta").count(), 0);
  }
  await page.goto("/compare?head=9");
  await see(page, "covers only src/scores.cu");
  await settled();
  assert.equal(await page.locator(".facts .better.delta").count(), 0);
  await page.goto("/history");
  const row = (run) =>
    region("Runs")
      .getByRole("row")
      .filter({ has: page.getByRole("link", { name: `#${run}`, exact: true }) });
  await page.getByRole("img", { name: /^Kernels over 8 runs, from 127 to 151$/ }).waitFor();
  await reads(row(9), /part of the project/);
  assert.equal(await row(9).or(row(10)).locator(".delta").count(), 0);
  await reads(row(5), /▲/);
});

test("Compare names the checks that could not run", async () => {
  await page.goto("/compare?head=9");
  await link(/checks? not run/).click();
  await onScreen(region("What culens check reports").getByText("not run"));
});

test("Compare names the cause of each regression", async () => {
  await page.goto("/compare?head=2");
  const change = (name) => region("Kernels").getByRole("listitem").filter({ hasText: name });
  await reads(change("hungry"), /launch bounds none → \(1024\)/);
  await reads(change("scores<128>"), /dynamic shared memory 32,768 B → 65,536 B/);
  await link(/fails: /).click();
  await onScreen(region("What culens check reports").getByRole("listitem"));
});

test("a faulty search leaves Compare and its search box in place", async () => {
  expectRefusals(400);
  await page.goto("/compare?head=2");
  await search("registers>");
  await reads(region("Kernels").getByRole("alert"), /needs a number/);
  await page.keyboard.type("60");
  await reads(region("Kernels").getByRole("listitem"), /hungry/);
  await page.goto("/compare?head=2&search=foo>3");
  await region("Kernels").getByRole("alert").waitFor();
  assert.equal(await page.getByRole("searchbox").inputValue(), "foo>3");
});

test("choosing a base and then a head keeps comparing runs", async () => {
  await page.goto("/compare?base=1&head=2");
  await page.getByLabel("Base", { exact: true }).selectOption("2");
  await see(page, "Both sides are the same");
  await page.getByLabel("Head", { exact: true }).selectOption("4");
  await reads(region("Kernels").getByRole("listitem"), /more/);
  assert.equal(await page.getByLabel("Base target").count(), 0);
});

test("the compiler's message is on Build and Compare, and all failed units can be reached", async () => {
  for (const address of ["/?run=3", "/build?run=3", "/compare?head=3"]) {
    await page.goto(address);
    const failed = page.getByRole("group", { name: "Failed units of run #3" });
    await onScreen(failed.getByText("broken file 0"));
    await link("Next →", failed).click();
    await link("src/scores.cu", failed).click();
    await onScreen(region("Trajectory").getByText("broken scores"));
  }
});

test("a long list of findings has pages, and a page past its end shows the last one", async () => {
  await page.goto("/compare?head=2");
  const findings = page.getByRole("region", { name: /new findings$/ });
  for (const range of [/^11–20 of/, /^21–\d+ of/]) {
    await link("Next →", findings).click();
    await see(findings, range);
  }
  for (const [address, items] of [
    ["/?run=2&rule=double-precision&offset=400", region("Needs attention").getByRole("listitem")],
    ["/compare?head=4&offset=400", region("Kernels").getByRole("listitem")],
    ["/history?offset=400", region("Runs").locator("tbody tr")],
  ]) {
    await page.goto(address);
    await items.first().waitFor();
  }
});

test("the tile and the timeline have one critical path", async () => {
  await page.goto("/build?run=6");
  await reads(page.locator(".tile", { hasText: "Critical path" }), /scores\.cu/);
  await page.getByRole("img", { name: /critical path is in scores\.cu/ }).waitFor();
  await countIs(page.getByText(/Without the cache, the longest chain/), 1);
});
