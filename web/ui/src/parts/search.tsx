// The search box. Its results are the element with the id `results`.

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { adjustParameters, endGesture, parameter } from "../address";
import { useStatus } from "../api/client";
import type { Metric } from "../api/types";
import { holdAnchor } from "../place";

/** The metrics whose key or heading the last word begins. */
function completions(text: string, metrics: Metric[]): Metric[] {
  const begun = /(?:^|\s)([a-z_/]{2,})$/.exec(text.toLowerCase())?.[1];
  return begun
    ? metrics.filter(({ key, heading }) => key.startsWith(begun) || heading.toLowerCase().startsWith(begun))
    : [];
}

/** Sets the parameter `search` at a pause in the typing. */
export function SearchBox({ hint }: { hint: string }) {
  const search = parameter("search") ?? "";
  const [text, setText] = useState(search);
  const input = useRef<HTMLInputElement>(null);
  const timer = useRef(0);
  useLayoutEffect(() => setText(search), [search]);
  useLayoutEffect(() => () => clearTimeout(timer.current), []);

  const send = (typed: string) => {
    clearTimeout(timer.current);
    timer.current = 0;
    adjustParameters("search", { search: typed, offset: null });
  };
  const onType = (typed: string) => {
    setText(typed);
    clearTimeout(timer.current);
    // A condition that lacks its number is not finished yet.
    timer.current = window.setTimeout(() => send(typed), /[<>=!]\s*$/.test(typed) ? 1500 : 120);
  };
  const finish = () => {
    if (timer.current) send(input.current?.value ?? "");
    endGesture();
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key !== "Enter" && event.key !== "ArrowDown") return;
    event.preventDefault();
    finish();
    holdAnchor("results");
  };
  const complete = ({ key, lower_is_worse }: Metric) => {
    onType(text.replace(/\S+$/, key + (lower_is_worse ? "<" : ">")));
    input.current?.focus();
  };

  const offered = completions(text, useStatus().metrics);
  return (
    <div
      class="search"
      onFocusOut={({ currentTarget, relatedTarget }) =>
        currentTarget.contains(relatedTarget as Node | null) || finish()
      }
    >
      <input
        ref={input}
        id="search"
        type="search"
        aria-label="Search"
        placeholder={hint}
        spellcheck={false}
        autocomplete="off"
        value={text}
        onInput={(event) => onType(event.currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      {offered.length > 0 && (
        <div class="completions" role="group" aria-label="Conditions">
          <kbd>Tab</kbd>
          {offered.map((metric) => (
            <button
              key={metric.key}
              title={metric.heading}
              onMouseDown={(event) => event.preventDefault()}
              onClick={() => complete(metric)}
            >
              {metric.key}
              {metric.lower_is_worse ? "<" : ">"}
            </button>
          ))}
        </div>
      )}
    </div>
  );
}
