// A table of any length. Only the rows in view are fetched and drawn.

import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { type Parameters, withQuery } from "../address";
import { getJson, messageOf, useStatus } from "../api/client";
import type { Page } from "../api/types";

const rowHeight = 32;
const pageRows = 100;
const spareRows = 8;

export interface Rows<Answer extends Page<unknown>> {
  /** Any one page, for what they all say. */
  head?: Answer;
  error?: string;
  busy: boolean;
  at: (index: number) => Answer["items"][number] | undefined;
  show: (first: number, last: number) => void;
}

export function useRows<Answer extends Page<unknown>>(path: string, parameters: Parameters): Rows<Answer> {
  const key = `${useStatus().revision} ${withQuery(path, parameters)}`;
  const [span, setSpan] = useState<[number, number]>([0, 0]);
  const [state, setState] = useState<{ key?: string; pages: Map<number, Answer>; error?: string }>({
    pages: new Map(),
  });

  useEffect(() => {
    const abort = new AbortController();
    const kept = [...(state.key === key ? state.pages : [])].filter(([page]) => Math.abs(page - span[0]) < 10);
    const missing = Array.from({ length: span[1] - span[0] + 1 }, (_, index) => span[0] + index).filter(
      (page) => !kept.some(([have]) => have === page),
    );
    const load = async (page: number) =>
      [
        page,
        await getJson<Answer>(
          withQuery(path, { ...parameters, offset: page * pageRows, limit: pageRows }),
          abort.signal,
        ),
      ] as const;
    if (missing.length > 0)
      Promise.all(missing.map(load)).then(
        (loaded) => abort.signal.aborted || setState({ key, pages: new Map([...kept, ...loaded]) }),
        (failure: unknown) =>
          abort.signal.aborted || setState({ key, pages: new Map(), error: messageOf(failure) }),
      );
    return () => abort.abort();
  }, [key, ...span]);

  return {
    head: state.pages.values().next().value,
    error: state.error,
    busy: state.key !== key,
    at: (index) => state.pages.get(Math.floor(index / pageRows))?.items[index % pageRows],
    show: (first, last) => {
      const [from, to] = [Math.floor(first / pageRows), Math.floor(Math.max(first, last) / pageRows)];
      if (from !== span[0] || to !== span[1]) setSpan([from, to]);
    },
  };
}

interface Props<Answer extends Page<unknown>> {
  label: string;
  rows: Rows<Answer>;
  /** A value of `grid-template-columns`. */
  columns: string;
  header: ComponentChildren;
  cells: (row: Answer["items"][number]) => ComponentChildren;
  /** For Enter and the left and right arrows. */
  onKey: (row: Answer["items"][number], key: string) => void;
  isOpen?: (row: Answer["items"][number]) => boolean | undefined;
  /** When it changes, the table goes back to its top. */
  order: string;
}

export function Grid<Answer extends Page<unknown>>({
  label,
  rows,
  columns,
  header,
  cells,
  onKey,
  isOpen,
  order,
}: Props<Answer>) {
  const box = useRef<HTMLDivElement>(null);
  const [top, setTop] = useState(0);
  const [cursor, setCursor] = useState(0);
  const total = rows.head?.total ?? 0;
  const inView = Math.ceil(screen.height / rowHeight);
  const first = Math.max(Math.min(top, total - inView) - spareRows, 0);
  const last = Math.min(top + inView + spareRows, total - 1);

  useEffect(() => rows.show(first, last));
  useLayoutEffect(() => {
    box.current?.scrollTo({ top: 0 });
    setCursor(0);
  }, [order]);

  const onKeyDown = (event: KeyboardEvent) => {
    const view = box.current;
    if (!view || event.target !== view || event.altKey) return;
    const screenful = Math.floor(view.clientHeight / rowHeight) - 2;
    const moves: Record<string, number> = {
      ArrowUp: -1,
      ArrowDown: 1,
      PageUp: -screenful,
      PageDown: screenful,
      Home: -total,
      End: total,
    };
    const move = moves[event.key];
    const row = rows.at(cursor);
    if (move !== undefined) {
      const next = Math.max(Math.min(cursor + move, total - 1), 0);
      const hidden = view.clientHeight - (view.firstElementChild?.clientHeight ?? 0) - rowHeight;
      view.scrollTop = Math.min(Math.max(view.scrollTop, next * rowHeight - hidden), next * rowHeight);
      setCursor(next);
    } else if (row !== undefined && ["Enter", "ArrowLeft", "ArrowRight"].includes(event.key))
      onKey(row, event.key);
    else return;
    event.preventDefault();
  };

  const drawn = [];
  for (let index = first; index <= last; index++) {
    const row = rows.at(index);
    drawn.push(
      <div
        key={index}
        id={`row-${index}`}
        role="row"
        aria-rowindex={index + 2}
        aria-selected={index === cursor}
        aria-expanded={row === undefined ? undefined : isOpen?.(row)}
        style={{ top: `${index * rowHeight}px`, height: `${rowHeight}px` }}
        onClick={() => setCursor(index)}
      >
        {row !== undefined && cells(row)}
      </div>,
    );
  }
  return (
    <div
      ref={box}
      class="grid"
      role="treegrid"
      tabIndex={0}
      aria-label={label}
      aria-rowcount={total + 1}
      aria-busy={rows.busy}
      aria-activedescendant={`row-${cursor}`}
      style={{ "--columns": columns }}
      onKeyDown={onKeyDown}
      onScroll={(event) => setTop(Math.floor(event.currentTarget.scrollTop / rowHeight))}
    >
      <div role="row" class="head" aria-rowindex={1}>
        {header}
      </div>
      <div role="rowgroup" style={{ height: `${total * rowHeight}px` }}>
        {drawn}
      </div>
    </div>
  );
}
