// What `foretest lsp` says beyond the Language Server Protocol.

import { type Location, NotificationType, type Range, RequestType, RequestType0 } from "vscode-languageclient/node";

export interface TestKey {
  module: string;
  execution: string;
  id: string;
}

export type State = "failed" | "at_risk" | "passed" | "skipped";
export type MethodState = State | "unreached";

export interface Test {
  test: TestKey;
  state: State;
  uri: string | null;
}

export interface Marks {
  tests: { test: TestKey; range: Range }[];
  methods: { state: MethodState; range: Range }[];
}

export interface Result {
  test: TestKey;
  state: State;
  seconds: number;
  messages: { text: string; location: Location | null }[];
}

export interface Status {
  state: "running" | "passed" | "failed" | "incomplete" | "stopped" | "error";
  text: string;
  detail: string;
}

export const tests = new RequestType0<Test[], void>("foretest/tests");
export const marks = new RequestType<{ uri: string }, Marks, void>("foretest/marks");
export const testsChanged = new NotificationType<object>("foretest/testsChanged");
export const status = new NotificationType<Status>("foretest/status");
export const result = new NotificationType<Result>("foretest/result");
export const output = new NotificationType<{ test: TestKey; text: string }>("foretest/output");
export const debuggerAwaited = new NotificationType<{ host: string; port: number }>("foretest/debuggerAwaited");
