// The drawing beside the timeline: a line for each agent, turns as bars, messages as arrows.

const WIDEST_LANE = 76;
const NARROWEST_LANE = 16;
const NARROWEST_LEVEL_NAME = 54;
const LANES_SHARE = 0.42;
const PHONE_WIDTH = 480;
const MOST_LANES = 12;

const laneAt = (address) => run.lanes.find((lane) => lane.address === address);
const nameOf = (address) => laneAt(address)?.name ?? address;

function colourOf(address) {
  return address === "user" ? 0 : (run.lanes.indexOf(laneAt(address)) % AGENT_COLOURS) + 1;
}

function agentName(address) {
  const name = Object.assign(span(nameOf(address), "agent"), { title: address });
  name.dataset.colour = colourOf(address);
  return name;
}

/** Of a large team, only those who appear in these rows. */
function lanesFor(shown) {
  const present = new Set(shown.map((row) => row.lane));
  const isAddressed = shown.some((row) => row.to?.includes("user"));
  return run.lanes.filter(({ address }) =>
    present.has(address) || (address === "user" ? isAddressed : run.lanes.length <= MOST_LANES));
}

function drawLanes(shown) {
  const lanes = lanesFor(shown);
  const share = (byId("timeline").clientWidth * LANES_SHARE) / lanes.length;
  const isTight = share < NARROWEST_LEVEL_NAME || byId("timeline").clientWidth < PHONE_WIDTH;
  const width = Math.floor(Math.max(NARROWEST_LANE, Math.min(share, isTight ? 22 : WIDEST_LANE)));
  byId("timeline").style.setProperty("--lane", `${width}px`);
  byId("timeline").style.setProperty("--lanes", lanes.length);
  byId("lanes").className = isTight ? "tight" : "";
  refill(byId("lanes"), lanes.map(({ address }) => agentName(address)));

  const xs = new Map(lanes.map(({ address }, index) => [address, (index + 0.5) * width]));
  const items = [...byId("rows").children];
  const ys = new Map(items.map((item, index) => [shown[index].seq, item.offsetTop + item.offsetHeight / 2]));
  const bottom = byId("rows").offsetHeight;
  const yOf = (seq) => ys.get(seq) ?? (seq < shown[0].seq ? -20 : bottom + 20);
  const path = (kind, address, d) => svgElement("path", { class: kind, "data-colour": colourOf(address), d });

  const lines = [...xs].map(([address, x]) => path("lane", address, `M${x} 0V${bottom}`));
  const bars = attemptsAcross(shown)
    .filter(({ lane }) => xs.has(lane))
    .map(({ lane, seq, ended = Infinity }) => path("bar", lane, `M${xs.get(lane)} ${yOf(seq)}V${yOf(ended)}`));
  const [links, dots] = [[], []];
  for (const row of shown.filter(({ lane, type }) => xs.has(lane) && type !== "attempt_started")) {
    const [x, y] = [xs.get(row.lane), yOf(row.seq)];
    for (const to of row.to ?? []) {
      if (xs.has(to) && to !== row.lane) links.push(path("arrow", row.lane, arrow(x, xs.get(to), y)));
    }
    const asked = messages.get(row.reply_to);
    if (asked) {
      const isChosen = chosen === row.seq || chosen === asked.seq;
      const curve = join(xs.get(asked.lane) ?? x, yOf(asked.seq), x, y);
      links.push(path(isChosen ? "join chosen" : "join", asked.lane, curve));
    }
    const r = row.verdict ? 7 : 4;
    dots.push(svgElement("circle", { class: row.type, "data-colour": colourOf(row.lane), cx: x, cy: y, r }));
  }
  refill(byId("graph"), [...lines, ...bars, ...links, ...dots]);
}

/** The starts of the attempts that these rows overlap, if starts are on show at all. */
function attemptsAcross(shown) {
  return rows.filter((row) =>
    row.type === "attempt_started" && passesFilter(row) && row.seq <= shown.at(-1).seq &&
    (row.ended ? row.ended >= shown[0].seq : run.acting.includes(row.seq)));
}

function arrow(from, to, y) {
  const back = Math.sign(from - to) * 5;
  return `M${from} ${y}H${to + back / 2}m${back} -4l${-back} 4l${back} 4`;
}

function join(x1, y1, x2, y2) {
  const [middle, bow] = [(y1 + y2) / 2, x1 === x2 ? 14 : 0];
  return `M${x1} ${y1}C${x1 + bow} ${middle} ${x2 + bow} ${middle} ${x2} ${y2}`;
}
