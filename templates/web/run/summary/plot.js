// Checks passing and spend, by turn.

const PLOT = { height: 88, left: 64, right: 18, top: 14, bottom: 24 };
const MOST_POINTS = 400;
const MOST_DOTS = 40;
const compact = new Intl.NumberFormat("en-US", { notation: "compact" }).format;
const dollars = (usd) => `$${usd.toFixed(usd > 0 && usd < 0.1 ? 4 : 2)}`;

/** After these the checks may fare differently, and that is not the last turn's doing. */
const STEPS_BETWEEN = { user_edit: "your edit", joined: "the join", branch_merged: "a merge", gate_amended: "your change of gate" };

/** A point for each turn, and in a team's run for each step between them. */
function plotPoints() {
  const points = new Map();
  let steps = 0;
  for (const { point, seq, type, verdict, files } of rows.filter((row) => row.point)) {
    const step = !run.items && (type !== "user_edit" || files) && STEPS_BETWEEN[type];
    if (step) steps += 1;
    const place = point.turn + steps;
    const name = step || (point.turn ? `${run.items ? "item" : "turn"} ${grouped(point.turn)}` : "start");
    const earlier = verdict || step ? null : points.get(place);
    points.set(place, { ...point, place, seq: earlier?.seq ?? seq, name: earlier?.name ?? name, isBetween: earlier?.isBetween ?? Boolean(step) });
  }
  const stride = Math.ceil(points.size / MOST_POINTS);
  return [...points.values()].filter((_, index) => index % stride === 0 || index === points.size - 1);
}

function showPlots() {
  const points = plotPoints();
  const last = points.at(-1);

  setText("passing-title", run.items ? "Items passing" : "Checks passing");
  setText("passing-now", `${grouped(last.passing)} of ${grouped(last.of)}`);
  byId("passing-card").hidden = !last.of;
  if (last.of) drawPlot("passing", points, "passing", last.of, compact);

  // Not every agent reports a cost, or even tokens.
  const [measure, written] = last.usd !== null ? ["usd", dollars] : last.tokens !== null ? ["tokens", compact] : ["seconds", duration];
  const { usd, tokens, minutes } = run.budget;
  const caps = [usd && dollars(usd), tokens && `${grouped(tokens)} tokens`, minutes && duration(minutes * 60)].filter(Boolean);
  setText("spend-title", measure === "seconds" ? "Time spent" : run.cost_is_estimated ? "Estimated spend" : "Spend");
  setText("spend-now", written(last[measure]) + (measure === "tokens" ? " tokens" : ""));
  setText("spent", inARow(
    run.spent ? `${run.spent}, in ${duration(run.seconds)} of the agents' time` : "No agent has reported tokens or a cost",
    caps.length && `the budget is ${caps.join(", ")}`,
  ));
  drawPlot("spend", points, measure, last[measure] || 1, written);
}

function drawPlot(id, points, measure, highest, written) {
  const { height, left, right, top, bottom } = PLOT;
  const last = points.at(-1);
  const [width, end] = [byId(id).clientWidth, Math.max(run.turns_total + last.place - last.turn, 1)];
  const valueOf = (point) => point[measure] ?? 0;
  const x = (place) => left + ((width - left - right) * place) / end;
  const y = (value) => height - bottom - ((height - top - bottom) * Math.min(value, highest)) / highest;
  const said = (point) => `${point.name}: ${written(valueOf(point))}`;
  const few = points.length <= MOST_DOTS;
  const label = (few ? points : [points[0], last]).map(said).join(", ");
  const svg = svgElement("svg", { width, height, role: "img", "aria-label": label });

  for (const value of [0, highest]) {
    svg.append(
      svgElement("path", { class: "grid", d: `M${left} ${y(value)}H${width - right}` }),
      svgElement("text", { x: left - 8, y: y(value) + 4, "text-anchor": "end" }, value ? written(value) : "0"),
    );
  }
  const endName = last.place === end ? last.name : `${run.items ? "item" : "turn"} ${grouped(run.turns_total)}`;
  svg.append(
    svgElement("text", { x: x(0), y: height - 7 }, "start"),
    svgElement("text", { x: x(end), y: height - 7, "text-anchor": "end" }, endName),
  );
  const line = `M${points.map((point) => `${x(point.place)} ${y(valueOf(point))}`).join("L")}`;
  svg.append(
    svgElement("path", { class: "area", d: `${line}V${y(0)}H${x(0)}Z` }),
    svgElement("path", { class: "line", d: line }),
  );
  for (const point of few ? points : []) {
    const dot = svgElement("circle", { class: point.isBetween ? "between" : "", cx: x(point.place), cy: y(valueOf(point)), r: 3 });
    dot.append(svgElement("title", {}, said(point)));
    dot.onclick = () => choose(point.seq);
    svg.append(dot);
  }
  refill(byId(id), [svg]);
}
