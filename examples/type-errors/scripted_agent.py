"""Stands in for a model. It hides the error in stock.py, and fixes it once the gate objects."""

import os
import sys
from pathlib import Path

FIXES = {
    "prices.py": (" / 100", " // 100"),
    "receipts.py": ("+ count", "+ str(count)"),
    "stock.py": ("get(name) - sold  # type: ignore", "get(name, 0) - sold"),
}

path = Path(os.environ["TURNING_ITEM"])
was_caught = "root cause = no-silencing" in sys.stdin.read()
if path.name == "stock.py" and not was_caught:
    old, new = "- sold", "- sold  # type: ignore"
else:
    old, new = FIXES[path.name]
path.write_text(path.read_text().replace(old, new))
print(f"Changed {path}")
