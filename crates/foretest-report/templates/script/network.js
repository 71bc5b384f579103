// The picture of changes, test classes and tests. Each layer shows one page of what the choices leave.

const NODES_PER_PAGE = 12;
const ROW_PITCH = 32;
const NO_CHANGE = -1;

const severity = (test) => STATES.indexOf(test.state);
const changeName = (change) => data.changes[change]?.[0] ?? "no change: new, red or chosen anyway";

// Every layer lists its nodes in the order of the first test that they lead to.
const involved = tests
  .filter((test) => test.state !== "clean")
  .sort((a, b) => (b.state === "failed") - (a.state === "failed") || b.priority - a.priority || a.place - b.place);

const layers = [
  { title: "Changes", keysOf: (test) => (test.changes.length ? test.changes : [NO_CHANGE]), name: changeName, label: changeName },
  { title: "Test classes", keysOf: (test) => [test.className], name: (key) => key, label: withoutPackage },
  { title: "Tests", keysOf: (test) => [test], name: (test) => test.name, label: (test) => test.method || test.name },
].map((layer, depth) => ({ ...layer, depth, chosen: null, start: 0 }));

const isUnder = (test, layer) => layer.chosen === null || layer.keysOf(test).includes(layer.chosen);

// The layer's nodes, each with its tests, given what is chosen to its left.
function nodesOf(layer) {
  const nodes = new Map();
  const before = layers.slice(0, layer.depth);
  for (const test of involved.filter((candidate) => before.every((other) => isUnder(candidate, other)))) {
    for (const key of layer.keysOf(test)) {
      if (nodes.has(key)) nodes.get(key).push(test);
      else nodes.set(key, [test]);
    }
  }
  return [...nodes].map(([key, members]) => ({ key, members }));
}

function choose(layer, key) {
  layer.chosen = layer.chosen === key ? null : key;
  for (const later of layers.slice(layer.depth + 1)) Object.assign(later, { chosen: null, start: 0 });
  drawNetwork();
}

function nodeButton(layer, { key, members }, row) {
  const worst = members.reduce((a, b) => (severity(b) < severity(a) ? b : a)).state;
  const failed = members.filter((test) => test.state === "failed").length;
  const count = failed ? `${number(failed)} of ${number(members.length)} failed` : counted(members.length, "test");
  const attributes = {
    id: `node-${layer.depth}-${row}`,
    class: `node ${layer.depth === 0 ? "change" : worst}`,
    title: layer.name(key),
    "aria-pressed": layer.chosen === key,
    onclick: () => choose(layer, key),
  };
  const note = html("span", { class: "quiet" }, layer.depth === 2 ? worst : count);
  return html("div", { class: "slot" }, html("button", attributes, html("span", {}, layer.label(key)), note));
}

function column(layer, nodes, page) {
  const turn = (start) => {
    layer.start = start;
    drawNetwork();
  };
  const place = { start: layer.start, size: NODES_PER_PAGE, total: nodes.length };
  const buttons = page.map((node, row) => nodeButton(layer, node, row));
  const more = nodes.length > NODES_PER_PAGE ? [pager(`layer-${layer.depth}`, layer.title.toLowerCase(), place, turn)] : [];
  return html("div", { role: "group", "aria-label": layer.title }, html("h3", {}, layer.title), ...buttons, ...more);
}

// A link is wider the more tests it stands for, and red if one of them failed.
function links(layer, fromPage, toPage) {
  const height = Math.max(fromPage.length, toPage.length) * ROW_PITCH;
  const picture = svg("svg", { height, viewBox: `0 0 100 ${height}`, preserveAspectRatio: "none", "aria-hidden": true });
  const middle = (row) => (row + 0.5) * ROW_PITCH;
  const next = layers[layer.depth + 1];
  fromPage.forEach((from, fromRow) => {
    if (layer.chosen !== null && layer.chosen !== from.key) return;
    toPage.forEach((to, toRow) => {
      const shared = to.members.filter((test) => layer.keysOf(test).includes(from.key));
      if (!shared.length || (next.chosen !== null && next.chosen !== to.key)) return;
      const [start, end] = [middle(fromRow), middle(toRow)];
      const tone = shared.some((test) => test.state === "failed") ? "failed" : "";
      const width = 1 + Math.log10(shared.length) * 1.5;
      picture.append(svg("path", { class: tone, d: `M0 ${start}C50 ${start} 50 ${end} 100 ${end}`, "stroke-width": width }));
    });
  });
  return picture;
}

function bullets(lines) {
  const more = lines.length > 10 ? [`and ${number(lines.length - 10)} more`] : [];
  return html("ul", {}, ...[...lines.slice(0, 10), ...more].map((line) => html("li", {}, line)));
}

function why(layer, { key, members }) {
  const heading = html("h3", { class: "name" }, layer.name(key));
  if (layer.depth === 2) {
    const facts = ` Priority ${priorityText(key.priority)}, number ${number(key.place)} in the plan, ${duration(key.seconds)}.`;
    return [heading, html("p", {}, badge(key.state), facts), bullets(key.reasons)];
  }
  const tally = (values) => values.reduce((counts, value) => counts.set(value, (counts.get(value) ?? 0) + 1), new Map());
  const states = [...tally(members.map((test) => test.state))].map(([state, count]) => `${number(count)} ${inWords(state)}`);
  const classes = counted(new Set(members.map((test) => test.className)).size, "class", "classes");
  const reach = layer.depth === 0 ? ` in ${classes} because of this` : "";
  const reasons = [...tally(members.flatMap((test) => test.reasons))].sort((a, b) => b[1] - a[1]);
  return [
    heading,
    html("p", {}, `${counted(members.length, "test")} chosen or at risk${reach}: ${states.join(", ")}.`),
    bullets(reasons.map(([reason, count]) => `${reason} (${counted(count, "test")})`)),
  ];
}

function drawNetwork() {
  const nodes = layers.map(nodesOf);
  const pages = layers.map(({ depth, start }) => nodes[depth].slice(start, start + NODES_PER_PAGE));
  const [changes, classes, methods] = layers.map((layer) => column(layer, nodes[layer.depth], pages[layer.depth]));
  const [toClasses, toMethods] = [0, 1].map((depth) => links(layers[depth], pages[depth], pages[depth + 1]));
  redraw(byId("network-picture"), changes, toClasses, classes, toMethods, methods);
  const deepest = layers.findLast((layer) => layer.chosen !== null);
  redraw(byId("why"), ...(deepest ? why(deepest, nodes[deepest.depth].find((node) => node.key === deepest.chosen)) : []));
}

if (involved.length) drawNetwork();
else byId("network-picture").replaceWith(quiet("No test was at risk."));
