// Photographs every page of a database's dashboard, and prints how long each took to fill in.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { parseArgs } from "node:util";
import { laptop, launch } from "./chromium.js";

const usage = `node screenshots.js CULENS DATABASE FOLDER [OPTION]... [NAME=/ADDRESS]...
  --dark           the dark theme
  --width N        of the window
  --height N       of the window, which sets that of the code panes
  --only SELECTOR  the parts of the page that this CSS selector names`;
const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    dark: { type: "boolean" },
    width: { type: "string" },
    height: { type: "string" },
    only: { type: "string" },
  },
});
const [culens, database, folder, ...chosen] = positionals;
if (!folder) {
  console.error(`Usage: ${usage}`);
  process.exit(2);
}

/** Every page, and the kernels that are the hardest to draw. */
async function allViews(api) {
  const views = {
    overview: "/",
    kernels: "/kernels",
    unfolded: "/kernels?fold=false&sort=bound_cycles",
    heat: "/kernels?view=heat",
    gpus: "/kernels?view=gpus",
    build: "/build",
    "build-by-kernel": "/build?by=kernel&lanes=unit",
    compare: "/compare",
    history: "/history",
  };
  for (const sort of ["worst", "code_bytes"])
    for (const { id, arch } of (await api(`runs/latest/kernels?sort=${sort}&limit=1`)).items ?? [])
      views[`kernel-${sort}`] = `/kernels/${id}?arch=${arch}`;
  for (const rule of ["bank-conflict", "uncoalesced-access"])
    for (const { kernel, arch, file, line } of (await api(`runs/latest/findings?rule=${rule}&limit=1`)).items ??
      [])
      views[rule] = `/kernels/${kernel}?${new URLSearchParams({ arch, file, line })}`;
  return Object.entries(views);
}

/** Nothing has been loading for some frames. Runs in the browser. */
async function filledIn() {
  const isBusy = () => !document.querySelector("main > *") || document.querySelector(".spinner, [aria-busy=true]");
  for (let calm = 0; calm < 5; calm = isBusy() ? 0 : calm + 1) await new Promise(requestAnimationFrame);
  return performance.now();
}

/** Keeps the parts that follow the window's height as they are, and gives the page's. Runs in the browser. */
function fixHeights() {
  for (const part of document.querySelectorAll(".panes.linked, .panes.two > section, .scrolls.tall"))
    part.style.height = `${part.offsetHeight}px`;
  return document.documentElement.scrollHeight;
}

/** The box around the elements, with a margin. Runs in the browser. */
function boxAround(elements) {
  const boxes = elements.map((element) => element.getBoundingClientRect());
  const top = Math.min(...boxes.map((box) => box.top)) - 12;
  return { x: 0, y: top, width: innerWidth, height: Math.max(...boxes.map((box) => box.bottom)) + 12 - top };
}

const server = spawn(culens, ["serve", "--port", "0", "--db", database], { stdio: ["ignore", "pipe", "inherit"] });
server.on("exit", (status) => status && process.exit(status));
const [baseURL] = await once(createInterface(server.stdout), "line");
const browser = await launch();
try {
  const viewport = {
    width: Number(options.width ?? laptop.width),
    height: Number(options.height ?? laptop.height),
  };
  const page = await browser.newPage({ baseURL, viewport, colorScheme: options.dark ? "dark" : "light" });
  page.on("pageerror", (error) => console.error(error));
  const api = async (route) => (await page.request.get(`/api/v1/${route}`)).json();
  const views = chosen.length > 0 ? chosen.map((view) => view.split(/=(.*)/)) : await allViews(api);
  for (const [name, address] of views) {
    await page.setViewportSize(viewport);
    await page.goto(address);
    const milliseconds = await page.evaluate(filledIn);
    // Code and charts are only drawn once they are in the window, so the window grows to hold the page.
    await page.setViewportSize({ ...viewport, height: await page.evaluate(fixHeights) });
    await page.evaluate(filledIn);
    const clip = options.only && (await page.locator(options.only).evaluateAll(boxAround));
    await page.screenshot({ path: join(folder, `${name}.png`), clip });
    console.log(`${(milliseconds / 1000).toFixed(2).padStart(6)} s  ${name}  ${address}`);
  }
} finally {
  await browser.close();
  server.kill();
}
