// Photographs every page of a database's dashboard, and prints how long each took to fill in.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { parseArgs } from "node:util";
import { laptop, launch } from "./chromium.js";

const usage = "node screenshots.js CULENS DATABASE FOLDER [--dark] [--width N] [--height N] [NAME=/ADDRESS]...";
const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: { dark: { type: "boolean" }, width: { type: "string" }, height: { type: "string" } },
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
    const height = await page.evaluate(() => document.documentElement.scrollHeight);
    if (!options.height) await page.setViewportSize({ ...viewport, height });
    await page.evaluate(filledIn);
    await page.screenshot({ path: join(folder, `${name}.png`) });
    console.log(`${(milliseconds / 1000).toFixed(2).padStart(6)} s  ${name}  ${address}`);
  }
} finally {
  await browser.close();
  server.kill();
}
