// The members of a group side by side: their turns, and for `best` their ranking and their diffs.

const MOST_MEMBER_TURNS = 6;
/** By address, each group's latest start and the join that followed it. The timeline has the rest. */
const groups = new Map();

const isWithin = (address, outer) => `${address}/`.startsWith(`${outer}/`);

function noteGroup(row) {
  if (row.members) groups.set(row.group, { start: row });
  else if (row.group) groups.get(row.group).join = row;
}

function showGroups() {
  refill(byId("groups"), [...groups.values()].map(groupView));
}

function groupView(group) {
  const { start, join } = group;
  const places = join?.ranking.map(({ address }) => address) ?? [];
  const members = start.members.toSorted((a, b) => places.indexOf(a.address) - places.indexOf(b.address));
  const title = start.is_best ? `The best of ${members.length}` : `${members.length} members in parallel`;
  const note = places.length ? "Ranked by verdict, doubts, each other's new tests, then size" : "";
  return keyed(start.seq, element("section", "card group",
    element("div", "card-head", textElement("h2", "", title), span(note, "muted")),
    element("div", "members", ...members.map((member) => memberView(member, group, places.indexOf(member.address)))),
    group.diff && (group.diff.text ? diffView(group.diff) : remark(group.diff.why)),
  ));
}

function memberView({ address, name }, group, place) {
  const { start, join } = group;
  const candidate = join?.ranking[place];
  const turns = rows.slice(start.seq, join?.seq).filter((row) =>
    isWithin(row.lane, address) && (row.verdict || run.acting.includes(row.seq)));
  const isKept = join?.kept.includes(address);
  const fate = join && (start.is_best ? isKept && badge("chosen", "good") : isKept ? badge("merged", "good") : badge("left out", "bad"));
  const who = laneAt(address) ? agentName(address) : span(name, "agent");
  const earlier = turns.length - MOST_MEMBER_TURNS;
  const view = element("div", "member",
    element("p", "named", element("b", "", candidate && span(`${place + 1}. `), who), fate),
    candidate && candidateView(candidate, group),
    earlier > 0 && remark(`${counted(earlier, "earlier turn")} in the timeline`),
    ...turns.slice(-MOST_MEMBER_TURNS).map((row) => rowButton(row)),
    !turns.length && remark("It has not begun."),
  );
  view.dataset.colour = colourOf(run.lanes.find((lane) => isWithin(lane.address, address)).address);
  return keyed(address, view);
}

function candidateView({ address, verdict, doubts, others_tests: others, lines }, group) {
  const toggle = keyedButton("diff", "", () => toggleCandidate(group, address), span("Its diff"));
  toggle.setAttribute("aria-pressed", group.diff?.of === address);
  const facts = inARow(`${counted(lines, "line", grouped)} changed`, others?.[1] && `passes ${others[0]} of the others' ${counted(others[1], "new test")}`);
  return element("div", "candidate",
    element("p", "choices", badge(verdict), toggle),
    textElement("p", "muted", facts),
    doubts.length && element("ul", "points", ...doubts.map((doubt) => textElement("li", "", doubt))),
  );
}

async function toggleCandidate(group, address) {
  group.diff = group.diff?.of === address ? null : await detailsOf(group.join.seq).then(
    (sections) => ({ of: address, why: "This candidate changed no code.", ...sections.find(({ of }) => of === address) }),
    (error) => ({ of: address, why: error.message }),
  );
  showGroups();
  // In one column, the other candidates lie between the button and the diff.
  const diff = byId("groups").querySelector(`:scope > [data-key="${group.start.seq}"] > .members + *`);
  if (!sideBySide.matches) diff?.scrollIntoView({ block: "nearest" });
}
