// A dot beside each method, in the colour of the worst test that reaches it.

import * as vscode from "vscode";

import type { Marks, MethodState } from "./protocol";

const PAINTS: Record<MethodState, string> = {
  failed: 'fill="#e5534b"',
  at_risk: 'fill="#c69026"',
  passed: 'fill="#57ab5a"',
  skipped: 'fill="#909090"',
  unreached: 'fill="none" stroke="#909090"',
};

export class Gutter implements vscode.Disposable {
  private readonly dots = Object.entries(PAINTS).map(([state, paint]) => {
    const svg = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16"><circle cx="8" cy="8" r="3.5" ${paint}/></svg>`;
    const gutterIconPath = vscode.Uri.parse(`data:image/svg+xml;base64,${Buffer.from(svg).toString("base64")}`);
    return { state, type: vscode.window.createTextEditorDecorationType({ gutterIconPath, gutterIconSize: "contain" }) };
  });

  show(editor: vscode.TextEditor, methods: Marks["methods"]): void {
    for (const { state, type } of this.dots) {
      const lines = methods.filter((method) => method.state === state).map(({ range }) => range.start.line);
      editor.setDecorations(type, lines.map((line) => new vscode.Range(line, 0, line, 0)));
    }
  }

  dispose(): void {
    for (const { type } of this.dots) {
      type.dispose();
    }
  }
}
