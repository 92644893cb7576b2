"""Records a bundle of runs: python -m tests.compatibility.record NEW.bundle

It uses the `turning` installed beside that Python. List the bundle's runs in recorded.py.
"""

import re
import socket
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.compatibility.record import amendments, merges, servers, turns
from tests.compatibility.record.repository import FILES
from tests.support.project import Project


def record(bundle):
    with TemporaryDirectory() as root:
        user = Project(root).init().commit(FILES).commit({"shared.txt": "new\n"})
        try:
            for scene in (*turns.SCENES, *merges.SCENES, *amendments.SCENES, *servers.SCENES):
                scene(user)
        finally:
            user.close()
        everything = user.git("log", "--all", "--patch", "--text", "--format=fuller")
        for private in (user.root.name, sys.prefix, socket.gethostname()):
            assert not re.search(rf"(?<!\w){re.escape(private)}\b", everything), private
        # A run's packs are made for speed. Packed afresh, the bundle is half the size.
        copy = user.at(user.root / "copy.git")
        user.git("clone", "-q", "--mirror", "--no-local", ".", copy.path)
        copy.git("repack", "-adfq", "--window=250")
        copy.git("bundle", "create", bundle, "--branches", "--tags")


if __name__ == "__main__":
    target = Path(sys.argv[1]).resolve()
    assert not target.exists(), "a bundle is never recorded again"
    record(target)
