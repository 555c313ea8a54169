import * as path from "node:path";
import * as vscode from "vscode";
import {
  DidChangeConfigurationNotification,
  LanguageClient,
  State,
  type Middleware,
} from "vscode-languageclient/node";
import { CodePane } from "./codePane";
import { codeRequest, statusNotification, type Status, type Subject } from "./protocol";
import { StatusItem } from "./statusItem";

function settings(): vscode.WorkspaceConfiguration {
  return vscode.workspace.getConfiguration("culens");
}

function programPath(): string {
  const program = settings().get("path", "culens");
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath;
  return folder && program.includes(path.sep) ? path.resolve(folder, program) : program;
}

class Extension implements vscode.Disposable {
  private client?: LanguageClient;
  private status?: Status;
  private restarting = Promise.resolve();
  private readonly log = vscode.window.createOutputChannel("culens", { log: true });
  private readonly statusItem = new StatusItem();
  private readonly pane = new CodePane(
    async (params, token) => (await this.client?.sendRequest(codeRequest, params, token)) ?? null,
  );
  private readonly disposables = [
    this.log,
    this.statusItem,
    this.pane,
    vscode.commands.registerCommand("culens.chooseCode", () => this.pane.choose()),
    vscode.commands.registerCommand("culens.showMenu", () => this.showMenu()),
    vscode.commands.registerCommand("culens.restart", () => this.restart()),
    vscode.workspace.onDidGrantWorkspaceTrust(() => this.restart()),
    vscode.workspace.onDidChangeConfiguration((event) => this.reconfigure(event)),
  ];

  dispose(): void {
    for (const disposable of this.disposables) disposable.dispose();
  }

  /** One after the other: granting trust also changes the settings, and each asks for a restart. */
  restart(): Promise<void> {
    return (this.restarting = this.restarting.then(() => this.stop()).then(() => this.start()));
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    // It throws if the server has already gone, which is what is wanted.
    await client?.dispose().catch(() => undefined);
  }

  private async start(): Promise<void> {
    // Even the user's own setting may name a program that the workspace supplies.
    if (!vscode.workspace.isTrusted && programPath() !== settings().get("path")) {
      this.takeStatus(undefined);
      return;
    }
    const client = new LanguageClient(
      "culens",
      "culens",
      { command: programPath(), args: ["lsp"] },
      {
        // A kernel may be in a header that the editor takes for C++.
        documentSelector: ["cuda-cpp", "cpp", "c"].map((language) => ({ scheme: "file", language })),
        initializationOptions: () => ({ ...settings(), trusted: vscode.workspace.isTrusted, notifyStatus: true }),
        outputChannel: this.log,
        middleware: { executeCommand: this.executeCommand },
      },
    );
    client.onNotification(statusNotification, (status) => this.takeStatus(status));
    client.onDidChangeState(({ newState }) => {
      if (newState === State.Stopped) this.takeStatus(undefined);
    });
    this.client = client;
    try {
      await client.start();
    } catch {
      this.takeStatus(undefined);
      void this.offerSettings(`Cannot start ${programPath()}. Put culens on PATH, or set culens.path.`);
    }
  }

  private async offerSettings(problem: string): Promise<void> {
    if (await vscode.window.showErrorMessage(problem, "Open Settings"))
      await vscode.commands.executeCommand("workbench.action.openSettings", "culens.path");
  }

  private takeStatus(status: Status | undefined): void {
    if (status?.revision !== this.status?.revision) this.pane.refresh();
    this.status = status;
    this.statusItem.show(status);
  }

  private async reconfigure(event: vscode.ConfigurationChangeEvent): Promise<void> {
    if (event.affectsConfiguration("culens.path")) await this.restart();
    else if (event.affectsConfiguration("culens") && this.client?.isRunning())
      await this.client.sendNotification(DidChangeConfigurationNotification.type, {
        settings: { culens: settings() },
      });
  }

  /** The client library registers the server's commands. Those that VS Code can do better are done here. */
  private readonly executeCommand: Middleware["executeCommand"] = async (command, args: unknown[], next) => {
    // A menu passes the editor's Uri, and the palette nothing.
    const subject = args[0] instanceof vscode.Uri ? undefined : (args[0] as Subject | undefined);
    if (command === "culens.showPtx") await this.pane.show("ptx", subject);
    else if (command === "culens.showSass") await this.pane.show("sass", subject);
    else if (command === "culens.chooseArchitectures") await this.chooseArchitectures();
    else if (command === "culens.trust" && !vscode.workspace.isTrusted)
      await vscode.commands.executeCommand("workbench.trust.manage");
    else await next(command, [subject ?? this.pane.cursor ?? {}]);
  };

  private async chooseArchitectures(): Promise<void> {
    const chosen = settings().get<string[]>("architectures", []);
    const { architectures = [], knownArchitectures = [] } = this.status ?? {};
    const names = [...new Set([...chosen, ...architectures, ...knownArchitectures])];
    const picks = await vscode.window.showQuickPick(
      names.map((label) => ({ label, picked: chosen.includes(label) })),
      { canPickMany: true, title: "Architectures to compile for", placeHolder: "None: the project's own" },
    );
    if (picks)
      await settings().update(
        "architectures",
        picks.length > 0 ? picks.map((pick) => pick.label) : undefined,
        !vscode.workspace.workspaceFolders,
      );
  }

  private async showMenu(): Promise<void> {
    const run = (command: string) => () => vscode.commands.executeCommand(command);
    const whileRunning = [
      { label: "Choose architectures", run: run("culens.chooseArchitectures") },
      { label: "Show SASS", run: run("culens.showSass") },
      { label: "Show PTX", run: run("culens.showPtx") },
      { label: "Tune launch bounds", run: run("culens.tune") },
      { label: "Open kernel in dashboard", run: run("culens.openDashboard") },
    ];
    const choice = await vscode.window.showQuickPick<{ label: string; run: () => unknown }>([
      ...(this.status?.state === "untrusted" ? [{ label: "Trust", run: run("culens.trust") }] : []),
      ...(this.status ? whileRunning : []),
      { label: "Show log", run: () => this.log.show() },
      { label: "Restart server", run: () => this.restart() },
    ]);
    await choice?.run();
  }
}

let extension: Extension | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  extension = new Extension();
  context.subscriptions.push(extension);
  await extension.restart();
}

export async function deactivate(): Promise<void> {
  await extension?.stop();
}
