"""`run`: a command that must exit 0."""

import glob
import json
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from turning_git.gates import shell
from turning_git.gates.facts import LONGEST_TEXT, bounded
from turning_git.gates.output.faults import FaultList
from turning_git.gates.output.junit import Report
from turning_git.gates.output.lines import LineReader
from turning_git.gates.output.locations import Locations
from turning_git.gates.output.scrub import scrubber
from turning_git.gates.scene import Args, CannotRun, Read, Scene, Shape, Subject
from turning_git.record.items import field_named
from turning_git.record.rules import Check, Fact, Rule
from turning_git.system.processes.supervisor import Finished

SETTINGS: dict[str, Shape] = {"run": "block", "report": "line"}
SUBJECT: Subject = "anything"

_LAST_LINES = 10
# Items judged side by side share a directory, and would read each other's reports.
_one_report_at_a_time = threading.Lock()


def prepare(args: Args, read: Read) -> Args:
    return args


def check(rule: Rule, scene: Scene) -> Check:
    [command] = rule.args["run"]
    locations = Locations(scene.directory, shell.directories_entered(command))
    own_file = _own_file(scene, locations) if rule.item_scope else None
    reported, stated, located = FaultList(own_file), FaultList(own_file), FaultList(own_file)
    stdout, stderr = (LineReader(locations, stated, located) for _ in range(2))
    _drop_bytecode_of_changed_files(scene)
    with _one_report_at_a_time if "report" in rule.args else nullcontext():
        report = Report(scene.directory, rule.args.get("report", ()))
        finished = _execute(rule, scene, stdout, stderr)
        report.read_into(reported, locations)

    if finished.timed_out:
        fact = Fact(command, f"to end within {scene.seconds:g} seconds", "timed out")
        return Check(rule.name, bounded([fact]), command)
    if finished.exit_code == 0 and not reported.seen:
        return Check(rule.name, (), command, 0)

    scrub = scrubber(scene.directory, scene.env)
    faults = next((each for each in (reported, stated, located) if each.seen), located)
    facts = [Fact(scrub(f.where), scrub(f.expected), scrub(f.actual)) for f in faults.facts()]
    # Faults in other files clear this item only if the tool got as far as looking at it.
    thorough = not (stdout.stopped_early or stderr.stopped_early) and 0 <= finished.exit_code < 126
    if not facts and not (faults.any_in_a_file and thorough):
        ending = scrub(_last_lines(finished))[-LONGEST_TEXT + 20 :]
        actual = f"exit {finished.exit_code}: {ending or 'no output'}"
        facts = [Fact(command, "exit 0", actual)]
    return Check(rule.name, bounded(facts, faults.unlisted), command, finished.exit_code)


def _own_file(scene: Scene, locations: Locations) -> str | None:
    """None, so that every fact counts, for an item that names no file."""
    item = scene.item or {}
    path = item.get(field_named("path", item) or "path")
    return locations.relative(str(path)) if path else None


def _execute(rule: Rule, scene: Scene, stdout: LineReader, stderr: LineReader) -> Finished:
    [command] = rule.args["run"]
    with _environment(scene) as env:
        try:
            finished = scene.supervisor.run(
                shell.argv(command),
                cwd=scene.directory,
                env=env,
                seconds=scene.seconds,
                on_stdout=stdout.feed,
                on_stderr=stderr.feed,
            )
        except OSError as error:
            message = f"rule {rule.name!r} cannot start: {error}"
            raise CannotRun(message, hint="put that right, then try again") from None
    stdout.close()
    stderr.close()
    if program := shell.missing_program(command, finished, scene.env):
        raise CannotRun(
            f"rule {rule.name!r} needs {program}, which is not on PATH",
            hint=f"install {program}, or activate the environment that has it, then try again",
        )
    return finished


@contextmanager
def _environment(scene: Scene) -> Iterator[dict[str, str]]:
    with TemporaryDirectory(prefix="turning-gate-", ignore_cleanup_errors=True) as scratch:
        submission, item = Path(scratch, "submission"), Path(scratch, "item.json")
        submission.write_bytes(scene.submission.encode(errors="replace"))
        item.write_text(json.dumps(dict(scene.item or {}), default=str))
        yield {
            # A fixed seed keeps the order of sets in messages the same from run to run.
            "PYTHONHASHSEED": "0",
            **scene.env,
            "PYTHONDONTWRITEBYTECODE": "1",
            "TURNING_SUBMISSION": str(submission),
            "TURNING_ITEM_FILE": str(item),
        }


def _drop_bytecode_of_changed_files(scene: Scene) -> None:
    """Python trusts cached bytecode if the source has the same size and was saved that second."""
    root = scene.directory.resolve()
    for source in (root / path for path in scene.changed if path.endswith(".py")):
        with suppress(OSError):
            for cached in source.parent.glob(f"__pycache__/{glob.escape(source.stem)}.*.pyc"):
                if Path(os.path.realpath(cached.parent)).is_relative_to(root):
                    cached.unlink()


def _last_lines(finished: Finished) -> str:
    def ending(output: str) -> list[str]:
        return [line.rstrip() for line in output.split("\n") if line.strip()][-_LAST_LINES:]

    out, err = ending(finished.stdout), ending(finished.stderr)
    share = _LAST_LINES // 2 if out and err else _LAST_LINES
    return "\n".join(out[-share:] + err[-share:]).replace(shell.NAME, "sh")
