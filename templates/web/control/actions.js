// A button for each action that the server offers, and a form for the one that is chosen.
// News redraws the buttons and never a form, so nothing that is being typed is lost.

const offerButtons = element("div", "offers");
const formPlace = element("div", "");
const actionResult = Object.assign(element("p", "notice"), { role: "status" });
/** What was typed for each action, until it has been sent. */
const drafts = new Map();
let offers = [];
let offersAsked = 0;
let offersFailed = false;
/** The open form, its offer, and the tree whose diff was on the page when it opened. */
let chosenAction = null;
/** The run's status when the last action was answered. The answer is out of date once that changes. */
let answeredAt = null;

const keyOf = (offer) => `${offer.action} ${offer.request ?? ""}`;

function tell(notice, tone, text) {
  notice.className = `notice ${tone}`;
  refill(notice, withCode(text));
}

function labelled(label, input) {
  return element("label", "field", span(label), input);
}

async function refreshOffers() {
  const asked = ++offersAsked;
  const answer = await request(controlOf()).catch((error) => error);
  await untilReleased();
  if (asked !== offersAsked) return;
  if (offersFailed) tell(actionResult, "quiet", "");
  offersFailed = answer instanceof Error;
  if (offersFailed) tell(actionResult, "wary", answer.message);
  else offers = answer;
  showOffers();
}

function showOffers() {
  refill(offerButtons, offers.map((offer) => {
    const isQueue = offer.action === "review";
    const button = keyedButton(keyOf(offer), "", isQueue ? openQueue : () => toggleForm(offer), span(wordingOf(offer).name));
    button.classList.toggle("main", ["review", "approve", "answer"].includes(offer.action));
    if (!isQueue) button.ariaExpanded = String(keyOf(offer) === chosenAction?.key);
    return button;
  }));
}

function toggleForm(offer) {
  if (keyOf(offer) === chosenAction?.key) return closeForm();
  chosenAction = { key: keyOf(offer), offer, tree: run.tree, form: formFor(offer, run.tree) };
  formPlace.replaceChildren(chosenAction.form);
  tell(actionResult, "quiet", "");
  showOffers();
  chosenAction.form.elements[0].focus();
}

function closeForm() {
  const { key, form } = chosenAction;
  if (form.contains(document.activeElement)) {
    [...offerButtons.children].find((button) => button.dataset.key === key)?.focus();
  }
  chosenAction = null;
  form.remove();
  showOffers();
}

function formFor(offer, tree) {
  const { name, effect, quote, text, confirm, namesTree, isGrave } = wordingOf(offer);
  const form = element("form", "",
    effect && textElement("p", "", effect),
    quote && textElement("blockquote", "", quote),
    text && textField(keyOf(offer), text),
    ...numberFields(offer),
    element("div", "offers",
      textElement("button", `main ${isGrave ? "bad" : ""}`, confirm),
      keyedButton("back", "", closeForm, span("Not now")),
    ),
  );
  form.ariaLabel = name;
  form.onsubmit = (event) => {
    event.preventDefault();
    const action = { action: offer.action, request: offer.request, tree: namesTree ? tree : undefined };
    if (form.ariaBusy !== "true") sendForm(form, keyOf(offer), { ...action, ...valuesOf(form) });
  };
  form.onkeydown = (event) => {
    if (event.isComposing) return;
    if (event.key === "Escape") closeForm();
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  };
  return form;
}

function textField(key, { label, required = false }) {
  const area = Object.assign(element("textarea", ""), { name: "text", rows: 3, required, value: drafts.get(key) ?? "" });
  area.oninput = () => drafts.set(key, area.value);
  return labelled(label, area);
}

function numberFields({ limit, takes_jobs: takesJobs }) {
  const input = (properties) => Object.assign(element("input", ""), { type: "number", ...properties });
  return [
    limit && labelled(
      `A new limit in ${LIMIT_NAMES[limit.name]}, above the ${grouped(limit.used)} spent so far`,
      input({ name: `max_${limit.name}`, min: 0, step: limit.name === "tokens" ? 1 : "any", required: true }),
    ),
    takesJobs && labelled("Items to work on at a time, if you want to set that", input({ name: "jobs", min: 1 })),
  ];
}

function valuesOf(form) {
  const filled = [...form.elements].filter(({ name, value }) => name && value);
  return Object.fromEntries(filled.map(({ name, type, value }) => [name, type === "number" ? Number(value) : value]));
}

async function sendForm(form, key, action) {
  form.ariaBusy = "true";
  answeredAt = null;
  tell(actionResult, "busy", "Working on it…");
  try {
    const { text } = await request(controlOf(), action);
    if (drafts.get(key) === action.text) drafts.delete(key);
    if (form === chosenAction?.form) closeForm();
    tell(actionResult, "quiet", text);
    answeredAt = run.status;
  } catch (error) {
    tell(actionResult, "bad", error.message);
  }
  form.ariaBusy = "false";
  refreshOffers();
}

/** The page now shows other code than the user chose to rule on, so they must choose again. */
function dropStaleRuling() {
  const { offer, tree, form } = chosenAction ?? {};
  if (!offer || !wordingOf(offer).namesTree || tree === run.tree || form.ariaBusy === "true") return;
  closeForm();
  tell(actionResult, "wary", "The code has changed since it was shown. Read it as it is now, and then decide again. Your note is kept.");
}

byId("actions").append(offerButtons, formPlace, actionResult);
addEventListener("runshown", () => {
  if (answeredAt && answeredAt !== run.status) {
    answeredAt = null;
    tell(actionResult, "quiet", "");
  }
  dropStaleRuling();
  refreshOffers();
});
// An edit by hand in the worktree changes what is offered, and is no event.
addEventListener("focus", () => run && refreshOffers());
