import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { changedLink, correctParameters, integerParameter, parameter, setParameters } from "../address";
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

/** `name` is the parameter that holds the page's offset. */
export function Pager({ page, name = "offset" }: { page: Page<unknown>; name?: string }) {
  const { offset, limit, total } = page;
  const link = (to: number) => changedLink({ [name]: to > 0 ? to : null });
  // The list has shrunk since the address was made.
  const pastTheEnd = offset > 0 && offset >= total && offset === integerParameter(name);
  useEffect(() => {
    if (pastTheEnd) correctParameters({ [name]: Math.floor(Math.max(total - 1, 0) / limit) * limit || null });
  }, [pastTheEnd]);
  if (offset === 0 && total <= limit) return null;
  return (
    <nav class="pager" aria-label="Pages">
      {offset > 0 && <a href={link(offset - limit)}>← Previous</a>}
      <span class="muted">
        {countText(Math.min(offset + 1, total))}–{countText(Math.min(offset + limit, total))} of {countText(total)}
      </span>
      {offset + limit < total && <a href={link(offset + limit)}>Next →</a>}
    </nav>
  );
}

/** The first few of a list, divided by commas, and a button for the rest. */
export function Some({ items, shown = 6 }: { items: ComponentChildren[]; shown?: number }) {
  const [whole, setWhole] = useState(false);
  return (
    <>
      {(whole ? items : items.slice(0, shown)).map((item, index) => [index > 0 && ", ", item])}
      {items.length > shown && " "}
      {items.length > shown && (
        <button class="link" aria-expanded={whole} onClick={() => setWhole(!whole)}>
          {whole ? "Show fewer" : `and ${items.length - shown} more`}
        </button>
      )}
    </>
  );
}

export function Card({
  title,
  id,
  tools,
  children,
}: {
  title: string;
  /** For links that lead to the card. */
  id?: string;
  tools?: ComponentChildren;
  children: ComponentChildren;
}) {
  return (
    <section id={id} tabIndex={id ? -1 : undefined} class="card" aria-label={title}>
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
