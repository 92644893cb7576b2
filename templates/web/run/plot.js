// Checks passing and spend, by turn.

const PLOT = { height: 104, left: 64, right: 18, top: 14, bottom: 24 };
const MOST_POINTS = 400;
const MOST_DOTS = 40;
const compact = new Intl.NumberFormat("en-US", { notation: "compact" }).format;
const dollars = (usd) => `$${usd.toFixed(usd > 0 && usd < 0.1 ? 4 : 2)}`;

function showPlots() {
  const byTurn = new Map();
  for (const { point, seq, verdict } of rows) {
    if (point) byTurn.set(point.turn, { ...point, seq: verdict ? seq : (byTurn.get(point.turn)?.seq ?? seq) });
  }
  const stride = Math.ceil(byTurn.size / MOST_POINTS);
  const points = [...byTurn.values()].filter((_, index) => index % stride === 0 || index === byTurn.size - 1);
  const last = points.at(-1);

  byId("passing-title").textContent = run.items ? "Items passing" : "Checks passing";
  byId("passing-now").textContent = last.of ? `${grouped(last.passing)} of ${grouped(last.of)}` : "";
  if (last.of) drawPlot("passing", points, "passing", last.of, compact);
  else byId("passing").replaceChildren(textElement("p", "remark", "No check has run."));

  // Not every agent reports a cost, or even tokens.
  const [measure, written] = last.usd !== null ? ["usd", dollars] : last.tokens !== null ? ["tokens", compact] : ["seconds", duration];
  byId("spend-title").textContent = measure === "seconds" ? "Time spent" : run.cost_is_estimated ? "Estimated spend" : "Spend";
  byId("spend-now").textContent = run.spent || duration(run.seconds);
  drawPlot("spend", points, measure, last[measure] || 1, written);
}

function drawPlot(id, points, measure, highest, written) {
  const { height, left, right, top, bottom } = PLOT;
  const [width, turns, noun] = [byId(id).clientWidth, Math.max(run.turns_total, 1), run.items ? "item" : "turn"];
  const valueOf = (point) => point[measure] ?? 0;
  const x = (turn) => left + ((width - left - right) * turn) / turns;
  const y = (value) => height - bottom - ((height - top - bottom) * Math.min(value, highest)) / highest;
  const said = (point) => `${noun} ${point.turn}: ${written(valueOf(point))}`;
  const few = points.length <= MOST_DOTS;
  const label = (few ? points : [points[0], points.at(-1)]).map(said).join(", ");
  const svg = svgElement("svg", { width, height, role: "img", "aria-label": label });

  for (const value of [0, highest]) {
    svg.append(
      svgElement("path", { class: "grid", d: `M${left} ${y(value)}H${width - right}` }),
      svgElement("text", { x: left - 8, y: y(value) + 4, "text-anchor": "end" }, value ? written(value) : "0"),
    );
  }
  for (const turn of new Set([0, Math.round(turns / 2), turns])) {
    const anchor = turn === turns ? "end" : turn ? "middle" : "start";
    const text = turn ? `${noun} ${grouped(turn)}` : "start";
    svg.append(svgElement("text", { x: x(turn), y: height - 7, "text-anchor": anchor }, text));
  }
  const line = `M${points.map((point) => `${x(point.turn)} ${y(valueOf(point))}`).join("L")}`;
  svg.append(
    svgElement("path", { class: "area", d: `${line}V${y(0)}H${x(0)}Z` }),
    svgElement("path", { class: "line", d: line }),
  );
  for (const point of few ? points : []) {
    const dot = svgElement("circle", { cx: x(point.turn), cy: y(valueOf(point)), r: 3 });
    dot.append(svgElement("title", {}, said(point)));
    dot.onclick = () => choose(point.seq);
    svg.append(dot);
  }
  byId(id).replaceChildren(svg);
}
