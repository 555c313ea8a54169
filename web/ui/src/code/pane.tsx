// A read-only code view, with figures in its margin and lines that can be lit.

import { standardKeymap } from "@codemirror/commands";
import { syntaxHighlighting } from "@codemirror/language";
import { highlightSelectionMatches, search, searchKeymap } from "@codemirror/search";
import { Annotation, Compartment, EditorState, type Extension, type StateEffect } from "@codemirror/state";
import { Decoration, EditorView, gutter, GutterMarker, keymap } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { landingCount } from "../address";

export interface Note {
  text: string;
  title?: string;
  class?: string;
  /** How much of the cell a bar fills. */
  share?: number;
}

/** A column of the margin. Lines count from 1. */
export interface Margin {
  heading: string;
  /** In characters. */
  width: number;
  at: (line: number) => Note | undefined;
}

export interface PaneContent {
  text: string;
  language: Extension;
  margins: Margin[];
  classAt: (line: number) => string | undefined;
}

/** How a line was chosen: by the keys, by a click on its text, or by one on the margin with this heading. */
export type Pointing = "keys" | "text" | { margin: string };

interface Props {
  label: string;
  content: PaneContent;
  lit?: number[];
  /** Gets the cursor, and is scrolled into view. */
  reveal?: number;
  /** A link to the code gives this pane the focus. */
  takesFocus?: boolean;
  onLine?: (line: number, by: Pointing) => void;
  onScroller?: (scroller: HTMLElement) => void;
}

class NoteMarker extends GutterMarker {
  constructor(readonly note: Note) {
    super();
  }

  override eq(other: NoteMarker): boolean {
    return JSON.stringify(other.note) === JSON.stringify(this.note);
  }

  override toDOM(): Node {
    const cell = document.createElement("div");
    cell.textContent = this.note.text;
    cell.title = this.note.title ?? "";
    cell.className = `note ${this.note.class ?? ""}`;
    cell.style.setProperty("--share", `${(this.note.share ?? 0) * 100}%`);
    return cell;
  }
}

function marginColumn(margin: Margin, onClick: (line: number) => void): Extension {
  return gutter({
    domEventHandlers: {
      click(view, block) {
        onClick(view.state.doc.lineAt(block.from).number);
        return true;
      },
    },
    class: `margin-${margin.width}`,
    lineMarker(view, block) {
      const note = margin.at(view.state.doc.lineAt(block.from).number);
      return note ? new NoteMarker(note) : null;
    },
  });
}

function lineClasses(classAt: PaneContent["classAt"]): Extension {
  return EditorView.decorations.of((view) => {
    const { doc } = view.state;
    const marks = [];
    for (let line = doc.lineAt(view.viewport.from).number; line <= doc.lineAt(view.viewport.to).number; line++) {
      const name = classAt(line);
      if (name) marks.push(Decoration.line({ class: name }).range(doc.line(line).from));
    }
    return Decoration.set(marks);
  });
}

const lighting = new Compartment();
const fromOutside = Annotation.define<boolean>();
const nonce = document.querySelector<HTMLMetaElement>("meta[name=style-nonce]")?.content ?? "";

export function Pane({ label, content, lit = [], reveal, takesFocus, onLine, onScroller }: Props) {
  const element = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView>(null);
  const left = useRef<{ text: string; scroll: StateEffect<unknown> }>(null);
  const listener = useRef(onLine);
  listener.current = onLine;

  // CodeMirror measures no line while it is out of sight, and would scroll to the wrong one.
  const [seen, setSeen] = useState(false);
  useEffect(() => {
    const sight = new IntersectionObserver(
      (entries) => entries.some((entry) => entry.isIntersecting) && setSeen(true),
    );
    if (element.current) sight.observe(element.current);
    return () => sight.disconnect();
  }, []);

  useLayoutEffect(() => {
    if (!element.current || !seen) return;
    const view = new EditorView({
      parent: element.current,
      doc: content.text,
      extensions: [
        EditorState.readOnly.of(true),
        EditorView.cspNonce.of(nonce),
        EditorView.contentAttributes.of({ "aria-label": label, inputmode: "none" }),
        EditorView.updateListener.of(({ selectionSet, state, transactions }) => {
          if (!selectionSet || transactions.some((change) => change.annotation(fromOutside))) return;
          const { head, empty } = state.selection.main;
          const clicked = empty && transactions.some((change) => change.isUserEvent("select.pointer"));
          listener.current?.(state.doc.lineAt(head).number, clicked ? "text" : "keys");
        }),
        keymap.of([...standardKeymap, ...searchKeymap]),
        search({ top: true }),
        highlightSelectionMatches({ wholeWords: true }),
        content.language,
        syntaxHighlighting(classHighlighter),
        content.margins.map((margin) =>
          marginColumn(margin, (line) => listener.current?.(line, { margin: margin.heading })),
        ),
        lineClasses(content.classAt),
        lighting.of([]),
      ],
    });
    editor.current = view;
    onScroller?.(view.scrollDOM);
    const box = element.current;
    if (left.current?.text === content.text) view.dispatch({ effects: left.current.scroll });
    if (document.activeElement === box) view.focus();
    return () => {
      // A new editor is made when more figures come. It takes over the focus and the scroll position.
      editor.current = null;
      left.current = { text: content.text, scroll: view.scrollSnapshot() };
      if (view.hasFocus) box.focus({ preventScroll: true });
      view.destroy();
    };
  }, [content, seen]);

  // At once, since a later effect would put the cursor back after the next key has moved it.
  useLayoutEffect(() => {
    const view = editor.current;
    if (!view) return;
    const lines = new Set(lit);
    view.dispatch({ effects: lighting.reconfigure(lineClasses((line) => (lines.has(line) ? "lit" : undefined))) });
    const { doc } = view.state;
    if (!reveal || reveal > doc.lines) return;
    if (doc.lineAt(view.state.selection.main.head).number !== reveal)
      view.dispatch({ selection: { anchor: doc.line(reveal).from }, annotations: fromOutside.of(true) });
    // Not `scrollIntoView`, which would move the whole page.
    view.requestMeasure({
      read() {
        const { scrollTop, clientHeight } = view.scrollDOM;
        const { top, bottom } = view.lineBlockAt(doc.line(reveal).from);
        // A line that is not lit is the start of a kernel, which needs room below it.
        const room = lit.length > 0 ? clientHeight : clientHeight / 3;
        return top >= scrollTop - 1 && bottom <= scrollTop + room + 1 ? undefined : top - clientHeight / 4;
      },
      write(top) {
        view.scrollDOM.scrollTo({ top });
        // CodeMirror ignores a scroll until it has learned that it is in sight again, and would draw no line.
        requestAnimationFrame(() => view.requestMeasure());
      },
    });
  }, [content, seen, lit.join(), reveal, landingCount()]);

  return (
    <div class="pane">
      <div class="margin-headings" aria-hidden="true">
        {content.margins.map((margin, index) => (
          <span key={index} class={`margin-${margin.width}`}>
            {margin.heading}
          </span>
        ))}
      </div>
      <div
        ref={element}
        class="editor"
        tabIndex={-1}
        data-focus={takesFocus}
        onFocus={() => editor.current?.focus()}
      />
    </div>
  );
}
