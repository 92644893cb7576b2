"""Stands in for a model. It knows the three tasks of tonight.md by their first words."""

import sys
from pathlib import Path

PARSER = """from datetime import date


def parse(text: str) -> date:
    return date.fromisoformat(text)
"""
CLI = """import sys

from dates import parse


def show(*words: str) -> str:
    return parse(words[-1]).strftime("%G-W%V-%u" if "--week" in words else "%F")


if __name__ == "__main__":
    print(show(*sys.argv[1:]))
"""
WEEKEND = "def is_weekend(day) -> bool:\n    return day.weekday() > 4\n"
TEST = """import unittest

import dates
import {module}


class Test(unittest.TestCase):
    def test_it(self):
        self.assertTrue({claim})
"""
TASKS = {
    "Accept ISO week dates": ("dates", PARSER, 'dates.parse("2025-W03-1").day == 13'),
    "Add `--week`": ("cli", CLI, 'cli.show("--week", "2025-W03-1") == "2025-W03-1"'),
    "Add a module": ("weekend", WEEKEND, 'weekend.is_weekend(dates.parse("2025-01-12"))'),
}

prompt = sys.stdin.read()
words = next(words for words in TASKS if words in prompt)
module, code, claim = TASKS[words]
Path(f"{module}.py").write_text(code)
Path(f"test_new_{module}.py").write_text(TEST.format(module=module, claim=claim))
print(f"{words} in {module}.py")
