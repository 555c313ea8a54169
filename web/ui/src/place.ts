// Where the user is within a page: the scroll position and the focus. Each entry of the history has its own.

export interface Place {
  scroll?: number;
  /** Of the long table, for as long as it lists the same rows. */
  grid?: { order: string; top: number; left: number; cursor: number };
}

const storageKey = "culens-places";
const placesKept = 200;
const places = new Map(JSON.parse(sessionStorage.getItem(storageKey) ?? "[]") as [string, Place][]);

export function placeOf(entry: string): Place {
  const place = places.get(entry) ?? {};
  places.set(entry, place);
  return place;
}

/** For a reload, and for coming back from another site. */
export const storePlaces = () =>
  sessionStorage.setItem(storageKey, JSON.stringify([...places].slice(-placesKept)));

let holding: MutationObserver | undefined;
export const letGo = () => holding?.disconnect();
for (const input of ["keydown", "pointerdown", "wheel"])
  addEventListener(input, letGo, { capture: true, passive: true });

/** A page fills in as its answers come, which moves things. So `go` is repeated until the user takes over. */
function hold(go: () => void): void {
  letGo();
  holding = new MutationObserver(go);
  holding.observe(document.body, { childList: true, subtree: true, attributeFilter: ["aria-busy"] });
  go();
}

export const holdScroll = (top: number) => hold(() => scrollTo(0, top));

/** Shows the element with this id, and gives the focus to it or to its part that has `data-focus`. */
export function holdAnchor(id: string): void {
  hold(() => {
    const anchor = document.getElementById(id);
    anchor?.scrollIntoView({ block: "nearest" });
    const target = anchor?.querySelector<HTMLElement>("[data-focus]") ?? anchor;
    if (!target?.contains(document.activeElement)) target?.focus({ preventScroll: true });
  });
}
