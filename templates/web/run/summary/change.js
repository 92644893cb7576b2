// The whole change, from the base to the run's code.

/** The server sends it only when it differs from the one that is shown. */
function showChange(change) {
  const leftOut = change.left_out && `${change.left_out} To see it all, type: turning diff ${run.run}`;
  byId("change-card").hidden = !change.files && Boolean(run.items || run.review);
  refill(byId("change-size"), change.files ? [span(counted(change.files, "file"), "muted"), sizeView(change.added, change.removed)] : []);
  refill(byId("change"), [change.files ? diffView({ ...change, left_out: leftOut }) : remark("No code has changed.")]);
}

/** So that nobody credits an agent with what a person did. */
function showEditsByHand() {
  const edits = rows.filter(({ type, files }) => type === "user_edit" && files);
  refill(byId("by-hand"), edits.map((row) => rowButton(row)));
}
