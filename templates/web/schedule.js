// The order of turns. It is generated lazily, so the cost is that of the turns asked for.

/** Up to `limit` of `{turn, round, leaf}`, where `round` is the root's. */
function firstTurns(root, limit) {
  const turns = [];
  for (let round = 1; round <= root.rounds; round++) {
    for (const leaf of oneRound(root)) {
      if (turns.length === limit) return turns;
      turns.push({ turn: turns.length + 1, round, leaf });
    }
  }
  return turns;
}

function* oneRound(team) {
  for (const member of team.members) {
    if (member.kind === "leaf") yield member;
    else for (let round = 0n; round < member.rounds; round++) yield* oneRound(member);
  }
}
