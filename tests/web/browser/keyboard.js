// The keyboard alone, a small window, and both themes.

import assert from "node:assert/strict";
import { test } from "node:test";
import { hasFocus, link, lit, narrow, onScreen, page, reads, region, rows, settled, tabTo } from "./session.js";

/** The texts whose contrast with what lies behind them is under the 4.5:1 of WCAG. Runs in the browser. */
function faintTexts() {
  const paint = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const luminance = (colors) => {
    for (const color of colors) {
      paint.fillStyle = color;
      paint.fillRect(0, 0, 1, 1);
    }
    const [red, green, blue] = [...paint.getImageData(0, 0, 1, 1).data].map((byte) =>
      byte <= 10 ? byte / 3294 : ((byte / 255 + 0.055) / 1.055) ** 2.4,
    );
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
  };
  const faint = new Set();
  for (const element of document.body.querySelectorAll(":not(svg *, option)")) {
    const text = [...element.childNodes].find((node) => node.nodeType === Node.TEXT_NODE && /\w/.test(node.data));
    if (!text || !element.checkVisibility()) continue;
    const layers = [];
    for (let under = element; under; under = under.parentElement)
      layers.unshift(getComputedStyle(under).backgroundColor);
    const pair = [luminance(layers), luminance([...layers, getComputedStyle(element).color])];
    const contrast = (Math.max(...pair) + 0.05) / (Math.min(...pair) + 0.05);
    if (contrast < 4.5) faint.add(`${element.className} ${contrast.toFixed(2)}`);
  }
  return [...faint];
}

test("Enter and Down lead from the search box to the results", async () => {
  await narrow();
  for (const key of ["Enter", "ArrowDown"]) {
    await page.goto("/?run=2");
    await region("Needs attention").waitFor();
    await page.keyboard.press("/");
    await hasFocus(page.getByRole("searchbox"));
    await page.keyboard.type("transp");
    await page.keyboard.press(key);
    await hasFocus(page.getByRole("treegrid"));
    await reads(rows(), /transpose/);
    await page.keyboard.press("Enter");
    await reads(page.locator("h1"), /transpose/);
  }
  await page.goto("/compare?head=2");
  await page.getByRole("searchbox").fill("scores<128");
  await page.keyboard.press("Enter");
  await hasFocus(link("scores<128>", region("Kernels")));
});

test("the keys go on in the source after a link to a line", async () => {
  await narrow();
  await page.goto("/kernels/hungry?run=2");
  await tabTo(link("src/hungry.cu:121"));
  await page.keyboard.press("Enter");
  await hasFocus(page.getByRole("textbox", { name: "Source" }));
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("ArrowDown");
  await reads(lit("Source"), /#pragma unroll/);
  await onScreen(lit("Source"));
  await page.goBack();
  await reads(lit("Source"), /__global__/);
});

test("at 1024 px the list shows a failing launch, and says if it has more columns", async () => {
  await narrow();
  await page.goto("/kernels?run=2");
  await onScreen(page.getByRole("columnheader", { name: "Occupancy" }));
  await onScreen(page.getByText("1 of 2 fails"));
  await onScreen(page.getByRole("columnheader").last());
  assert.equal(await page.getByText("More columns").count(), 0);

  await page.goto("/kernels?run=2&fold=false&sort=constant_bytes");
  await onScreen(page.getByText("More columns"));
  await tabTo(page.getByRole("treegrid"));
  for (let presses = 0; presses < 5; presses++) await page.keyboard.press("ArrowRight");
  await onScreen(page.getByRole("columnheader").last());
  await onScreen(rows().getByRole("link"));
  await page.getByText("More columns").waitFor({ state: "detached" });
  await page.goto("/kernels/scores<128>?run=2");
  await onScreen(region("Figures").getByText("fails"));
});

test("every page fits 1024 px and is readable in both themes", async () => {
  await narrow();
  const addresses = [
    "/?run=3",
    "/kernels?run=2",
    "/kernels?run=2&view=heat",
    "/kernels?run=2&view=gpus",
    "/kernels/hungry?run=2&line=128",
    "/kernels/transpose?run=2&line=5",
    "/build?run=3",
    "/compare?head=2",
    "/history",
  ];
  const faint = [];
  for (const address of addresses) {
    await page.goto(address);
    await settled();
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), address);
    for (const theme of ["light", "dark"]) {
      await page.emulateMedia({ colorScheme: theme });
      await page.locator(`html[data-theme=${theme}]`).waitFor();
      faint.push(...(await page.evaluate(faintTexts)).map((text) => `${theme} ${address}: ${text}`));
    }
  }
  assert.deepEqual(faint, []);
});
