// A backlog: its tasks in the order in which they can run, and its pull request.

let seen = "";

function taskView({ name, title, run, status, after, commit, reason, spent }) {
  const heading = run ? link(runAddress(run), "name", span(name)) : span(name, "name");
  const facts = inARow(after.length && `after ${after.join(", ")}`, commit && `commit ${commit.slice(0, 12)}`, spent);
  return keyed(name, element("li", "",
    element("p", "heading", heading, badge(status)),
    title && title !== name && textElement("p", "", title),
    reason && element("p", `reason ${toneOf(status)}`, ...withCode(capitalised(reason))),
    facts && textElement("p", "muted", facts),
  ));
}

function stepView([step, tasks]) {
  const note = tasks.length > 1 ? `${tasks.length} tasks that can run at the same time` : "";
  const head = element("div", "card-head", textElement("h2", "", `Step ${step}`), span(note, "muted"));
  return keyed(step, element("section", "card", head, element("ul", "", ...tasks.map(taskView))));
}

follow(
  () => `/api${location.pathname}?seen=${seen}`,
  ({ version, plan, branch, pull_request: pullRequest, spent, tasks }) => {
    seen = version;
    const landed = tasks.filter(({ status }) => status === "landed").length;
    const advice = (words, command) => [span(words), textElement("code", "", command)];
    document.title = `${plan} · turning`;
    setText("title", plan);
    refill(byId("standing"), [
      textElement("b", "", `${landed} of ${counted(tasks.length, "task")} landed on ${branch}`),
      spent && span(spent, "muted"),
      pullRequestLink(pullRequest),
    ]);
    refill(byId("steps"), [...Map.groupBy(tasks, ({ step }) => step)].map(stepView));
    refill(byId("next"), landed && !pullRequest ? advice("To take what has landed, type ", `git merge ${branch}`) : []);
  },
);
