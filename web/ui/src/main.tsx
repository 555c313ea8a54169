import { render } from "preact";
import { useEffect, useErrorBoundary } from "preact/hooks";
import { changedLink, useAddress } from "./address";
import { messageOf, StatusContext, useLiveStatus, useStatus } from "./api/client";
import { BuildPage } from "./pages/build";
import { ComparePage } from "./pages/compare";
import { HistoryPage } from "./pages/history";
import { KernelPage } from "./pages/kernel";
import { KernelsPage } from "./pages/kernels";
import { OverviewPage } from "./pages/overview";
import { Header } from "./parts/header";
import { Failure, Prose, Spinner } from "./parts/states";
import { ThemeContext, useTheme } from "./theme";

function Welcome() {
  return (
    <section class="card welcome">
      <h1>No run yet</h1>
      <p>Record one in the project&rsquo;s folder. It shows here while it compiles.</p>
      <pre>
        {
          "culens analyze -p build        # a compile database\nculens analyze kernels.cu     # or single files\nculens inspect libkernels.so  # or a binary"
        }
      </pre>
      <p class="muted">
        Watching <code>{useStatus().database}</code>
      </p>
    </section>
  );
}

function Page() {
  const [failure, reset] = useErrorBoundary((error) => console.error(error)) as [unknown, () => void];
  const { runs } = useStatus();
  useEffect(() => reset(), [changedLink({})]);
  if (failure) return <Failure message={`This page could not be drawn: ${messageOf(failure)}`} />;
  if (runs === 0) return <Welcome />;
  const [page, kernel] = location.pathname.split("/").filter(Boolean);
  if (page === "kernels")
    return kernel ? <KernelPage key={kernel} name={decodeURIComponent(kernel)} /> : <KernelsPage />;
  if (page === "build") return <BuildPage />;
  if (page === "compare") return <ComparePage />;
  if (page === "history") return <HistoryPage />;
  return <OverviewPage />;
}

function App() {
  useAddress();
  const [theme, toggleTheme] = useTheme();
  const { data: status, error, offline } = useLiveStatus();
  if (!status) return <main>{error ? <Failure message={error} /> : <Spinner />}</main>;
  return (
    <ThemeContext.Provider value={theme}>
      <StatusContext.Provider value={status}>
        <a class="skip" href="#page">
          Skip to the page
        </a>
        <Header trouble={error && (offline ? "Offline" : "Error")} toggleTheme={toggleTheme} />
        {error && (
          <p class="banner" role="alert">
            <Prose text={error} />
          </p>
        )}
        <main id="page" tabIndex={-1}>
          <Page />
        </main>
      </StatusContext.Provider>
    </ThemeContext.Provider>
  );
}

render(<App />, document.body.appendChild(document.createElement("div")));
