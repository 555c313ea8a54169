// The address is the state of every page, so that any view can be shared and the Back button works.

import { useState } from "preact/hooks";
import { holdAnchor, holdScroll, letGo, placeOf, storePlaces } from "./place";

export type Parameters = Record<string, string | number | boolean | null | undefined>;

/** Empty values are left out. */
export function withQuery(path: string, parameters: Parameters = {}): string {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(parameters))
    if (value !== null && value !== undefined && value !== "") query.set(name, String(value));
  return query.size > 0 ? `${path}?${query.toString().replaceAll("%2C", ",").replaceAll("%2F", "/")}` : path;
}

/** During a gesture, the browser's own address lags behind this one. */
let address = new URL(location.href);

export const parameter = (name: string) => address.searchParams.get(name);

export function integerParameter(name: string): number | null {
  const text = parameter(name) ?? "";
  return /^\d{1,9}$/.test(text) ? Number(text) : null;
}

/** The first choice is the default. */
export function choiceParameter<Choice extends string>(
  name: string,
  choices: readonly [Choice, ...Choice[]],
): Choice {
  return choices.find((choice) => choice === parameter(name)) ?? choices[0];
}

/** Another page of the run that is shown. */
export const pageLink = (path: string, parameters: Parameters = {}) =>
  withQuery(path, { run: parameter("run"), ...parameters });
export const kernelLink = (id: string, parameters: Parameters = {}) =>
  pageLink(`/kernels/${encodeURIComponent(id)}`, parameters);

/** This page, with some parameters changed. */
export const changedLink = (parameters: Parameters) =>
  withQuery(address.pathname, { ...Object.fromEntries(address.searchParams), ...parameters });

/** The parameters that choose a line of the source on a kernel's page, and nothing else in its code. */
export const lineParameters = (file: string | null, line: number | null) => ({
  file,
  line,
  ptx: null,
  sass: null,
  access: null,
});
/** To a line of the kernel whose page is shown. */
export const lineLink = (file: string | null, line: number | null, parameters: Parameters = {}) =>
  `${changedLink({ ...lineParameters(file, line), ...parameters })}#code`;
export const unitLink = (unit: string, parameters: Parameters = {}) =>
  `${pageLink("/build", { unit, ...parameters })}#unit`;

/** Browsers refuse more than about 100 changes of the address in 30 seconds. */
const restMs = 350;

const newEntry = () => `${Date.now()} ${Math.random()}`;
let entry = typeof history.state === "string" ? history.state : newEntry();
let gesture: string | undefined;
let lagging = 0;
let landings = 0;
let redraw: () => void = () => undefined;

/** What is remembered beside the address for the current entry of the history. */
export const currentPlace = () => placeOf(entry);
/** Grows whenever a link leads to a part of a page, even if the address stays the same. */
export const landingCount = () => landings;

function catchUp(): void {
  clearTimeout(lagging);
  lagging = 0;
  history.replaceState(entry, "", address);
}

export function endGesture(): void {
  if (lagging) catchUp();
  gesture = undefined;
}

/** Goes to the part of the page that the address leads to, or else to the top. */
function land(): void {
  landings += 1;
  const anchor = address.hash.slice(1) || (parameter("line") ? "code" : "");
  if (anchor) holdAnchor(anchor);
  else scrollTo(0, 0);
}

/** Adds an entry to the history, unless only the `#` part differs. */
export function navigate(link: string): void {
  endGesture();
  letGo();
  const [from, left] = [address, currentPlace()];
  address = new URL(link, from);
  const samePage = address.pathname === from.pathname;
  if (samePage && address.search === from.search) {
    catchUp();
  } else {
    left.scroll = scrollY;
    entry = newEntry();
    if (samePage) currentPlace().grid = left.grid;
    history.pushState(entry, "", address);
  }
  if (!samePage || address.hash) land();
  redraw();
}

/** For a finished choice, which Back undoes. */
export const setParameters = (parameters: Parameters) => navigate(changedLink(parameters));

/** Changes the current entry of the history, and adds none. */
export function correctParameters(parameters: Parameters): void {
  address = new URL(changedLink(parameters), address);
  clearTimeout(lagging);
  lagging = window.setTimeout(catchUp, restMs);
  redraw();
}

/** For typing or dragging: all calls with one name, up to `endGesture` or another choice, are one entry. */
export function adjustParameters(name: string, parameters: Parameters): void {
  if (changedLink(parameters) === changedLink({})) return;
  if (gesture === name) correctParameters(parameters);
  else setParameters(parameters);
  gesture = name;
}

function followLink(event: MouseEvent): void {
  const link = event.target instanceof Element ? event.target.closest("a") : null;
  const modified = event.button !== 0 || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey;
  if (!link?.href || link.target || modified || event.defaultPrevented) return;
  event.preventDefault();
  navigate(link.getAttribute("href") ?? "");
}

/** After Back, Forward, a reload or a pasted link. */
function arrive(): void {
  address = new URL(location.href);
  entry = typeof history.state === "string" ? history.state : newEntry();
  gesture = undefined;
  catchUp();
  const { scroll } = currentPlace();
  if (scroll === undefined) land();
  else holdScroll(scroll);
  redraw();
}

history.scrollRestoration = "manual";
addEventListener("click", followLink);
addEventListener("popstate", () => {
  currentPlace().scroll = scrollY;
  arrive();
});
addEventListener("pagehide", () => {
  currentPlace().scroll = scrollY;
  storePlaces();
});
arrive();

/** For the root component, which is then drawn again whenever the address changes. */
export function useAddress(): void {
  const [, setDrawings] = useState(0);
  redraw = () => setDrawings((count) => count + 1);
}
