import { useContext, useLayoutEffect, useRef } from "preact/hooks";
import { changedLink, navigate, pageLink, parameter } from "../address";
import { useStatus } from "../api/client";
import type { Run } from "../api/types";
import { baseName } from "../format";
import { holdAnchor } from "../place";
import { ThemeContext } from "../theme";
import { runChoices, Select, useRuns } from "./controls";

const pages = [
  ["/", "Overview"],
  ["/kernels", "Kernels"],
  ["/build", "Build"],
  ["/compare", "Compare"],
  ["/history", "History"],
] as const;

const shortcuts = [
  ["1 … 5", "Overview, Kernels, Build, Compare, History"],
  ["/", "Search the kernels"],
  ["[  ]", "The run before, the run after"],
  ["t", "Light or dark"],
  ["↑ ↓ PgUp PgDn Home End", "Move in the kernel table, or in code"],
  ["← →", "Fold or unfold a template, or scroll the table sideways"],
  ["Enter", "Go from the search box to the results, or open the kernel"],
  ["Ctrl F", "Find in a code pane"],
  ["?", "This list"],
];

const showRun = (run: string | number | null) =>
  navigate(changedLink({ run, offset: null, access: null, ptx: null, sass: null }));

/** Runs are listed newest first. Stepping onto the newest follows the latest again. */
function stepRun(runs: Run[], step: number): void {
  const shown = Math.max(
    runs.findIndex((run) => String(run.id) === parameter("run")),
    0,
  );
  const next = runs[shown + step];
  if (next) showRun(next === runs[0] ? null : next.id);
}

function focusSearch(): void {
  if (!document.getElementById("search")) navigate(pageLink("/kernels"));
  holdAnchor("search");
}

function Liveness({ trouble }: { trouble?: string }) {
  const { latest } = useStatus();
  if (trouble)
    return (
      <span class="live error" role="status">
        ✕ {trouble}
      </span>
    );
  if (!latest?.running)
    return (
      <span class="live" role="status" title="New runs show by themselves">
        <span class="better">●</span> Live
      </span>
    );
  return (
    <span class="live" role="status" title={`Run #${latest.id} is still compiling`}>
      <progress aria-label="Units finished" max={latest.units} value={latest.finished_units} />
      {latest.finished_units} of {latest.units} units
    </span>
  );
}

export function Header({ trouble, toggleTheme }: { trouble?: string; toggleTheme: () => void }) {
  const status = useStatus();
  const theme = useContext(ThemeContext);
  const runs = useRuns();
  const help = useRef<HTMLDialogElement>(null);
  const section = `/${location.pathname.split("/")[1] ?? ""}`;

  useLayoutEffect(() => {
    const actions = new Map<string, () => void>([
      ...pages.map(([path], index) => [String(index + 1), () => navigate(pageLink(path))] as const),
      ["/", focusSearch],
      ["[", () => stepRun(runs, 1)],
      ["]", () => stepRun(runs, -1)],
      ["t", toggleTheme],
      ["?", () => help.current?.showModal()],
    ]);
    const onKey = (event: KeyboardEvent) => {
      const typing =
        event.target instanceof Element &&
        event.target.matches("select, input:not([type=range], [type=checkbox])");
      const action = actions.get(event.key);
      if (!action || typing || event.metaKey || event.ctrlKey !== event.altKey) return; // AltGr is both.
      event.preventDefault();
      action();
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, [runs]);

  return (
    <header class="top">
      <a class="brand" href="/" title={status.database}>
        culens <span class="muted">{baseName(status.project)}</span>
      </a>
      <nav aria-label="Main">
        {pages.map(([path, name]) => (
          <a key={path} href={pageLink(path)} aria-current={path === section && "page"}>
            {name}
          </a>
        ))}
      </nav>
      {status.latest && section !== "/history" && section !== "/compare" && (
        <Select
          label="Run"
          value={parameter("run") ?? ""}
          choices={[["", `Latest (#${status.latest.id})`], ...runChoices(runs)]}
          onChoose={showRun}
        />
      )}
      <Liveness trouble={trouble} />
      <button
        class="icon"
        onClick={toggleTheme}
        aria-label={`Switch to the ${theme === "dark" ? "light" : "dark"} theme`}
      >
        ◐
      </button>
      <button class="icon" onClick={() => help.current?.showModal()} aria-label="Keyboard shortcuts">
        ?
      </button>
      <dialog ref={help} aria-label="Keyboard shortcuts">
        <h2>Keyboard</h2>
        <table>
          <tbody>
            {shortcuts.map(([keys, action]) => (
              <tr key={keys}>
                <td>
                  <kbd>{keys}</kbd>
                </td>
                <td>{action}</td>
              </tr>
            ))}
          </tbody>
        </table>
        <footer class="row">
          <span class="muted">culens {status.culens_version}</span>
          <a href="/assets/licenses.txt" target="_blank">
            Third-party licences
          </a>
          <button onClick={() => help.current?.close()}>Close</button>
        </footer>
      </dialog>
    </header>
  );
}
