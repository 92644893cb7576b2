"""Seeded expressions, sound and damaged, and those on either side of each limit."""

import json
import random

from turning_git.language.parser import MAX_BYTES, MAX_DEPTH, MAX_LEAVES, MAX_TURN_DIGITS

SPACES = ["", "", "", " ", " ", "\t", "\n", "\r\n", "\r", "\r\n  "]
MODELS = ["a", "claude", "tt", "T", "_", "t.x", "ollama/qwen2.5@7b+x-y", "constructor", "p", "best"]
LABELS = ["", "", "", ":critic", ":t", ":0a_.-"]
ROUNDS = ["1", "2", "3", "007", "1000000000", str(2**53 + 1), str(10**30 + 7)]
GOAL_PARTS = [
    *"g é修😀𝒳\u2028\xa0\ufeff\x7f\x85,)'“",
    *["Fix it", "</script>", "\\n", '\\"', "\\\\", "\\/", "\\u001c", "\\ud83d\\uDE00"],
]
DAMAGE = [
    *"t(),:\"\\ \t\r\n0a-+.@/#%$'`“”«٣²é😀𝟗\0\x0b\x1b\xa0\u200b\u2028\ufeff\ud83d\udcff",
    *[
        "",
        "",
        "t(",
        '"g"',
        '""',
        '\\"',
        "\\u12",
        "\\ud83d",
        "\\uDE00",
        "12",
        "-1",
        "\r\n",
        ":x",
        ",)",
    ],
]


def generated(count, seed):
    chance = random.Random(seed)
    for _ in range(count):
        text = _team(chance, depth=1)
        for _ in range(chance.choice([0, 1, 1, 2])):
            start = chance.randint(0, len(text))
            end = start + chance.choice([0, 0, 0, 1, 1, 3, 12, len(text)])
            text = text[:start] + chance.choice(DAMAGE) + text[end:]
        # Two halves of a pair that end up side by side are one character to JavaScript.
        yield json.loads(json.dumps(text))


def at_the_limits():
    room = MAX_BYTES - len('t("",a)')
    for over in (0, 1):
        yield f't("{"x" * (room + over)}",a)'
        yield f't("{"😀" * (room // 4)}{"x" * (room % 4 + over)}",a)'
        yield f't("\udcff{"x" * (room - 1 + over)}",a)'
        yield 't("g",' + "t(2," * (MAX_DEPTH - 1 + over) + "a" + ")" * (MAX_DEPTH + over)
        yield 't("😀"' + ",a" * (MAX_LEAVES + over) + ")"
        yield f't("g",{"9" * (MAX_TURN_DIGITS + over)},a)'
        yield f't("g",{"a," * over}t({"9" * MAX_TURN_DIGITS},b))'
    yield f't("g",{"0" * 10_000}7,a)'
    yield 't("g",' + "t(" * 400_000


def _team(chance, depth):
    parts = []
    if depth == 1 or chance.random() < 0.4:
        parts.append(f'"{"".join(chance.choices(GOAL_PARTS, k=chance.randint(1, 5)))}"')
    is_group = depth > 1 and chance.random() < 0.4
    if not is_group and chance.random() < 0.6:
        parts.append(chance.choices(ROUNDS, weights=[2, 6, 4, 1, 1, 1, 1])[0])
    for _ in range(chance.randint(1 + is_group, 4)):
        nested = depth < 4 and chance.random() < 0.25
        leaf = chance.choice(MODELS) + chance.choice(LABELS)
        parts.append(_team(chance, depth + 1) if nested else leaf)
    inside = ",".join(chance.choice(SPACES) + part + chance.choice(SPACES) for part in parts)
    word = chance.choice(["p", "parallel", "best"] if is_group else ["t", "t", "team"])
    return f"{word}{chance.choice(LABELS)}{chance.choice(SPACES) * (word == 't')}({inside})"
