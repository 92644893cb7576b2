// The order of turns. It is generated lazily, so the cost is that of the turns asked for.

/** Up to `limit` of `{turn, step, round, leaf}`, where `round` is the root's. */
function firstTurns(root, limit) {
  const turns = [];
  let step = 0;
  for (let round = 1; round <= root.rounds; round++) {
    for (const leaves of oneRound(root)) {
      step += 1;
      for (const leaf of leaves) {
        if (turns.length === limit) return turns;
        turns.push({ turn: turns.length + 1, step, round, leaf });
      }
    }
  }
  return turns;
}

/** For each step, the agents that act in it. */
function* stepsOf(node) {
  if (node.kind === "leaf") yield [node];
  else if (node.kind !== "team") yield* sideBySide(node.members.map(stepsOf));
  else for (let round = 0n; round < node.rounds; round++) yield* oneRound(node);
}

function* oneRound(team) {
  for (const member of team.members) yield* stepsOf(member);
}

function* sideBySide(members) {
  for (;;) {
    const leaves = members.flatMap((steps) => steps.next().value ?? []);
    if (leaves.length === 0) return;
    yield leaves;
  }
}
