import { createContext } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";
import { type Parameters, parameter, withQuery } from "../address";
import type { Page, Status } from "./types";

const pollMs = 1000;
const largestPage = 1000;

class OfflineError extends Error {}

export async function getJson<Answer>(route: string, signal?: AbortSignal): Promise<Answer> {
  const response = await fetch(`/api/v1/${route}`, { signal }).catch(() => {
    throw new OfflineError(
      "The server does not answer. Start `culens serve` again; this page then carries on by itself.",
    );
  });
  if (response.ok) return (await response.json()) as Answer;
  const body = (await response.json().catch(() => null)) as { error?: { message: string } } | null;
  throw new Error(body?.error?.message ?? `The server answered ${response.status} ${response.statusText}.`);
}

/** The items of every page of a route. */
export async function getAllItems<Item>(route: string, signal?: AbortSignal): Promise<Item[]> {
  const items: Item[] = [];
  for (;;) {
    const page = await getJson<Page<Item>>(
      `${route}${route.includes("?") ? "&" : "?"}limit=${largestPage}&offset=${items.length}`,
      signal,
    );
    items.push(...page.items);
    if (items.length >= page.total || page.items.length === 0) return items;
  }
}

export const messageOf = (failure: unknown) => (failure instanceof Error ? failure.message : String(failure));

/** A route of the run that the address names. */
export const runRoute = (path: string, parameters?: Parameters) =>
  withQuery(`runs/${encodeURIComponent(parameter("run") ?? "latest")}${path}`, parameters);

export const StatusContext = createContext<Status | null>(null);

export function useStatus(): Status {
  const status = useContext(StatusContext);
  if (!status) throw new Error("A page was rendered before the server's status came.");
  return status;
}

export interface Loaded<Answer> {
  /** The last answer, which stays while the next is loading. */
  data?: Answer;
  error?: string;
  /** The answer is of another route than the one now asked for. */
  stale?: boolean;
}

export interface LiveStatus extends Loaded<Status> {
  /** The error is that no server answers, and not one that the server reports. */
  offline?: boolean;
}

/** Asks a short request every second. A connection held open would use up the six that a browser gives all tabs. */
export function useLiveStatus(): LiveStatus {
  const [state, setState] = useState<LiveStatus>({});
  useEffect(() => {
    let asking = false;
    let outages = 0;
    const ask = async () => {
      if (asking) return;
      asking = true;
      try {
        const answer = await getJson<Status>("status");
        // What failed during an outage is asked again, even if no run changed.
        const data = { ...answer, revision: `${answer.revision} ${outages}` };
        setState((old) => (old.data?.revision === data.revision ? old : { data }));
      } catch (failure) {
        outages += 1;
        setState((old) => ({
          data: old.data,
          error: messageOf(failure),
          offline: failure instanceof OfflineError,
        }));
      }
      asking = false;
    };
    const askIfSeen = () => void (document.hidden || ask());
    const timer = setInterval(askIfSeen, pollMs);
    document.addEventListener("visibilitychange", askIfSeen);
    void ask();
    return () => {
      clearInterval(timer);
      document.removeEventListener("visibilitychange", askIfSeen);
    };
  }, []);
  return state;
}

interface LoadOptions<Answer> {
  get?: (route: string, signal: AbortSignal) => Promise<Answer>;
  /** Whether the server is still working on the rest. */
  isPartial?: (answer: Answer) => boolean;
}

/** The route's answer, asked again whenever the database changes. A null route asks nothing. */
export function useApi<Answer>(
  route: string | null,
  { get = getJson, isPartial }: LoadOptions<Answer> = {},
): Loaded<Answer> {
  const { revision } = useStatus();
  const [state, setState] = useState<Loaded<Answer> & { route?: string; text?: string }>({});
  useEffect(() => {
    if (route === null) return;
    const abort = new AbortController();
    const load = async () => {
      try {
        const data = await get(route, abort.signal);
        if (abort.signal.aborted) return;
        // An equal answer keeps its identity, so that charts keep their zoom and code views their place.
        const text = JSON.stringify(data);
        setState((old) => ({ route, text, data: old.text === text ? old.data : data }));
        if (isPartial?.(data)) setTimeout(() => void load(), pollMs / 2);
      } catch (failure) {
        if (!abort.signal.aborted) setState({ route, error: messageOf(failure) });
      }
    };
    void load();
    return () => abort.abort();
  }, [route, revision]);
  if (route === null) return {};
  const stale = state.route !== route;
  return { data: state.data, error: stale ? undefined : state.error, stale };
}
