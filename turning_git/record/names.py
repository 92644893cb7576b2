"""What a message may call its recipients."""

import re
from collections import defaultdict
from functools import cached_property

from turning_git.errors import TurningError, nearest
from turning_git.language.tree import Leaf, Team, walk
from turning_git.record.events import USER

GROUPS = ("all", "team", USER)
_MENTION = re.compile(r"(?<![\w@/.])@(\w[\w./-]*)")
_CODE = re.compile(r"```.*?(?:```|$)|`[^`\n]*`", re.DOTALL)
_ADDRESS = re.compile(r"root(/[0-9]+)*/?")
_MOST_LISTED = 40


class Names:
    def __init__(self, team: Team) -> None:
        self._team = team

    def resolve(self, name: str) -> str:
        """An address, or one of GROUPS."""
        key = _key(name)
        found = self._table.get(key, [])
        if len(found) == 1:
            return found[0]
        if found:
            raise TurningError(
                f"{name[:80]!r} names more than one agent",
                hint=f"use an address: {', '.join(found[:_MOST_LISTED])}",
            )
        valid = [known for known, places in self._table.items() if len(places) == 1]
        raise TurningError(
            f"nobody here is called {name[:80]!r}",
            hint=f"{nearest(key, valid[:500])}valid names: {', '.join(valid[:_MOST_LISTED])}",
        )

    def is_name_of(self, name: str, address: str) -> bool:
        """Whether it stands for that address alone."""
        return self._table.get(_key(name)) == [address]

    def mentioned(self, body: str) -> list[str]:
        """Whom a body names with an `@`. Other words behind one, such as decorators, are text."""
        found = (
            self._table.get(_key(word.rstrip("./-")), [])
            for word in (_MENTION.findall(_CODE.sub("", body)) if "@" in body else ())
        )
        return [places[0] for places in found if len(places) == 1]

    @cached_property
    def _table(self) -> dict[str, list[str]]:
        nodes = list(walk(self._team))
        labels: dict[str, list[str]] = defaultdict(list)
        models: dict[str, list[str]] = defaultdict(list)
        for node in nodes:
            if node.label:
                labels[node.label.lower()].append(node.address)
            if isinstance(node, Leaf):
                # An agent without a label goes by its model name: `critic` in t("x", critic).
                (models if node.label else labels)[node.model.lower()].append(node.address)
                if node.label:
                    models[node.title.lower()].append(node.address)
        table = {group: [group] for group in GROUPS}
        for names in (labels, {node.address: [node.address] for node in nodes}, models):
            for name, places in names.items():
                table.setdefault(name, places)
        # A label such as `root` must not hide the address.
        return table | {node.address: [node.address] for node in nodes}


def _key(name: str) -> str:
    key = name.strip().removeprefix("@").lower()
    if _ADDRESS.fullmatch(key):
        return "/".join(part.zfill(2) for part in key.rstrip("/").split("/"))
    return key
