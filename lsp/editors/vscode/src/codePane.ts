import * as vscode from "vscode";
import type { Code, CodeKind, CodeParams, Subject } from "./protocol";

type CodeSource = (params: CodeParams, token: vscode.CancellationToken) => Promise<Code | null>;

const scheme = "culens";
const uris: Record<CodeKind, vscode.Uri> = {
  ptx: vscode.Uri.from({ scheme, path: "/kernel.ptx" }),
  sass: vscode.Uri.from({ scheme, path: "/kernel.cuasm" }),
};
const sourceLanguages = ["cuda-cpp", "cpp", "c"];

function editorsOf(uri: string): vscode.TextEditor[] {
  return vscode.window.visibleTextEditors.filter((editor) => editor.document.uri.toString() === uri);
}

function lineRange(line: number): vscode.Range {
  return new vscode.Range(line, 0, line, 0);
}

/** One kind of code, in a read-only editor. */
class Page {
  code?: Code;
  text = "// Put the cursor in a kernel.\n";
  /** The source that `code` is for. */
  source?: string;
  request?: vscode.CancellationTokenSource;

  constructor(readonly what: CodeKind) {}

  get editors(): vscode.TextEditor[] {
    return editorsOf(uris[this.what].toString());
  }
}

/** The PTX and SASS of the kernel under the cursor. A line selected on either side is marked on the other. */
export class CodePane implements vscode.TextDocumentContentProvider, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;

  private readonly pages = { ptx: new Page("ptx"), sass: new Page("sass") };
  private readonly mark = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new vscode.ThemeColor("editor.selectionHighlightBackground"),
    overviewRulerColor: new vscode.ThemeColor("editorOverviewRuler.selectionHighlightForeground"),
  });
  private readonly staleNote = vscode.window.createTextEditorDecorationType({
    before: { contentText: "stale ", color: new vscode.ThemeColor("editorWarning.foreground") },
  });
  private readonly disposables: { dispose(): unknown }[];
  /** The last place of the cursor in a source file. */
  cursor?: Subject;

  constructor(private readonly load: CodeSource) {
    this.disposables = [
      this.changed,
      this.mark,
      this.staleNote,
      vscode.workspace.registerTextDocumentContentProvider(scheme, this),
      vscode.window.onDidChangeTextEditorSelection((event) => this.follow(event.textEditor)),
      vscode.window.onDidChangeActiveTextEditor((editor) => this.follow(editor)),
      vscode.window.onDidChangeVisibleTextEditors(() => this.refresh()),
      // The editor takes a new text some time after it is told of one.
      vscode.workspace.onDidChangeTextDocument((event) => {
        const page = this.pageAt(event.document.uri);
        if (page) this.decorate(page);
      }),
    ];
    this.follow(vscode.window.activeTextEditor);
  }

  dispose(): void {
    for (const disposable of this.disposables) disposable.dispose();
  }

  provideTextDocumentContent(uri: vscode.Uri): string {
    return this.pageAt(uri)?.text ?? "";
  }

  async show(what: CodeKind, subject?: Subject): Promise<void> {
    if (subject) this.cursor = { uri: subject.uri, line: subject.line };
    const shown = Object.values(this.pages).flatMap((page) => page.editors);
    await this.update(this.pages[what], subject);
    await vscode.window.showTextDocument(uris[what], {
      viewColumn: shown[0]?.viewColumn ?? vscode.ViewColumn.Beside,
      preserveFocus: true,
      preview: false,
    });
  }

  /** Asks which of the kernel's instantiations and architectures to show. */
  async choose(): Promise<void> {
    const page = Object.values(this.pages).find((candidate) => candidate.editors.length > 0);
    const code = page?.code;
    if (!page || !code) return this.show("sass");
    const items = code.instantiations.flatMap(({ id, name }) =>
      code.architectures.map((arch) => ({ label: arch, description: name, kernel: id, arch })),
    );
    const choice = await vscode.window.showQuickPick(items, { matchOnDescription: true });
    if (choice) await this.update(page, choice);
  }

  refresh(): void {
    for (const page of Object.values(this.pages)) if (page.editors.length > 0) void this.update(page);
  }

  private pageAt(uri: vscode.Uri): Page | undefined {
    return Object.values(this.pages).find((page) => uris[page.what].toString() === uri.toString());
  }

  private follow(editor: vscode.TextEditor | undefined): void {
    if (!editor) return;
    const { document, selection } = editor;
    const page = this.pageAt(document.uri);
    if (page && editor === vscode.window.activeTextEditor) {
      this.markSource(page, selection.active.line);
    } else if (document.uri.scheme === "file" && sourceLanguages.includes(document.languageId)) {
      editor.setDecorations(this.mark, []);
      this.cursor = { uri: document.uri.toString(), line: selection.active.line };
      this.refresh();
    }
  }

  private markSource(page: Page, line: number): void {
    const sourceLine = page.code?.sourceLines[line] ?? -1;
    for (const editor of editorsOf(page.source ?? "")) {
      editor.setDecorations(this.mark, sourceLine < 0 ? [] : [lineRange(sourceLine)]);
      if (sourceLine >= 0)
        editor.revealRange(lineRange(sourceLine), vscode.TextEditorRevealType.InCenterIfOutsideViewport);
    }
  }

  private async update(page: Page, choice?: Pick<Subject, "kernel" | "arch">): Promise<void> {
    if (!this.cursor) return;
    const { uri, line } = this.cursor;
    page.request?.cancel();
    const { token } = (page.request = new vscode.CancellationTokenSource());
    const params = {
      textDocument: { uri },
      position: { line, character: 0 },
      what: page.what,
      kernel: choice?.kernel,
      arch: choice?.arch,
      known: page.code?.digest,
    };
    // A request fails when it is cancelled or the server is down, which the status item shows.
    const code = await this.load(params, token).catch(() => null);
    if (token.isCancellationRequested) return;
    // Outside any kernel the last one stays in view.
    page.code = code ?? (page.code && { ...page.code, highlighted: [] });
    if (code) page.source = uri;
    if (code?.text === undefined) {
      this.decorate(page);
    } else {
      page.text = code.text;
      this.changed.fire(uris[page.what]);
    }
  }

  private decorate(page: Page): void {
    const marked = (page.code?.highlighted ?? []).map(lineRange);
    for (const editor of page.editors) {
      editor.setDecorations(this.mark, marked);
      editor.setDecorations(this.staleNote, page.code?.stale ? [lineRange(0)] : []);
      const inView = marked.some((range) => editor.visibleRanges.some((visible) => visible.contains(range)));
      if (marked[0] && !inView && editor !== vscode.window.activeTextEditor)
        editor.revealRange(marked[0], vscode.TextEditorRevealType.InCenter);
    }
  }
}
