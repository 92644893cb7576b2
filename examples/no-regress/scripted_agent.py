"""Stands in for two models. Both drop punctuation, but the hasty one loses the dashes too."""

import sys
from pathlib import Path

BODIES = {
    "hasty": '"".join(filter(str.isalnum, title.lower()))',
    "careful": '"-".join("".join(filter(str.isalnum, word)) for word in title.lower().split())',
}

sys.stdin.read()
Path("slug.py").write_text(f"def slug(title):\n    return {BODIES[sys.argv[1]]}\n")
print("Slugs no longer have punctuation.")
