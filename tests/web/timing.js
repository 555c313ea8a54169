// For tests/bench/dashboard.py: node timing.js first|scroll ADDRESS prints milliseconds, one figure a line.

import { laptop, launch } from "./chromium.js";

const [what, address] = process.argv.slice(2);
const browser = await launch();
const page = await browser.newPage({ viewport: laptop });

/** In the page: from the start of the navigation until all of these are drawn. */
async function untilDrawn(selectors) {
  while (!selectors.every((selector) => document.querySelector(selector)))
    await new Promise(requestAnimationFrame);
  await new Promise(requestAnimationFrame);
  return performance.now();
}

/** In the page: from each jump to a far part of the table until its rows are filled. */
async function jumps() {
  const table = document.querySelector(".grid");
  const rows = Number(table.ariaRowCount) - 1;
  const times = [];
  for (let jump = 1; jump <= 40; jump++) {
    const row = (jump * 7919) % rows;
    const start = performance.now();
    table.scrollTop = (row / rows) * table.lastElementChild.clientHeight;
    while (!document.querySelector(`#row-${row} a`)) await new Promise(requestAnimationFrame);
    times.push(performance.now() - start);
  }
  return times;
}

await page.goto(address, { waitUntil: "commit" });
const drawn = await page.evaluate(
  untilDrawn,
  what === "first" ? [".tile", ".findings li", ".changes li"] : ["#row-0 a"],
);
console.log([drawn, ...(what === "scroll" ? await page.evaluate(jumps) : [])].join("\n"));
await browser.close();
