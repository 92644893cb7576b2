"""Runs whose code comes from more than one side."""

import signal

from tests.compatibility.record.repository import CHECK, start, stop_in


def synced(user):
    start(user, "synced", "clasher", "--base", "main~1", *CHECK)
    user.turning("resume")
    stop_in(user, "2.1", "--onto", "main", command="sync", by=signal.SIGKILL)


def grouped(user):
    start(user, "grouped", "best(idle, fixer), p(clasher, clasher), p(writer, writer)", *CHECK)
    stop_in(user, "7.1", "--jobs", "1", by=signal.SIGKILL)


SCENES = (synced, grouped)
