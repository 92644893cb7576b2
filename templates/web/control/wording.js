// What each action is called, what it does, and what it asks for.

const NOTE = { label: "A note, if you like" };
const LIMIT_NAMES = { usd: "dollars", tokens: "tokens", minutes: "minutes" };

const WORDING = {
  review: ({ count }) => ({ name: `Review ${counted(count, "item", grouped)}` }),
  approve: ({ is_turn: isTurn }) => ({
    name: "Approve",
    effect: isTurn
      ? "This approves the code on this page, and the run goes on."
      : "This approves the code on this page, and the run counts as completed. It does not land the work.",
    text: NOTE,
    confirm: "Approve this code",
    namesTree: true,
  }),
  reject: ({ is_turn: isTurn }) => ({
    name: "Reject",
    effect: isTurn
      ? "This rejects the code on this page, and cancels the run for good."
      : "This rejects the code on this page, and the run counts as failed. You can still revise it.",
    text: NOTE,
    confirm: "Reject this code",
    namesTree: true,
    isGrave: true,
  }),
  answer: ({ request: id, question }) => ({
    name: `Answer ${id}`,
    quote: question,
    text: { label: "Your answer", required: true },
    confirm: "Send the answer",
  }),
  steer: () => ({
    name: "Steer",
    effect: "The agents get this as a standing instruction, from their next turn on.",
    text: { label: "Your instruction", required: true },
    confirm: "Send the instruction",
  }),
  revise: () => ({
    name: "Revise",
    effect: "The team takes more turns to do this, and its work is judged again.",
    text: { label: "What the team should do", required: true },
    confirm: "Start the revision",
  }),
  resume: () => ({
    name: "Resume",
    effect: "The run carries on in the background, even if you stop this server. A run that has ended is judged again, with any edits that you made in its worktree.",
    confirm: "Resume the run",
  }),
  pause: () => ({
    name: "Pause",
    effect: "The run stops when the attempts under way have ended. You can resume it later.",
    confirm: "Pause the run",
  }),
  cancel: () => ({
    name: "Cancel",
    effect: "The run stops now, and cannot be resumed. What was done stays in its record.",
    confirm: "Cancel the run",
    isGrave: true,
  }),
};

const wordingOf = (offer) => WORDING[offer.action](offer);
