"""Two runs as tables, from what `compare --json` prints."""

import json
from collections.abc import Callable
from typing import Any

from turning_git.views.labels import STANDING_WORDS, STATUS_WORDS, VERDICT_WORDS
from turning_git.views.quest.figures import duration, failure_text
from turning_git.views.text import counted, listed, one_line
from turning_git.views.usage import usage_text

Data = dict[str, Any]
Rows = list[list[str]]
_MOST_DIFFERENCES = 20


def figure_rows(data: Data) -> Rows:
    runs = data["runs"]

    def row(label: str, cell: Callable[[Data], object]) -> list[str]:
        return [one_line(label, 40), *(one_line(str(cell(run) or "-"), 60) for run in runs)]

    def rows(key: str, label: Callable[[Any], str], cell: Callable[[Any], object]) -> Rows:
        """One for each entry that either run has under that key."""
        names = dict.fromkeys(name for run in runs for name in run[key])
        found = [
            [one_line(label(name), 40)]
            + [str((name in run[key] and cell(run[key][name])) or "-") for run in runs]
            for name in names
        ]
        return [each for each in found if each[1:] != ["-", "-"]]

    if data["kind"] == "quest":
        own = rows("items", lambda name: STANDING_WORDS[name], lambda count: count and f"{count:,}")
        own += rows("failures", "rule {}".format, failure_text)
    else:
        own = [
            row("verdict", lambda run: VERDICT_WORDS.get(run["verdict"])),
            *rows("checks", "rule {}".format, lambda passes: "passes" if passes else "fails"),
            *rows("tests", lambda group: f"tests {group.replace('_', ' ')}", len),
            row("turns", lambda run: f"{run['turns_done']} of {run['turns_total']}"),
            row("change", lambda run: _size(run["change"])),
        ]
    return [
        ["", *(run["run"] for run in runs)],
        row("status", lambda run: STATUS_WORDS[run["status"]]),
        row("agents", lambda run: listed(run["agents"])),
        *own,
        row(
            "spent", lambda r: usage_text(r["tokens"], None, r["cost_usd"], r["cost_is_estimated"])
        ),
        row("time", lambda run: duration(run["seconds"])),
    ]


def difference_rows(data: Data) -> Rows:
    rows = [
        [one_line(each["id"], 40), *_ends(each["a"], each["b"])]
        for each in data["differences"][:_MOST_DIFFERENCES]
    ]
    return [["ITEM", *(run["run"] for run in data["runs"])], *rows] if rows else []


def difference_lines(data: Data) -> list[str]:
    differing, compared = len(data["differences"]), counted(data["compared"], "item")
    lines = [f"They differ on {differing:,} of the {compared} that both have finished."]
    lines += ["--json lists them all."] if differing > _MOST_DIFFERENCES else []
    for run, key in zip(data["runs"], ("only_in_a", "only_in_b"), strict=True):
        if ids := data[key]:
            lines.append(
                f"Only {run['run']} has {counted(len(ids), 'item')}: {listed(ids, most=5)}"
            )
    return lines


def _ends(a: Data, b: Data) -> list[str]:
    """Of two objects, only the fields in which they differ."""
    results = [a["result"], b["result"]]
    if all(isinstance(result, dict) for result in results):
        same = {key for key, value in results[0].items() if (key, value) in results[1].items()}
        results = [{k: v for k, v in result.items() if k not in same} for result in results]
    texts = ("" if r in (None, "", {}) else json.dumps(r, ensure_ascii=False) for r in results)
    states = (STANDING_WORDS[end["state"]] for end in (a, b))
    return [one_line(f"{state} {text}", 60) for state, text in zip(states, texts, strict=True)]


def _size(change: dict[str, int]) -> str:
    return f"{counted(change['files'], 'file')}, +{change['added']:,} -{change['removed']:,}"
