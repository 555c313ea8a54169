import { createContext } from "preact";
import { useEffect, useState } from "preact/hooks";

export type Theme = "light" | "dark";
export const ThemeContext = createContext<Theme>("light");

const storageKey = "culens-theme";
const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const systemTheme = (): Theme => (prefersDark.matches ? "dark" : "light");

/** Before anything is drawn, since charts read their colours from the page. */
function applyTheme(): Theme {
  const chosen = localStorage.getItem(storageKey);
  const theme = chosen === "dark" || chosen === "light" ? chosen : systemTheme();
  document.documentElement.dataset.theme = theme;
  return theme;
}

/** The system's theme, until the other one is chosen. */
export function useTheme(): [Theme, toggle: () => void] {
  const [theme, setTheme] = useState(applyTheme);
  useEffect(() => {
    prefersDark.onchange = () => setTheme(applyTheme());
  }, []);
  const toggle = () => {
    const other = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
    if (other === systemTheme()) localStorage.removeItem(storageKey);
    else localStorage.setItem(storageKey, other);
    setTheme(applyTheme());
  };
  return [theme, toggle];
}

/** One of the colours of styles/base.css, for a canvas. */
export const color = (name: string) =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
export const seriesColor = (index: number) => color(`series-${index % 8}`);

const phases = ["cicc", "ptxas", "host-compile", "cudafe", "preprocess", "nvlink", "fatbinary"];
/** Other compilers' phases take the colour of their counterpart in nvcc. */
const counterparts: Record<string, string> = { llvm: "cicc", nvrtc: "cicc", clang: "cudafe" };

/** Which series colour a phase has on every page. */
export function phaseSeries(phase: string): number {
  const position = phases.indexOf(counterparts[phase] ?? phase);
  return position < 0 ? phases.length : position;
}
