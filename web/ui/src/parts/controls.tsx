import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { changedLink, parameter, setParameters } from "../address";
import { useApi } from "../api/client";
import type { Page, Run } from "../api/types";
import { countText, runText } from "../format";

export type Choices<Value extends string = string> = readonly (readonly [value: Value, label: string])[];
export const plainChoices = (values: string[]): Choices => values.map((value) => [value, value]);

export function Select({
  label,
  value,
  choices,
  onChoose,
}: {
  label: string;
  value: string;
  choices: Choices;
  onChoose: (value: string) => void;
}) {
  const known = choices.some(([choice]) => choice === value);
  return (
    <label class="field">
      <span>{label}</span>
      <select aria-label={label} value={value} onChange={(event) => onChoose(event.currentTarget.value)}>
        {!known && <option value={value}>{value}</option>}
        {choices.map(([choice, text]) => (
          <option key={choice} value={choice}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
}

/** Narrows a page by one parameter. */
export function Filter({ label, name, values }: { label: string; name: string; values: string[] }) {
  return (
    <Select
      label={label}
      value={parameter(name) ?? ""}
      choices={[["", "All"], ...plainChoices(values)]}
      onChoose={(value) => setParameters({ [name]: value, offset: null })}
    />
  );
}

export function useRuns(): Run[] {
  return useApi<Page<Run>>("runs?limit=1000").data?.items ?? [];
}

export const runChoices = (runs: Run[]): Choices => runs.map((run) => [String(run.id), runText(run).slice(0, 90)]);

/** Links, one of which is current, that set one parameter. */
export function Tabs({
  label,
  name,
  value,
  choices,
}: {
  label: string;
  name: string;
  value: string;
  choices: Choices;
}) {
  return (
    <nav class="tabs" aria-label={label}>
      {choices.map(([choice, text]) => (
        <a key={choice} href={changedLink({ [name]: choice, offset: null })} aria-current={choice === value}>
          {text}
        </a>
      ))}
    </nav>
  );
}

export function Checkbox({
  label,
  checked,
  onToggle,
}: {
  label: string;
  checked: boolean;
  onToggle: (checked: boolean) => void;
}) {
  return (
    <label class="field">
      <input type="checkbox" checked={checked} onChange={(event) => onToggle(event.currentTarget.checked)} />
      {label}
    </label>
  );
}

/** Sets the parameter `search` at a pause in the typing. */
export function SearchBox({ hint }: { hint: string }) {
  const search = parameter("search") ?? "";
  const [text, setText] = useState(search);
  const timer = useRef(0);
  useEffect(() => {
    if (!timer.current) setText(search);
  }, [search]);
  useEffect(() => () => clearTimeout(timer.current), []);
  const onType = (typed: string) => {
    setText(typed);
    clearTimeout(timer.current);
    // A condition that lacks its number is not finished yet.
    const pause = /[<>=!]\s*$/.test(typed) ? 1500 : 120;
    timer.current = window.setTimeout(() => {
      timer.current = 0;
      setParameters({ search: typed, offset: null });
    }, pause);
  };
  return (
    <input
      class="search"
      type="search"
      aria-label="Search"
      placeholder={hint}
      spellcheck={false}
      value={text}
      onInput={(event) => onType(event.currentTarget.value)}
    />
  );
}

export function Pager({ page }: { page: Page<unknown> }) {
  const { offset, limit, total } = page;
  if (offset === 0 && total <= limit) return null;
  return (
    <nav class="pager" aria-label="Pages">
      {offset > 0 && <a href={changedLink({ offset: offset > limit ? offset - limit : null })}>← Previous</a>}
      <span class="muted">
        {countText(Math.min(offset + 1, total))}–{countText(Math.min(offset + limit, total))} of {countText(total)}
      </span>
      {offset + limit < total && <a href={changedLink({ offset: offset + limit })}>Next →</a>}
    </nav>
  );
}

export function Card({
  title,
  tools,
  children,
}: {
  title: string;
  tools?: ComponentChildren;
  children: ComponentChildren;
}) {
  return (
    <section class="card" aria-label={title}>
      <header>
        <h2>{title}</h2>
        <div class="row">{tools}</div>
      </header>
      {children}
    </section>
  );
}

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · culens`;
  }, [title]);
}
