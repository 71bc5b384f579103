// The run's data, and what the parts of the page share. Text only ever enters the page as text nodes.
"use strict";

const STATES = ["failed", "flaky", "known", "pending", "passed", "skipped", "clean"];

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

const tests = data.tests.map(([owner, method, state, priority, seconds, endedAt, reasons, changes], place) => ({
  place: place + 1,
  className: data.words[owner],
  name: method ? `${data.words[owner]}#${method}` : data.words[owner],
  method,
  state,
  priority,
  probability: data.probabilities[place] ?? 0,
  seconds,
  endedAt,
  reasons: reasons.map((reason) => data.words[reason]),
  changes,
}));

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value);
  }
  node.append(...children);
  return node;
}

const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const number = (count) => count.toLocaleString("en");
const counted = (count, noun, plural = `${noun}s`) => `${number(count)} ${count === 1 ? noun : plural}`;
const chanceText = (chance) => (chance > 0 && chance < 1e-4 ? "<0.01%" : `${(100 * chance).toFixed(2)}%`);
const priorityText = (priority) => (priority > 0 && priority < 1e-4 ? priority.toExponential(1) : priority.toFixed(4));
const withoutPackage = (className) => className.replace(/[^\s.]+\./g, "");
const inWords = (state) => (state === "pending" ? "at risk" : state);
const badge = (state) => html("span", { class: `badge ${state}` }, inWords(state));
const quiet = (text) => html("p", { class: "quiet" }, text);

function duration(seconds) {
  if (seconds < 0.9995) return `${Math.round(seconds * 1000)} ms`;
  if (seconds < 59.95) return `${seconds.toFixed(1)} s`;
  const whole = Math.round(seconds);
  return `${Math.floor(whole / 60)} min ${whole % 60} s`;
}

// Replaces what a part of the page holds, and leaves the keyboard's focus where it was.
function redraw(part, ...children) {
  const focused = part.contains(document.activeElement) && document.activeElement.id;
  part.replaceChildren(...children);
  if (focused) byId(focused)?.focus({ preventScroll: true });
}

function pager(id, what, { start, size, total }, moveTo) {
  const step = (name, sign, target) => {
    const stays = target < 0 || target >= total;
    const onclick = () => stays || moveTo(target);
    return html("button", { id: `${id}-${name}`, "aria-label": `${name} ${what}`, "aria-disabled": stays, onclick }, sign);
  };
  const range = total ? `${number(start + 1)}–${number(Math.min(start + size, total))} of ${number(total)}` : "none";
  return html("div", { class: "pager" }, step("previous", "‹", start - size), step("next", "›", start + size), range);
}

byId("theme").addEventListener("click", () => {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
});
