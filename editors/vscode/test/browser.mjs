// Drives the packaged extension in code-server with Chromium, from a breaking save to the fix.
//
// Usage: npm run package && npm test -- PATH_OF_FORETEST [SCREENSHOT.png]
// It needs `chromium` and `code-server` on the PATH. With an older `node` there than code-server's own, no extension starts.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import console from "node:console";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import process from "node:process";
import { createInterface } from "node:readline";

import { chromium } from "playwright-core";

const PATIENCE = 180_000;
const [foretest, screenshot] = process.argv.slice(2).map((argument) => path.resolve(argument));
assert(foretest, "name the foretest program");
const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "foretest-vscode-")));
const project = path.join(scratch, "cart");
const cart = path.join(project, "src/main/java/shop/Cart.java");
const folders = ["--user-data-dir", path.join(scratch, "user"), "--config", path.join(scratch, "config.yaml")];

fs.cpSync(path.join(import.meta.dirname, "../../../tests/fixtures/cart"), project, { recursive: true });
fs.mkdirSync(path.join(scratch, "user/User"), { recursive: true });
fs.mkdirSync(path.join(scratch, "user/Machine"));
fs.writeFileSync(path.join(scratch, "user/Machine/settings.json"), JSON.stringify({ "foretest.path": foretest }));
fs.writeFileSync(
  path.join(scratch, "user/User/settings.json"),
  JSON.stringify({
    "chat.disableAIFeatures": true,
    "editor.minimap.enabled": false,
    "extensions.autoCheckUpdates": false,
    "extensions.ignoreRecommendations": true,
    "security.workspace.trust.startupPrompt": "never",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
  }),
);
const env = { ...process.env, EXTENSIONS_GALLERY: "{}" };
execFileSync("code-server", [...folders, "--install-extension", path.join(import.meta.dirname, "../foretest.vsix")], { env });

const flags = ["--auth", "none", "--bind-addr", "127.0.0.1:0", "--disable-telemetry", "--disable-update-check"];
const server = spawn("code-server", [...folders, ...flags], { env, detached: true, stdio: ["ignore", "pipe", "inherit"] });
let browser;
let page;
try {
  const address = await addressOf(server);
  browser = await chromium.launch({
    executablePath: execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
    args: ["--disable-gpu", "--disable-quic"],
  });
  page = await browser.newPage({ viewport: { width: 1560, height: 780 } });
  page.setDefaultTimeout(PATIENCE);
  await page.route((url) => url.hostname !== "127.0.0.1", (route) => route.abort());
  await page.goto(`${address}?folder=${encodeURIComponent(project)}`);
  await walk();
  console.log("passed");
} catch (error) {
  await page?.screenshot({ path: path.join(os.tmpdir(), "foretest-vscode-failure.png") });
  throw error;
} finally {
  await browser?.close();
  process.kill(-server.pid, "SIGTERM");
  await once(server, "exit");
  fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 10 });
}

async function walk() {
  await sees(".statusbar", "Restricted Mode");
  await open("Cart.java");
  assert(!fs.existsSync(path.join(project, ".foretest")), "foretest ran in a workspace that is not trusted");
  await page.locator(".statusbar").getByText("Restricted Mode").click();
  await page.getByRole("button", { name: /^Trust\b/ }).first().click();

  await sees(".statusbar", "foretest: passed");
  await command("View: Close All Editors");
  await open("Cart.java");
  await sees(".codelens-decoration", "no test reaches this");
  await sees(".codelens-decoration", "2 tests");

  const source = fs.readFileSync(cart, "utf8");
  fs.writeFileSync(cart, source.replace("total / 10", "total / 9"));
  await sees(".statusbar", "foretest: 1 test failing");
  await sees(".codelens-decoration", "2 tests, 1 failing");
  await command("View: Split Editor Right");
  await open("CartTest.java");
  await page.locator(".testing-run-glyph.codicon-testing-failed-icon").first().waitFor();
  await command("Testing: Focus on Test Explorer View");
  for (const branch of ["default-test", "shop.CartTest"]) {
    await page.locator(".test-explorer .monaco-list-row", { hasText: branch }).locator(".monaco-tl-twistie").click();
  }
  await sees(".test-explorer", "addsTax");
  await command("View: Focus Problems");
  await sees(".markers-panel", "expected: <10> but was: <11>");
  if (screenshot) {
    await page.screenshot({ path: screenshot });
  }

  await page.locator(".codelens-decoration").getByText("debug").first().click();
  await sees(".notifications-toasts", "waits for a Java debugger");
  await page.getByRole("button", { name: "Stop the Run" }).click();
  await sees(".statusbar", "foretest: stopped");

  fs.writeFileSync(cart, source);
  await sees(".statusbar", "foretest: passed");
  await sees(".markers-panel", "No problems");
  await command("Test: Run All Tests");
  await sees(".test-explorer", "4/4");
}

async function addressOf(child) {
  for await (const line of createInterface({ input: child.stdout })) {
    const address = /listening on (http:\S+)/.exec(line)?.[1];
    if (address) {
      child.stdout.resume();
      return address;
    }
  }
  throw new Error("code-server did not start");
}

async function sees(selector, text) {
  await page.locator(selector).filter({ hasText: text }).first().waitFor();
}

async function pick(typed, label) {
  await page.keyboard.press("F1");
  await page.locator(".quick-input-box input").fill(typed);
  await page.locator(".quick-input-list .monaco-list-row").filter({ hasText: label }).first().click();
}

async function command(name) {
  await pick(`>${name}`, name);
}

async function open(file) {
  await pick(file, file);
  await sees(".tab.active", file);
}
