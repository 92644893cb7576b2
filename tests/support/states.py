"""Runs that exist only in memory, for testing the core."""

from msgspec.structs import asdict, replace

from turning_git.language.parser import parse
from turning_git.language.schedule import slot_at
from turning_git.language.tree import leaves_of
from turning_git.modes.registry import mode_of
from turning_git.outbox.message_files import drafts_in_file
from turning_git.record import board, fold
from turning_git.record import events as e
from turning_git.record.agents import Agent, Failure
from turning_git.record.definition import Definition
from turning_git.record.rules import Judgement
from turning_git.record.verdict import decide_with_own
from turning_git.system.templates import template

TEMPLATES = ["envelope.md", *(f"reviews/{name}.md" for name in ("debate", "converge", "findings"))]


class Story:
    def __init__(self, expression, **reviews):
        team = parse(expression)
        definition = Definition(
            expression=expression,
            goal=team.goal,
            agents={leaf.address: Agent("command", memory="own") for leaf in leaves_of(team)},
            roles={},
            rules=(),
            templates={name: template(name, None) for name in TEMPLATES},
            reviews=reviews,
        )
        started = e.RunStarted(
            seq=1,
            run="r",
            id="id",
            definition=definition,
            base="base",
            head="base",
            tree="tree",
            base_checks=Judgement("UNCHECKED"),
        )
        self.events = [started]
        self.state = fold.begin(started, mode_of)
        self.mode = self.state.mode

    def add(self, event):
        self.events.append(replace(event, seq=self.state.seq + 1))
        fold.apply(self.state, self.events[-1])
        return self.events[-1]

    def send(self, sender, body="text", **fields):
        draft = board.Draft(body=body, **fields)
        message = board.accept(self.state, sender, draft, self.state.current_turn)
        return self.add(replace(message, claim=e.Claim(message.id, "a.md")))

    def begin(self):
        """Starts the next attempt, and returns its envelope."""
        turn = self.state.turns_done + 1
        address = slot_at(self.state.team, turn).leaf.address
        cold = self.state.session_of(address).id is None
        envelope = self.mode.envelope(
            self.state, next(self.mode.upcoming(self.state)), lambda path: b"", cold=cold
        )
        self._where = {"turn": turn, "attempt": 1, "address": address}
        self._saw = self.state.seq
        self.add(e.AttemptStarted(**self._where))
        return envelope

    def review(self, code, *files):
        """One attempt of a reviewer who drops these message files. Returns the judgement."""
        self.envelope = self.begin()
        for text in files:
            self.send(self.state.acting, **asdict(drafts_in_file("a.md", text.encode())[0]))
        examined = self.mode.examine(self.state, self._where["turn"], code.get)
        judgement = decide_with_own((), (), examined.checks)
        passed = judgement.verdict == "PASS"
        recorded = e.AttemptRecorded(
            **self._where,
            driver="loop",
            verdict=judgement.verdict,
            state="PASS" if passed else "TODO",
            root_cause=judgement.root_cause,
            facts=judgement.facts,
            part=examined.part if passed else (),
            saw=self._saw,
        )
        self.add(recorded)
        return judgement

    def end(self, how="judged"):
        if how == "interrupted":
            return self.add(e.AttemptInterrupted(**self._where))
        failed = how == "error"
        recorded = e.AttemptRecorded(
            **self._where,
            driver="submit" if how == "by hand" else "loop",
            verdict="ERROR" if failed else "UNCHECKED",
            state="TODO" if failed else "UNCHECKED",
            failure=Failure("crash", "outage") if failed else None,
            result="A result",
            saw=self._saw,
            session="session",
        )
        for follow_up in self.mode.follow_ups(self.state, self.add(recorded)):
            self.add(follow_up)
        return recorded
