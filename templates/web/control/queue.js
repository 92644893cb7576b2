// A quest's items that need review, one at a time, with a key for everything.
// The item on the screen changes only when the user moves or rules, never with the news.

/** `turns` keeps those that have been ruled on, so that the user can go back to one. */
const queue = { turns: [], waiting: new Set(), notes: new Map(), turn: null, item: null, isBusy: false };

const QUEUE_KEYS = [
  { key: "a", name: "Approve", className: "main", act: (event) => ruleOnItem(true, event) },
  { key: "r", name: "Reject", className: "main bad", act: (event) => ruleOnItem(false, event) },
  { key: "k", name: "Previous", className: "", act: () => moveInQueue(-1) },
  { key: "j", name: "Next", className: "", act: () => moveInQueue(1) },
];

const queueCount = element("span", "muted");
const queueItem = Object.assign(element("div", "shown-item"), { tabIndex: 0, role: "region", ariaLabel: "The item" });
const queueResult = Object.assign(element("p", "notice"), { role: "status" });
const queueNote = element("input", "");
const queueDialog = element("dialog", "card",
  element("div", "card-head",
    textElement("h2", "", "Review"),
    queueCount,
    keyButton({ key: "Esc", name: "Close", className: "", act: () => queueDialog.close() }),
  ),
  queueItem,
  element("div", "ruling",
    queueResult,
    element("label", "field", element("span", "", span("A note, if you like "), textElement("kbd", "", "n")), queueNote),
    element("div", "offers", ...QUEUE_KEYS.map(keyButton)),
  ),
);

function keyButton({ key, name, className, act }) {
  const button = keyedButton(key, className, act, span(name), textElement("kbd", "", key));
  return Object.assign(button, { ariaLabel: name });
}

/**
 * One thing at a time: nobody has read the item that follows, so a key pressed meanwhile must not
 * rule on it. A note that is begun meanwhile does go to that item.
 */
async function inQueue(work) {
  if (queue.isBusy) return;
  queueDialog.ariaBusy = String((queue.isBusy = true));
  queue.notes.set(queue.turn, queueNote.value);
  queueNote.value = "";
  await work().catch((error) => tell(queueResult, "bad", error.message));
  queueNote.value = (queue.notes.get(queue.turn) ?? "") + queueNote.value;
  queueDialog.ariaBusy = String((queue.isBusy = false));
}

function openQueue() {
  queueDialog.showModal();
  queueItem.focus();
  inQueue(async () => {
    Object.assign(queue, { turns: [], turn: null, item: null });
    queueItem.replaceChildren();
    tell(queueResult, "quiet", "");
    await refreshQueue();
    await showNextWaiting();
  });
}

async function refreshQueue() {
  queue.waiting = new Set(await request(controlOf("/reviews")));
  queue.turns = [...new Set([...queue.turns, ...queue.waiting])];
  showQueueCount();
}

function showQueueCount() {
  const place = queue.item && `${grouped(queue.turns.indexOf(queue.turn) + 1)} of ${grouped(queue.turns.length)}`;
  queueCount.textContent = inARow(place, queue.waiting.size ? `${grouped(queue.waiting.size)} left` : "none left");
}

/** Those that were passed over come again at the end. With none left, the last one stays. */
async function showNextWaiting() {
  const after = queue.turns.indexOf(queue.turn) + 1;
  const next = [...queue.turns.slice(after), ...queue.turns].find((turn) => queue.waiting.has(turn)) ?? queue.turn;
  if (next) await showQueueItem(next);
}

function moveInQueue(step) {
  const turn = queue.turns[queue.turns.indexOf(queue.turn) + step];
  if (turn) inQueue(() => showQueueItem(turn).then(() => tell(queueResult, "quiet", "")));
}

async function showQueueItem(turn) {
  const item = await request(controlOf(`/reviews/${turn}`));
  const part = (title, content) => element("section", "", textElement("h3", "", title), content);
  const text = (content) => textElement("pre", "", content);
  const fields = item.fields.flatMap(([name, value]) => [textElement("dt", "", name), textElement("dd", "", value)]);
  Object.assign(queue, { turn, item });
  queueItem.replaceChildren(element("div", "",
    element("p", "standing", textElement("b", "", item.title), span(item.in_words, `badge ${toneOf(item.standing)}`)),
    item.why && part("Why", textElement("p", "why", item.why)),
    element("div", "compared", part("The item", element("dl", "", ...fields)), part("The answer", text(item.answer))),
    item.change && part("The change", diffView(item.change)),
  ));
  queueItem.scrollTop = 0;
  showQueueCount();
}

function ruleOnItem(approved, event) {
  // The second click of a double click would fall on an item that nobody has read.
  if (!queue.item || event.detail > 1) return;
  inQueue(async () => {
    const { turn, item: { item, version, title } } = queue;
    tell(queueResult, "busy", `${approved ? "Approving" : "Rejecting"} ${title}…`);
    try {
      const { text } = await request(controlOf(), { action: "review", item, version, approved, text: queue.notes.get(turn) });
      tell(queueResult, "quiet", text);
    } catch (error) {
      await showQueueItem(turn); // it may have been refused because the answer is no longer this one
      throw error;
    }
    queue.notes.delete(turn);
    await refreshQueue();
    await showNextWaiting();
  });
}

function onQueueKey(event) {
  event.stopPropagation();
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.target === queueNote) {
    if (!["Enter", "Escape"].includes(event.key)) return;
    event.preventDefault();
    return queueItem.focus();
  }
  // A key that is held down must not rule on one item after another.
  if (event.repeat && ["a", "r", "Enter"].includes(event.key)) return event.preventDefault();
  const act = event.key === "n" ? () => queueNote.focus() : QUEUE_KEYS.find(({ key }) => key === event.key)?.act;
  if (!act) return;
  event.preventDefault();
  act(event);
}

Object.assign(queueDialog, { id: "queue", ariaLabel: "Review", onkeydown: onQueueKey });
document.body.append(queueDialog);
addEventListener("runshown", () => {
  // If this fails, the page already says that the server does not answer.
  if (queueDialog.open && !queue.isBusy) refreshQueue().catch(() => {});
});
