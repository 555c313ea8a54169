// One browser for all tests of a process, and ways to look at its page as a user does.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { after, afterEach, beforeEach } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { promisify } from "node:util";
import { laptop, launch } from "../chromium.js";

const { DASHBOARD, CULENS, PATIENCE_MS = 60_000 } = process.env;
const browser = await launch();
export const page = await browser.newPage({ baseURL: DASHBOARD, viewport: laptop, colorScheme: "light" });
page.setDefaultTimeout(Number(PATIENCE_MS));

const faults = [];
let expected = [];
page.on("console", (message) => ["error", "warning"].includes(message.type()) && faults.push(message.text()));
page.on("pageerror", (error) => faults.push(error.stack));
page.on("request", (request) => request.url().startsWith(DASHBOARD) || faults.push(`Loaded ${request.url()}`));

/** The browser itself logs each answer that is an error. */
export const expectRefusals = (status) => expected.push(`status of ${status}`);

beforeEach(async () => {
  expected = [];
  await page.setViewportSize(laptop);
  await page.emulateMedia({ colorScheme: "light" });
});
afterEach(async () => {
  assert.equal(await page.locator("body :is(img, script)").count(), 0, "a user's text became markup");
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), "it is too wide");
  await page.goto("about:blank");
  assert.deepEqual(
    faults.splice(0).filter((fault) => !expected.some((text) => fault.includes(text))),
    [],
  );
});
after(() => browser.close());

export const api = async (route) => (await page.request.get(`/api/v1/${route}`)).json();
export const culens = (...words) => promisify(execFile)(CULENS, words);
export const narrow = () => page.setViewportSize({ width: 1024, height: 768 });

export const region = (name) => page.getByRole("region", { name, exact: true });
export const link = (name, scope = page) => scope.getByRole("link", { name }).first();
export const rows = () => page.locator("[role=rowgroup] [role=row]");
export const lit = (pane) => region(`${pane} pane`).locator(".lit");
export const see = (scope, text) => scope.getByText(text).first().waitFor();
export const countIs = (locator, count) =>
  Promise.all([locator.nth(count - 1).waitFor(), locator.nth(count).waitFor({ state: "detached" })]);

/** Repeats the check until it throws no more. */
export async function eventually(check) {
  for (const deadline = Date.now() + Number(PATIENCE_MS); ; await pause(50))
    try {
      return await check();
    } catch (failure) {
      if (Date.now() > deadline) throw failure;
    }
}

export const reads = (locator, pattern) =>
  eventually(async () => assert.match((await locator.first().innerText()).replace(/\s+/g, " "), pattern));
export const hasFocus = (locator) =>
  eventually(async () => assert.ok(await locator.evaluate((element) => element.contains(document.activeElement))));

/** Within the window and under nothing else, without any scrolling. Of a long line of code, its start counts. */
export const onScreen = (locator) =>
  eventually(async () => {
    const shown = await locator.first().evaluate((element) => {
      const { left, right, top, height } = element.getBoundingClientRect();
      const edges = element.matches(".cm-line") ? [left + 6] : [left + 2, right - 2];
      return edges.every((x) => element.contains(document.elementFromPoint(x, top + height / 2)));
    });
    assert.ok(shown, `${locator} is not on the screen`);
  });

/** Presses Tab until the element has the focus. */
export async function tabTo(locator) {
  await locator.waitFor();
  for (let presses = 0; presses < 150; presses++) {
    if (await locator.evaluate((element) => element === document.activeElement)) return;
    await page.keyboard.press("Tab");
  }
  assert.fail(`Tab does not reach ${locator}`);
}

export async function search(text) {
  await page.getByRole("searchbox").fill(text);
}

/** Waits until nothing on the page is loading. */
export async function settled() {
  await page.locator("main :is(h1, .failure)").first().waitFor({ state: "attached" });
  await eventually(async () => assert.equal(await page.locator(".spinner, [aria-busy=true]").count(), 0));
}
