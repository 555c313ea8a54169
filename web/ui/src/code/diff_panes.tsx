// Two kernels' code, aligned line by line.

import { useMemo, useRef, useState } from "preact/hooks";
import type { DiffLine } from "../api/comparison";
import { placeText } from "../format";
import { assembly } from "./languages";
import { Pane, type PaneContent } from "./pane";

type Side = "base" | "head";
type Pair = Partial<Record<Side, DiffLine>>;

/** What was removed stands opposite what took its place. */
function align(lines: DiffLine[]): Pair[] {
  const pairs: Pair[] = [];
  const next = { base: 0, head: 0 };
  for (const line of lines) {
    if (line.edit === "same") {
      next.base = next.head = pairs.push({ base: line, head: line });
    } else {
      const side = line.edit === "removed" ? "base" : "head";
      (pairs[next[side]++] ??= {})[side] = line;
    }
  }
  return pairs;
}

function contentOf(pairs: Pair[], side: Side): PaneContent {
  const at = (line: number) => pairs[line - 1]?.[side];
  const signs = { same: "", removed: "−", added: "+" };
  return {
    text: pairs.map((pair) => pair[side]?.[side] ?? "").join("\n"),
    language: assembly,
    classAt: (line) => `diff-${at(line)?.edit ?? "gap"}`,
    margins: [
      {
        heading: "Line",
        width: 4,
        at(line) {
          const shown = at(line);
          // A line that both sides have carries the head's place.
          return shown?.line && (side === "head" || shown.edit !== "same")
            ? { text: String(shown.line), title: placeText(shown.file, shown.line) }
            : undefined;
        },
      },
      { heading: "", width: 1, at: (line) => ({ text: signs[at(line)?.edit ?? "same"], class: "strong" }) },
    ],
  };
}

export function DiffPanes({ lines, titles }: { lines: DiffLine[]; titles: Record<Side, string> }) {
  const { contents, hunks } = useMemo(() => {
    const pairs = align(lines);
    const differs = (index: number) => index >= 0 && pairs[index]?.base?.edit !== "same";
    return {
      contents: { base: contentOf(pairs, "base"), head: contentOf(pairs, "head") },
      hunks: pairs.flatMap((_, index) => (differs(index) && !differs(index - 1) ? [index + 1] : [])),
    };
  }, [lines]);
  const [steps, setSteps] = useState(0);
  const hunk = ((steps % hunks.length) + hunks.length) % hunks.length;
  const scrollers = useRef<Partial<Record<Side, HTMLElement>>>({});
  const link = (side: Side, scroller: HTMLElement) => {
    scrollers.current[side] = scroller;
    scroller.onscroll = () =>
      scrollers.current[side === "base" ? "head" : "base"]?.scrollTo({ top: scroller.scrollTop });
  };
  return (
    <div class="panes two">
      {(["base", "head"] as const).map((side) => (
        <section key={side} aria-label={titles[side]}>
          <header>
            <h3>{titles[side]}</h3>
            <span class="muted">
              {side === "head" && hunks.length > 0 && `difference ${hunk + 1} of ${hunks.length}`}
            </span>
            {side === "head" && hunks.length > 1 && (
              <>
                <button aria-label="Previous difference" onClick={() => setSteps(steps - 1)}>
                  ↑
                </button>
                <button aria-label="Next difference" onClick={() => setSteps(steps + 1)}>
                  ↓
                </button>
              </>
            )}
          </header>
          <Pane
            label={titles[side]}
            content={contents[side]}
            reveal={hunks[hunk]}
            onScroller={(scroller) => link(side, scroller)}
          />
        </section>
      ))}
    </div>
  );
}
