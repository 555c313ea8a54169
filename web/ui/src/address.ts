// The address is the state of every page, so that any view can be shared and the Back button works.

import { useEffect, useState } from "preact/hooks";

export type Parameters = Record<string, string | number | boolean | null | undefined>;

/** Empty values are left out. */
export function withQuery(path: string, parameters: Parameters = {}): string {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(parameters))
    if (value !== null && value !== undefined && value !== "") query.set(name, String(value));
  return query.size > 0 ? `${path}?${query.toString().replaceAll("%2C", ",").replaceAll("%2F", "/")}` : path;
}

export const parameter = (name: string) => new URLSearchParams(location.search).get(name);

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
export function changedLink(parameters: Parameters): string {
  return withQuery(location.pathname, {
    ...Object.fromEntries(new URLSearchParams(location.search)),
    ...parameters,
  });
}

export function navigate(address: string, replace = false): void {
  const path = location.pathname;
  if (replace) history.replaceState(null, "", address);
  else history.pushState(null, "", address);
  if (location.pathname !== path) scrollTo(0, 0);
  dispatchEvent(new PopStateEvent("popstate"));
}

/** For filters, which would flood the history. */
export const setParameters = (parameters: Parameters) => navigate(changedLink(parameters), true);

function followLink(event: MouseEvent): void {
  const link = event.target instanceof Element ? event.target.closest("a") : null;
  const modified = event.button !== 0 || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey;
  if (!link?.href || link.target || link.hash || modified || event.defaultPrevented) return;
  event.preventDefault();
  navigate(link.href);
}

/** For the root component: renders it again when the address changes, and keeps links within the page. */
export function useAddress(): void {
  const [, setAddress] = useState(location.href);
  useEffect(() => {
    const update = () => setAddress(location.href);
    addEventListener("popstate", update);
    addEventListener("click", followLink);
    update();
    return () => {
      removeEventListener("popstate", update);
      removeEventListener("click", followLink);
    };
  }, []);
}
