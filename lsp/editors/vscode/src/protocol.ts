// culens's additions to the protocol, as docs/editors.md describes them.

import { NotificationType, RequestType, type TextDocumentPositionParams } from "vscode-languageclient/node";

export type CodeKind = "ptx" | "sass";

/** The argument of the server's commands. */
export interface Subject {
  uri: string;
  line: number;
  kernel?: string;
  arch?: string | null;
}

export interface CodeParams extends TextDocumentPositionParams {
  what: CodeKind;
  kernel?: string;
  arch?: string | null;
  /** The digest of a text that need not be sent again. */
  known?: string;
}

export interface Code {
  kernel: string;
  name: string;
  label: string;
  arch: string;
  stale: boolean;
  digest: string;
  text?: string;
  highlighted: number[];
  sourceLines: number[];
  architectures: string[];
  instantiations: { id: string; name: string }[];
}

export interface Status {
  state: "idle" | "compiling" | "untrusted" | "failed";
  revision: number;
  architectures: string[];
  knownArchitectures: string[];
  previews: { previews: number; fallbacks: number; compared: number; disagreements: number };
}

export const codeRequest = new RequestType<CodeParams, Code | null, void>("culens/code");
export const statusNotification = new NotificationType<Status>("culens/status");
