// The Test Explorer: a tree of modules, classes and tests, with a run for each of the session's rounds.

import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";

import * as protocol from "./protocol";

export class Explorer implements vscode.Disposable {
  private readonly controller = vscode.tests.createTestController("foretest", "foretest");
  private readonly items = new Map<string, vscode.TestItem>();
  private readonly keys = new WeakMap<vscode.TestItem, protocol.TestKey>();
  /** The state that each test is shown with. */
  private readonly shown = new WeakMap<vscode.TestItem, protocol.State>();
  private run: vscode.TestRun | undefined;

  constructor(private readonly server: LanguageClient) {
    const { Run, Debug } = vscode.TestRunProfileKind;
    this.controller.createRunProfile("Run", Run, (request) => this.ask("foretest.run", request), true);
    this.controller.createRunProfile("Debug", Debug, (request) => this.ask("foretest.debug", request), true);
  }

  dispose(): void {
    this.controller.dispose();
  }

  setRunning(isRunning: boolean): void {
    this.run?.end();
    this.run = undefined;
    if (isRunning) {
      this.run = this.newRun();
      this.run.token.onCancellationRequested(() => vscode.commands.executeCommand("foretest.stop"));
    }
  }

  /** Brings the tree up to date, and shows the passes that are known from the records alone. */
  async refresh(): Promise<void> {
    const tests = await this.server.sendRequest(protocol.tests);
    const ids = new Set(tests.map(({ test }) => idOf(test)));
    for (const [id, item] of this.items) {
      if (!ids.has(id)) {
        this.items.delete(id);
        this.remove(item);
      }
    }
    const found = tests.map(({ test, state, uri }) => ({ item: this.itemFor(test, uri), state }));
    const passed = found.filter(({ item, state }) => state === "passed" && this.shown.get(item) === undefined);
    if (passed.length > 0) {
      const run = this.run ?? this.newRun();
      for (const { item } of passed) {
        this.shown.set(item, "passed");
        run.passed(item);
      }
      if (run !== this.run) {
        run.end();
      }
    }
    const outdated = found.filter(({ item, state }) => state === "at_risk" && this.shown.has(item));
    this.controller.invalidateTestResults(outdated.map(({ item }) => item));
  }

  /** A test with a range gets its mark in the gutter. */
  place(tests: protocol.Marks["tests"]): void {
    for (const { test, range } of tests) {
      const item = this.items.get(idOf(test));
      if (item) {
        item.range = this.server.protocol2CodeConverter.asRange(range);
      }
    }
  }

  showResult({ test, state, seconds, messages }: protocol.Result): void {
    const item = this.itemFor(test, null);
    this.shown.set(item, state);
    if (state === "failed") {
      const shown = messages.map(({ text, location }) => {
        const message = new vscode.TestMessage(text);
        message.location = location ? this.server.protocol2CodeConverter.asLocation(location) : undefined;
        return message;
      });
      this.run?.failed(item, shown, seconds * 1000);
    } else if (state === "passed") {
      this.run?.passed(item, seconds * 1000);
    } else {
      this.run?.skipped(item);
    }
  }

  showOutput(test: protocol.TestKey, text: string): void {
    this.run?.appendOutput(text.replace(/\r?\n/g, "\r\n"), undefined, this.items.get(idOf(test)));
  }

  private newRun(): vscode.TestRun {
    const request = new vscode.TestRunRequest(undefined, undefined, undefined, false, true);
    return this.controller.createTestRun(request, undefined, false);
  }

  private async ask(command: string, request: vscode.TestRunRequest): Promise<void> {
    const excluded = new Set(request.exclude);
    const targets = (item: vscode.TestItem): { test: protocol.TestKey }[] => {
      const test = this.keys.get(item);
      if (excluded.has(item)) {
        return [];
      }
      return test ? [{ test }] : [...item.children].flatMap(([, child]) => targets(child));
    };
    const included = request.include ?? [...this.controller.items].map(([, item]) => item);
    await this.server.sendRequest("workspace/executeCommand", { command, arguments: included.flatMap(targets) });
  }

  /** An item's file cannot change, so one whose file has just become known is made again. */
  private itemFor(test: protocol.TestKey, uri: string | null): vscode.TestItem {
    const file = uri ? vscode.Uri.parse(uri) : undefined;
    const child = (siblings: vscode.TestItemCollection, id: string, label: string, at?: vscode.Uri) => {
      const known = siblings.get(id);
      if (known && (!at || known.uri?.toString() === at.toString())) {
        return known;
      }
      const item = this.controller.createTestItem(id, label, at);
      siblings.add(item);
      return item;
    };
    const [className = "", method = className] = test.id.split(/#(.*)/);
    const suiteLabel = test.module === "." ? test.execution : `${test.module} (${test.execution})`;
    const suite = child(this.controller.items, JSON.stringify([test.module, test.execution]), suiteLabel);
    const item = child(child(suite.children, className, className).children, test.id, method, file);
    this.items.set(idOf(test), item);
    this.keys.set(item, test);
    return item;
  }

  private remove(item: vscode.TestItem): void {
    const { parent } = item;
    (parent?.children ?? this.controller.items).delete(item.id);
    if (parent?.children.size === 0) {
      this.remove(parent);
    }
  }
}

function idOf({ module, execution, id }: protocol.TestKey): string {
  return JSON.stringify([module, execution, id]);
}
