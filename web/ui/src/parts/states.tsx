// What stands in for content that is loading, missing or failed.

import type { ComponentChildren, FunctionComponent } from "preact";
import { useEffect, useState } from "preact/hooks";
import { changedLink, parameter } from "../address";
import { type Loaded, messageOf } from "../api/client";

/** The server's messages mark commands with backquotes. */
export function Prose({ text }: { text: string }) {
  return <>{text.split("`").map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}</>;
}

export function Spinner({ label = "Loading" }: { label?: string }) {
  return (
    <p class="spinner" role="status">
      {label}…
    </p>
  );
}

export function Empty({ children }: { children: ComponentChildren }) {
  return <p class="empty">{children}</p>;
}

export function Failure({ message }: { message: string }) {
  return (
    <div class="failure" role="alert">
      <p>
        <Prose text={message} />
      </p>
      <p class="row">
        {parameter("search") && <a href={changedLink({ search: null })}>Clear the search</a>}
        {location.search && <a href={location.pathname}>Show this page for the latest run, without filters</a>}
        <a href="/kernels">Search the kernels</a>
      </p>
    </div>
  );
}

export function Await<Answer>({
  answer,
  label,
  children,
}: {
  answer: Loaded<Answer>;
  label?: string;
  children: (data: Answer) => ComponentChildren;
}) {
  if (answer.error) return <Failure message={answer.error} />;
  if (answer.data === undefined) return <Spinner label={label} />;
  return (
    <div class="contents" aria-busy={answer.stale}>
      {children(answer.data)}
    </div>
  );
}

/** A component whose code is fetched when it is first shown. */
export function lazy<Props extends object>(
  load: () => Promise<FunctionComponent<Props>>,
): FunctionComponent<Props> {
  let Component: FunctionComponent<Props> | undefined;
  return (props) => {
    const [state, setState] = useState<{ error?: string }>({});
    // Another instance may get the code between this drawing and its effect.
    const drawn = Component !== undefined;
    useEffect(() => {
      if (drawn) return;
      load().then(
        (loaded) => {
          Component = loaded;
          setState({});
        },
        (failure: unknown) => setState({ error: `Load the page again. ${messageOf(failure)}` }),
      );
    }, []);
    if (state.error) return <Failure message={state.error} />;
    return Component ? <Component {...props} /> : <Spinner />;
  };
}
