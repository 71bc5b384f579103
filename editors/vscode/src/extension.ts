// Starts `foretest lsp`, and hands each of its messages to the part of the window that shows it.

import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

import { Explorer } from "./explorer";
import { Gutter } from "./gutter";
import * as protocol from "./protocol";

const BUILD_FILES = "{pom.xml,build.gradle,build.gradle.kts,settings.gradle,settings.gradle.kts}";
const ICONS = {
  running: "sync~spin",
  passed: "pass",
  failed: "error",
  incomplete: "circle-large",
  stopped: "debug-stop",
  error: "warning",
};

let client: LanguageClient | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const folder = vscode.workspace.isTrusted ? await projectFolder() : undefined;
  if (!folder) {
    return;
  }
  const server = newClient(folder);
  const explorer = new Explorer(server);
  const gutter = new Gutter();
  const statusItem = vscode.window.createStatusBarItem("foretest", vscode.StatusBarAlignment.Left);
  statusItem.command = "workbench.view.testing.focus";

  const markVisibleFiles = async () => {
    for (const editor of vscode.window.visibleTextEditors.filter(({ document }) => document.languageId === "java")) {
      const marks = await server.sendRequest(protocol.marks, { uri: editor.document.uri.toString() });
      explorer.place(marks.tests);
      gutter.show(editor, marks.methods);
    }
  };
  context.subscriptions.push(
    explorer,
    gutter,
    statusItem,
    server.onNotification(protocol.status, (status) => {
      statusItem.text = `$(${ICONS[status.state]}) foretest: ${status.text}`;
      statusItem.tooltip = status.detail;
      statusItem.show();
      explorer.setRunning(status.state === "running");
    }),
    server.onNotification(protocol.testsChanged, () => void explorer.refresh().then(markVisibleFiles)),
    server.onNotification(protocol.result, (result) => {
      explorer.showResult(result);
    }),
    server.onNotification(protocol.output, ({ test, text }) => {
      explorer.showOutput(test, text);
    }),
    server.onNotification(protocol.debuggerAwaited, ({ host, port }) => void attach(folder, host, port)),
  );
  await server.start();
  client = server;
  context.subscriptions.push(vscode.window.onDidChangeVisibleTextEditors(markVisibleFiles));
}

export async function deactivate(): Promise<void> {
  await client?.stop();
}

async function projectFolder(): Promise<vscode.WorkspaceFolder | undefined> {
  for (const folder of vscode.workspace.workspaceFolders ?? []) {
    const found = await vscode.workspace.findFiles(new vscode.RelativePattern(folder, BUILD_FILES), null, 1);
    if (found.length > 0) {
      return folder;
    }
  }
  return undefined;
}

function newClient(folder: vscode.WorkspaceFolder): LanguageClient {
  const settings = vscode.workspace.getConfiguration("foretest");
  return new LanguageClient(
    "foretest",
    {
      command: settings.get("path", "foretest"),
      args: ["lsp", ...settings.get<string[]>("arguments", [])],
      options: { cwd: folder.uri.fsPath },
    },
    {
      workspaceFolder: folder,
      documentSelector: [{ scheme: "file", language: "java" }],
      initializationOptions: { testExplorer: true },
    },
  );
}

async function attach(folder: vscode.WorkspaceFolder, hostName: string, port: number): Promise<void> {
  const hasJavaDebugger = vscode.extensions.all.some(({ packageJSON }) => {
    const { contributes } = packageJSON as { contributes?: { debuggers?: { type: string }[] } };
    return contributes?.debuggers?.some(({ type }) => type === "java");
  });
  const configuration = { type: "java", request: "attach", name: "foretest", hostName, port };
  if (!hasJavaDebugger || !(await vscode.debug.startDebugging(folder, configuration))) {
    const words = `The test waits for a Java debugger on ${hostName}:${String(port)}.`;
    if (await vscode.window.showInformationMessage(words, "Stop the Run")) {
      await vscode.commands.executeCommand("foretest.stop");
    }
  }
}
