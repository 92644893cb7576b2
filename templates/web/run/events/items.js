// A quest's items, which can be filtered by state, by a rule that they broke, and by a search.

const ITEMS_AT_A_TIME = 100;
/** Item N takes turn N. */
const items = [];
let itemLimit = ITEMS_AT_A_TIME;

function noteItems(row) {
  for (const item of row.added ?? []) items.push({ ...item, turn: items.length + 1, standing: "TODO", broke: new Set() });
  for (const [turn, change] of Object.entries(row.changed ?? {})) changeItem(items[turn - 1], change);
  if (row.item && row.standing) {
    const seen = row.verdict ? { last: row, rules: row.rules } : { ruling: row };
    changeItem(items[row.turn - 1], { standing: row.standing, ...seen });
  }
}

/** `rules` are those that it broke when it was last judged, and `broke` has those of every try. */
function changeItem(item, change) {
  const isOverturned = change.standing && (change.last || change.standing !== item.standing);
  Object.assign(item, isOverturned && { ruling: null }, change);
  for (const rule of item.rules ?? []) item.broke.add(rule);
}

function filterItems(changes) {
  setFilter(changes);
  itemLimit = ITEMS_AT_A_TIME;
  showItems();
}

function isWanted({ id, about, standing, broke, last }) {
  const { state, rule, search = "" } = address;
  if ((state && standing !== state) || (rule && !broke.has(rule))) return false;
  return !search || `${id}\n${about}\n${last?.text ?? ""}`.toLowerCase().includes(search.trim().toLowerCase());
}

function showItems() {
  byId("items-card").hidden = !run.items;
  if (!run.items) return;
  const states = Object.entries(run.items).filter(([state, count]) => count || state === address.state);
  const choices = [["", `all ${grouped(items.length)}`], ...states.map(([state, count]) => [state, `${wordFor(state)} ${grouped(count)}`])];
  showChoices("standings", choices, address.state ?? "", (state) => filterItems({ state }));
  showRules();
  if (byId("search").value !== (address.search ?? "")) byId("search").value = address.search ?? "";

  const wanted = items.filter(isWanted);
  const rest = wanted.length - itemLimit;
  const showMore = () => {
    itemLimit += ITEMS_AT_A_TIME;
    showItems();
  };
  const showAll = () => filterItems({ state: "", rule: "", search: "" });
  refill(byId("items"), [
    ...wanted.slice(0, itemLimit).map(itemView),
    rest > 0 && keyedButton("more", "paging", showMore, span(`${grouped(rest)} more`)),
    items.length && !wanted.length && keyedButton("all", "paging", showAll, span("No item matches. Show them all")),
  ]);
}

function showRules() {
  const counts = new Map();
  for (const { broke, rules, standing } of items) {
    for (const rule of broke) {
      if (!counts.has(rule)) counts.set(rule, { rule, broken: 0, unpassed: 0 });
      counts.get(rule).broken += 1;
      if (rules?.includes(rule) && !["PASS", "SKIPPED"].includes(standing)) counts.get(rule).unpassed += 1;
    }
  }
  const worstFirst = [...counts.values()].sort((a, b) => b.unpassed - a.unpassed || b.broken - a.broken);
  byId("rules-card").hidden = !counts.size;
  refill(byId("rules"), worstFirst.map(({ rule, broken, unpassed }) => {
    const toggle = () => filterItems({ rule: address.rule === rule ? "" : rule });
    const bar = Object.assign(element("progress", unpassed ? "bad" : "wary"), { max: items.length, value: broken });
    const figures = `caught ${counted(broken, "item", grouped)}, and now holds back ${unpassed ? grouped(unpassed) : "none"}`;
    const button = keyedButton(rule, "rule", toggle, textElement("code", "", rule), span(figures, "muted"), bar);
    button.setAttribute("aria-pressed", address.rule === rule);
    return button;
  }));
}

function itemView({ id, about, turn, standing, rules, last, ruling }) {
  const text = ruling ? `${standing === "PASS" ? "approved" : "rejected"} by the user` : (rules?.join(", ") ?? last?.text ?? "");
  const texts = element("span", "texts", about && span(about, "text about"), span(text, "text"));
  const parts = [pathView(id), texts, badge(standing)];
  const row = ruling ?? last;
  const button = keyedButton(turn, "item", () => choose(row.seq), ...parts);
  button.setAttribute("aria-current", Boolean(row) && row.seq === chosen);
  return Object.assign(button, { disabled: !row });
}

byId("search").oninput = ({ target }) => filterItems({ search: target.value });
