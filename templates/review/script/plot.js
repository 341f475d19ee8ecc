// Divergence and conflicts over the recorded syncs, as two plots on one axis of time.

const PLOT = { width: 440, left: 8, lineTop: 38, lineHeight: 52, barTop: 132, barHeight: 52 };
const CONFLICT_SERIES = [
  ["by_resolvers", "settled by resolvers"],
  ["by_judgement", "settled by judgement"],
  ["open", "open"],
];

function trendPlot() {
  const points = data.trend;
  const step = (PLOT.width - 2 * PLOT.left) / points.length;
  const x = (at) => PLOT.left + step * (at + 0.5);
  const bottom = PLOT.barTop + PLOT.barHeight;
  const isLabelled = (at) => (points.length - 1 - at) % Math.ceil(points.length / 5) === 0;
  const text = (at, y, words, name = "value") => svg("text", { x: x(at), y, class: name }, words);
  const label = `Lines that differ and conflicts, at ${count(points.length, "point")}. The table below has the numbers.`;
  const picture = svg(
    "svg",
    { viewBox: `0 0 ${PLOT.width} ${bottom + 36}`, role: "img", "aria-label": label },
    [PLOT.lineTop + PLOT.lineHeight, bottom].map((y) =>
      svg("line", { x1: 0, x2: PLOT.width, y1: y, y2: y, class: "axis" }),
    ),
    svg("text", { y: 12, class: "caption" }, "Lines that differ from the mirror"),
    svg("text", { y: PLOT.barTop - 22, class: "caption" }, "Conflicts"),
    divergenceLine(points, x, (at, y, words) => isLabelled(at) && text(at, y, words)),
    conflictBars(points, x, Math.min(36, step * 0.6), text),
    points.map(
      (point, at) =>
        isLabelled(at) && [text(at, bottom + 16, point.label, "tick"), text(at, bottom + 30, point.date, "tick")],
    ),
  );
  const legend = el(
    "p.legend",
    CONFLICT_SERIES.map(([key, name]) => el("span", el(`i.${key}`), name)),
  );
  return el(
    "div.plot",
    picture,
    legend,
    disclosure("details", "The numbers", () => trendTable(points)),
  );
}

function divergenceLine(points, x, text) {
  const most = Math.max(1, ...points.map((point) => point.lines ?? 0));
  const y = (point) => PLOT.lineTop + PLOT.lineHeight * (1 - point.lines / most);
  const known = points.map((point, at) => [point, at]).filter(([point]) => point.lines !== null);
  return [
    svg("polyline", { points: known.map(([point, at]) => `${x(at)},${y(point)}`).join(" "), class: "trend" }),
    known.map(([point, at]) => [
      svg("circle", { cx: x(at), cy: y(point), r: 3.5, class: "lines" }),
      text(at, y(point) - 9, number(point.lines)),
    ]),
  ];
}

function conflictBars(points, x, width, text) {
  const sum = (point) => total(CONFLICT_SERIES, ([key]) => point[key]);
  const most = Math.max(1, ...points.map(sum));
  return points.map((point, at) => {
    let y = PLOT.barTop + PLOT.barHeight;
    const bars = CONFLICT_SERIES.map(([key]) => {
      const height = (PLOT.barHeight * point[key]) / most;
      return svg("rect", { x: x(at) - width / 2, y: (y -= height), width, height, class: key });
    });
    return [bars, text(at, y - 6, number(sum(point)))];
  });
}

function trendTable(points) {
  const names = ["After", "Lines", "Files", "Resolvers", "Judgement", "Open"];
  const cells = (point) => [point.lines, point.files, ...CONFLICT_SERIES.map(([key]) => point[key])];
  return el(
    "table",
    el(
      "thead",
      el(
        "tr",
        names.map((name) => el("th", { scope: "col" }, name)),
      ),
    ),
    el(
      "tbody",
      points.map((point) =>
        el(
          "tr",
          el("th", { scope: "row" }, point.label),
          cells(point).map((value) => el("td", value === null ? "unknown" : number(value))),
        ),
      ),
    ),
  );
}
