// A read-only code view, with figures in its margin and lines that can be lit.

import { standardKeymap } from "@codemirror/commands";
import { syntaxHighlighting } from "@codemirror/language";
import { highlightSelectionMatches, search, searchKeymap } from "@codemirror/search";
import { Annotation, Compartment, EditorState, type Extension } from "@codemirror/state";
import { Decoration, EditorView, gutter, GutterMarker, keymap } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { useEffect, useRef, useState } from "preact/hooks";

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

interface Props {
  label: string;
  content: PaneContent;
  lit?: number[];
  /** Scrolled into view, unless a lit line is in view already. */
  reveal?: number;
  onLine?: (line: number) => void;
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

function marginColumn(margin: Margin): Extension {
  return gutter({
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

export function Pane({ label, content, lit = [], reveal, onLine, onScroller }: Props) {
  const element = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView>(null);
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

  useEffect(() => {
    if (!element.current || !seen) return;
    const view = new EditorView({
      parent: element.current,
      doc: content.text,
      extensions: [
        EditorState.readOnly.of(true),
        EditorView.cspNonce.of(nonce),
        EditorView.contentAttributes.of({ "aria-label": label, inputmode: "none" }),
        EditorView.updateListener.of(({ selectionSet, state, transactions }) => {
          if (selectionSet && !transactions.some((change) => change.annotation(fromOutside)))
            listener.current?.(state.doc.lineAt(state.selection.main.head).number);
        }),
        keymap.of([...standardKeymap, ...searchKeymap]),
        search({ top: true }),
        highlightSelectionMatches({ wholeWords: true }),
        content.language,
        syntaxHighlighting(classHighlighter),
        content.margins.map(marginColumn),
        lineClasses(content.classAt),
        lighting.of([]),
      ],
    });
    editor.current = view;
    onScroller?.(view.scrollDOM);
    return () => view.destroy();
  }, [content, seen]);

  useEffect(() => {
    const view = editor.current;
    if (!view) return;
    const lines = new Set(lit);
    view.dispatch({ effects: lighting.reconfigure(lineClasses((line) => (lines.has(line) ? "lit" : undefined))) });
    const { doc } = view.state;
    if (!reveal || reveal > doc.lines || view.hasFocus) return;
    const { scrollTop, clientHeight } = view.scrollDOM;
    const topOf = (line: number) => view.lineBlockAt(doc.line(Math.min(line, doc.lines)).from).top;
    view.dispatch({ selection: { anchor: doc.line(reveal).from }, annotations: fromOutside.of(true) });
    // Not `scrollIntoView`, which would move the whole page.
    view.requestMeasure({
      read: () =>
        lit.map(topOf).some((top) => top >= scrollTop && top < scrollTop + clientHeight - 20)
          ? undefined
          : topOf(reveal) - clientHeight / 4,
      write: (top) => view.scrollDOM.scrollTo({ top }),
    });
  }, [content, seen, lit.join(), reveal]);

  return (
    <div class="pane">
      <div class="margin-headings" aria-hidden="true">
        {content.margins.map((margin, index) => (
          <span key={index} class={`margin-${margin.width}`}>
            {margin.heading}
          </span>
        ))}
      </div>
      <div ref={element} class="editor" />
    </div>
  );
}
