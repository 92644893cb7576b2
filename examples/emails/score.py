"""Compare an export with wanted.csv. Usage: turning export | python score.py"""

import csv
import json
import sys
from collections import Counter
from pathlib import Path

with Path(__file__).with_name("wanted.csv").open(newline="") as file:
    wanted = {row["id"]: row["email"] for row in csv.DictReader(file)}

items, right = Counter(), Counter()
for row in map(json.loads, sys.stdin):
    outcome = row["state"], row["tries"]
    items[outcome] += 1
    answer = row["result"].get("email") if isinstance(row["result"], dict) else None
    right[outcome] += answer == wanted[row["id"]]

for (state, tries), count in sorted(items.items()):
    print(f"{state} on try {tries}: {count}, with the wanted address: {right[state, tries]}")
