import * as vscode from "vscode";
import type { Status } from "./protocol";

const looks = {
  idle: { icon: "chip", says: "The figures are those of the text as it stands." },
  compiling: { icon: "sync~spin", says: "Compiling." },
  untrusted: { icon: "shield", says: "Nothing is compiled until you trust this workspace." },
  failed: { icon: "error", says: "A file does not compile; see Problems." },
};

export class StatusItem implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("culens.status", vscode.StatusBarAlignment.Left);

  constructor() {
    this.item.name = "culens";
    this.item.command = "culens.showMenu";
    this.item.show();
  }

  dispose(): void {
    this.item.dispose();
  }

  /** Without a status, the server is not running. */
  show(status?: Status): void {
    this.item.backgroundColor = status ? undefined : new vscode.ThemeColor("statusBarItem.warningBackground");
    if (!status) {
      this.item.text = "$(circle-slash) culens";
      this.item.tooltip = "The server is not running.";
      return;
    }
    const { icon, says } = looks[status.state];
    const { architectures } = status;
    const targets = architectures.length > 3 ? [`${architectures.length} architectures`] : architectures;
    const { previews, compared, disagreements } = status.previews;
    this.item.text = [`$(${icon}) culens`, ...targets].join(" ");
    this.item.tooltip =
      previews === 0
        ? says
        : `${says}\nPreviews: ${previews}. Checked against the whole file: ${compared}. Wrong: ${disagreements}.`;
  }
}
