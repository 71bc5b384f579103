// The timeline of the run, the failures that it caught, and the time that past runs saved.

const PLOT = { left: 80, right: 1110, top: 26, bottom: 196 };

// Round values from 0 to the first one at or past `greatest`.
function ticks(greatest, smallestStep) {
  const rough = Math.max(greatest / 5, smallestStep);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 5, 10].map((factor) => factor * power).find((size) => size >= rough);
  return Array.from({ length: Math.max(1, Math.ceil(greatest / step)) + 1 }, (_, place) => place * step);
}

const scale = (marks, from, to) => (value) => from + ((to - from) * value) / marks.at(-1);

function chart(description, yTicks, yText) {
  const y = scale(yTicks, PLOT.bottom, PLOT.top);
  const picture = svg("svg", { class: "chart", viewBox: "0 0 1150 222", role: "img", "aria-label": description });
  for (const tick of yTicks) {
    picture.append(
      svg("line", { class: "grid", x1: PLOT.left, x2: PLOT.right, y1: y(tick), y2: y(tick) }),
      svg("text", { x: PLOT.left - 8, y: y(tick) + 4, "text-anchor": "end" }, yText(tick)),
    );
  }
  return { picture, y };
}

const axisLabel = (x, text, anchor = "middle") => svg("text", { x, y: PLOT.bottom + 20, "text-anchor": anchor }, text);

function timeline() {
  const ran = tests.filter((test) => test.endedAt !== null).sort((a, b) => a.endedAt - b.endedAt);
  if (!ran.length) return [quiet("No test ran.")];
  const first = ran.findIndex((test) => test.state === "failed");
  const description = `${counted(ran.length, "test")} in the order in which they ended, each drawn from its start to its end.`;
  const { picture, y } = chart(description, ticks(ran.length, 1), (tick) => counted(tick, "test"));
  const xTicks = ticks(ran.at(-1).endedAt, 0.001);
  const x = scale(xTicks, PLOT.left, PLOT.right);
  picture.append(...xTicks.map((tick) => axisLabel(x(tick), duration(tick))));

  // One path for each state stays quick with any number of tests. Failures are drawn last, on top.
  const spans = Object.fromEntries(STATES.map((state) => [state, ""]));
  ran.forEach(({ state, endedAt, seconds }, place) => {
    const start = x(Math.max(0, endedAt - seconds));
    spans[state] += `M${start.toFixed(1)} ${y(place + 1).toFixed(1)}H${x(endedAt).toFixed(1)}`;
  });
  for (const state of STATES.toReversed().filter((drawn) => spans[drawn])) {
    picture.append(svg("path", { class: `spans ${state}`, d: spans[state], "stroke-width": state === "failed" ? 8 : 4 }));
  }
  if (first < 0) return [quiet(description), picture];

  const { name, endedAt } = ran[first];
  const at = x(endedAt);
  const anchor = at > (PLOT.left + PLOT.right) / 2 ? "end" : "start";
  picture.append(
    svg("line", { class: "first failed", x1: at, x2: at, y1: PLOT.top - 8, y2: PLOT.bottom }),
    svg("text", { class: "failed", x: at, y: 12, "text-anchor": anchor }, `first failure, ${duration(endedAt)}`),
  );
  const caption = ` The first failure was number ${number(first + 1)}: `;
  return [html("p", { class: "quiet" }, description, caption, html("span", { class: "name" }, name)), picture];
}

// Beside the real failures is the sum of the chances, scaled to end at the same number.
function failuresCaught() {
  const ran = tests.filter((test) => test.endedAt !== null).sort((a, b) => a.endedAt - b.endedAt);
  const isFailure = (test) => Number(test.state === "failed");
  const sum = (amount) => ran.reduce((total, test) => total + amount(test), 0);
  const [failures, chances] = [sum(isFailure), sum((test) => test.probability)];
  if (!failures) return [];
  const forecast = chances ? " The dashed line is when the forecast expected that many." : "";
  const description = `Failures caught against time: ${counted(failures, "test")} in all.${forecast}`;
  const { picture, y } = chart(description, ticks(failures, 1), number);
  const xTicks = ticks(ran.at(-1).endedAt, 0.001);
  const x = scale(xTicks, PLOT.left, PLOT.right);
  picture.append(...xTicks.map((tick) => axisLabel(x(tick), duration(tick))));
  const steps = (amount) => {
    let caught = 0;
    const step = (test) => `H${x(test.endedAt).toFixed(1)}V${y((caught += amount(test))).toFixed(1)}`;
    return `M${x(0)} ${y(0)}${ran.filter(amount).map(step).join("")}H${x(ran.at(-1).endedAt).toFixed(1)}`;
  };
  if (chances) {
    const d = steps((test) => (test.probability * failures) / chances);
    picture.append(svg("path", { class: "spans change", d, fill: "none", "stroke-width": 2, "stroke-dasharray": "6 6" }));
  }
  picture.append(svg("path", { class: "spans failed", d: steps(isFailure), fill: "none", "stroke-width": 3 }));
  return [quiet(description), picture];
}

function timeSaved() {
  if (!data.runs.length) return [];
  const longest = Math.max(...data.runs.map(([, , taken, saved]) => taken + saved));
  const description = `The last ${counted(data.runs.length, "run")}: time taken in the colour of the verdict, and time saved above it in blue.`;
  const { picture, y } = chart(description, ticks(longest, 0.001), duration);
  const pitch = (PLOT.right - PLOT.left) / Math.max(data.runs.length, 20);
  data.runs.forEach(([date, verdict, taken, saved], place) => {
    const bar = (tone, from, to) => {
      const height = y(from) - y(to);
      return svg("rect", { class: `mark ${tone}`, x: PLOT.left + pitch * (place + 0.15), width: pitch * 0.7, y: y(to), height });
    };
    const title = svg("title", {}, `${date}: ${verdict}, took ${duration(taken)}, saved ${duration(saved)}`);
    picture.append(svg("g", {}, title, bar(verdict, 0, taken), svg("g", { opacity: 0.45 }, bar("change", taken, taken + saved))));
  });
  picture.append(axisLabel(PLOT.left, `${data.runs[0][0]} to ${data.runs.at(-1)[0]}`, "start"));
  return [quiet(description), picture];
}

byId("timeline-chart").append(...timeline());
byId("caught-chart").append(...failuresCaught());
byId("saved-chart").append(...timeSaved());
