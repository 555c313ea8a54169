// A table of any length. Only the rows in view are fetched and drawn.

import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { currentPlace, type Parameters, withQuery } from "../address";
import { getJson, messageOf, useStatus } from "../api/client";
import type { Page } from "../api/types";

const rowHeight = 32;
const pageRows = 100;
const spareRows = 8;
const sideStep = 240;

export interface Rows<Answer extends Page<unknown>> {
  /** Any one page, for what they all say. */
  head?: Answer;
  error?: string;
  /** The rows are still those of another search or order. */
  busy: boolean;
  at: (index: number) => Answer["items"][number] | undefined;
  show: (first: number, last: number) => void;
}

export function useRows<Answer extends Page<unknown>>(path: string, parameters: Parameters): Rows<Answer> {
  const route = withQuery(path, parameters);
  const key = `${useStatus().revision} ${route}`;
  const [span, setSpan] = useState<[number, number]>([0, 0]);
  const [state, setState] = useState<{ key?: string; route?: string; pages: Map<number, Answer>; error?: string }>(
    {
      pages: new Map(),
    },
  );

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
        (loaded) => abort.signal.aborted || setState({ key, route, pages: new Map([...kept, ...loaded]) }),
        (failure: unknown) =>
          abort.signal.aborted || setState({ key, route, pages: new Map(), error: messageOf(failure) }),
      );
    return () => abort.abort();
  }, [key, ...span]);

  return {
    head: state.pages.values().next().value,
    error: state.error,
    busy: state.route !== route,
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
  onEnter: (row: Answer["items"][number]) => void;
  /** Whether a row is unfolded. Undefined for one that holds no others. */
  isOpen?: (row: Answer["items"][number]) => boolean | undefined;
  onToggle?: (row: Answer["items"][number]) => void;
  /** When it changes, the table goes back to its top. */
  order: string;
}

export function Grid<Answer extends Page<unknown>>({
  label,
  rows,
  columns,
  header,
  cells,
  onEnter,
  isOpen,
  onToggle,
  order,
}: Props<Answer>) {
  const box = useRef<HTMLDivElement>(null);
  const place = currentPlace();
  const start = place.grid?.order === order ? place.grid : { order, top: 0, left: 0, cursor: 0 };
  const [top, setTop] = useState(start.top);
  const [cursor, setCursor] = useState(start.cursor);
  const [cutOff, setCutOff] = useState(false);
  const total = rows.head?.total ?? 0;
  const inView = Math.ceil(screen.height / rowHeight);
  const topRow = Math.floor(top / rowHeight);
  const first = Math.max(Math.min(topRow, total - inView) - spareRows, 0);
  const last = Math.min(topRow + inView + spareRows, total - 1);

  const notePlace = (at: number) => {
    const view = box.current;
    if (!view) return;
    if (!rows.busy) place.grid = { order, top: view.scrollTop, left: view.scrollLeft, cursor: at };
    setTop(view.scrollTop);
    setCursor(at);
    setCutOff(view.scrollLeft + view.clientWidth < view.scrollWidth - 1);
  };
  useEffect(() => rows.show(first, last));
  useLayoutEffect(() => {
    box.current?.scrollTo(start.left, start.top);
    notePlace(Math.min(start.cursor, total - 1));
  }, [place, order, rows.busy, columns]);
  useEffect(() => {
    const onResize = () => notePlace(cursor);
    addEventListener("resize", onResize);
    return () => removeEventListener("resize", onResize);
  });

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
    const row = rows.busy ? undefined : rows.at(cursor);
    const right = event.key === "ArrowRight";
    if (move !== undefined) {
      const next = Math.max(Math.min(cursor + move, total - 1), 0);
      const hidden = view.clientHeight - (view.firstElementChild?.clientHeight ?? 0) - rowHeight;
      view.scrollTop = Math.min(Math.max(view.scrollTop, next * rowHeight - hidden), next * rowHeight);
      notePlace(next);
    } else if (right || event.key === "ArrowLeft") {
      if (row !== undefined && isOpen?.(row) === !right && (right || view.scrollLeft === 0)) onToggle?.(row);
      else view.scrollBy({ left: right ? sideStep : -sideStep });
    } else if (event.key === "Enter" && row !== undefined) onEnter(row);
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
        onClick={() => notePlace(index)}
      >
        {row !== undefined && cells(row)}
      </div>,
    );
  }
  return (
    <div class="grid-frame">
      <div
        ref={box}
        id="results"
        class="grid"
        role="treegrid"
        tabIndex={0}
        aria-label={label}
        aria-rowcount={total + 1}
        aria-busy={rows.busy}
        aria-activedescendant={`row-${cursor}`}
        style={{ "--columns": columns }}
        onKeyDown={onKeyDown}
        onScroll={() => notePlace(cursor)}
      >
        <div role="row" class="head" aria-rowindex={1}>
          {header}
        </div>
        <div role="rowgroup" style={{ height: `${total * rowHeight}px` }}>
          {drawn}
        </div>
      </div>
      {cutOff && (
        <button class="more-columns" tabIndex={-1} onClick={() => box.current?.scrollBy({ left: sideStep })}>
          More columns →
        </button>
      )}
    </div>
  );
}
