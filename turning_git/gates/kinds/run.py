"""`run`: a command that must exit 0."""

import errno
import glob
import json
import os
import posixpath
import threading
from contextlib import nullcontext, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from turning_git.gates import shell
from turning_git.gates.broken import BrokenGate, missing_paths, unstarted_scripts
from turning_git.gates.item_fields.commands import script_with, shown_with
from turning_git.gates.item_fields.values import values_for
from turning_git.gates.output.faults import FaultList
from turning_git.gates.output.findings import Findings
from turning_git.gates.output.junit import Report
from turning_git.gates.output.lines import LineReader
from turning_git.gates.output.locations import Locations
from turning_git.gates.results import RuleResult, result_of, with_sandbox_hint
from turning_git.gates.runners.evidence import Evidence, Reading
from turning_git.gates.runners.journal import read_journals
from turning_git.gates.runners.registry import listening
from turning_git.gates.runners.steps import Plan
from turning_git.gates.scene import Args, BadSetting, CannotRun, Read, Scene, Shape, Subject
from turning_git.record.items import field_named
from turning_git.record.reasoning import answer_in
from turning_git.record.rules import Check, Fact, Rule
from turning_git.system.files import write_file
from turning_git.system.processes.supervisor import Finished

SETTINGS: dict[str, Shape] = {"run": "block", "report": "line"}
SUBJECT: Subject = "anything"

# Items judged side by side share a directory, and would read each other's reports.
_one_report_at_a_time = threading.Lock()


def prepare(args: Args, read: Read) -> Args:
    return args


def check(rule: Rule, scene: Scene) -> Check:
    return result(rule, scene).check


def result(rule: Rule, scene: Scene) -> RuleResult:
    """For an item, a command that could not do its check neither passes nor skips it."""
    found = _result(rule, scene)
    if scene.item is None or (found.check.fired and not rule.screens_items):
        return found
    [command], values = rule.args["run"], values_for(rule, scene.item)
    scripts = dict(unstarted_scripts(command, found.output, str(scene.directory)))
    paths = list(missing_paths(command, values, found.output, scene))
    if rule.screens_items:
        _require_sound_screen(rule, found, [*scripts.values()], paths)
    elif scripts or paths:
        facts = [Fact(script, "to start", cause) for script, cause in scripts.items()]
        facts += [Fact(path, "to exist", "missing") for path in paths]
        return replace(result_of(replace(found.check, facts=tuple(facts))), output=found.output)
    return found


def _require_sound_screen(
    rule: Rule, found: RuleResult, causes: list[str], paths: list[str]
) -> None:
    if causes:
        hint = "correct the rule, or commit its script (and `turning sync`, if the run exists)"
        raise BrokenGate(rule, causes[0], hint=hint)
    if paths and found.check.fired and rule.level == "skip":
        hint = "correct the item, commit the file, or begin the rule with `test -e PATH &&`"
        raise CannotRun(f"rule {rule.name!r} cannot find {paths[0][:200]!r}", hint=hint)


def _result(rule: Rule, scene: Scene) -> RuleResult:
    script, command = _filled_in(rule, scene)
    rule = replace(rule, args=rule.args | {"run": (command,)})
    if not (scene.directory / scene.folder).is_dir():
        return result_of(Check(rule.name, (Fact(scene.folder, "to exist", "missing"),), command))
    plan = Plan(command, scene.directory / scene.folder)
    entered = [posixpath.join(scene.folder, each) for each in shell.directories_entered(command)]
    locations = Locations(scene.directory, [*entered, *filter(None, [scene.folder])])
    own_file = _own_file(scene, locations) if rule.item_scope else None
    findings, raised = Findings(), FaultList(own_file)
    stdout, stderr = (LineReader(locations, findings, raised) for _ in range(2))
    _drop_bytecode_of_changed_files(scene)
    with (
        _one_report_at_a_time if "report" in rule.args else nullcontext(),
        TemporaryDirectory(prefix="turning-gate-", ignore_cleanup_errors=True) as scratch,
    ):
        report = Report(scene.directory / scene.folder, rule.args.get("report", ()))
        env = listening(_environment(scene, Path(scratch)), plan.text, Path(scratch))
        finished = _execute(rule, script, scene, env, Path(scratch), stdout, stderr)
        invocations, cases = read_journals(Path(scratch)), report.read()
    evidence = Evidence(
        finished=finished,
        steps=plan.steps,
        invocations=invocations,
        cases=cases,
        findings=findings,
        raised=raised,
        gave_up=stdout.gave_up or stderr.gave_up or report.unreadable,
        crashed=stdout.crashed or stderr.crashed,
        other_failure=stdout.other_failure or stderr.other_failure,
    )
    found = Reading(rule, scene, locations, own_file, evidence).result()
    return with_sandbox_hint(found, finished.sandbox_hint)


def _filled_in(rule: Rule, scene: Scene) -> tuple[str, str]:
    """The command as the shell gets it, and as people and agents are shown it."""
    [command], values = rule.args["run"], values_for(rule, scene.item)
    try:
        return script_with(command, values), shown_with(command, values)
    except BadSetting as error:  # recorded before `scan` refused it
        raise CannotRun(f"rule {rule.name!r}: {error}", hint=error.hint) from None


def _own_file(scene: Scene, locations: Locations) -> str | None:
    """None, so that every fact counts, for an item that names no file."""
    item = scene.item or {}
    path = item.get(field_named("path", item) or "path")
    return locations.relative(str(path)) if path else None


def _execute(
    rule: Rule,
    script: str,
    scene: Scene,
    env: dict[str, str],
    scratch: Path,
    stdout: LineReader,
    stderr: LineReader,
) -> Finished:
    [command] = rule.args["run"]
    try:
        finished = scene.supervisor.run(
            shell.argv(script),
            cwd=scene.directory / scene.folder,
            env=env,
            seconds=scene.seconds,
            scratch=scratch,
            on_stdout=stdout.feed,
            on_stderr=stderr.feed,
        )
    except OSError as error:
        message = f"rule {rule.name!r} cannot start: {error}"
        is_long = error.errno == errno.E2BIG
        hint = (
            "read long fields from the file in TURNING_ITEM_FILE" if is_long else "put that right"
        )
        raise CannotRun(message, hint=f"{hint}, then try again") from None
    stdout.close()
    stderr.close()
    if program := shell.missing_program(command, finished, scene.env):
        raise CannotRun(
            f"rule {rule.name!r} needs {program}, which is not on PATH",
            hint=f"install {program}, or activate the environment that has it, then try again",
        )
    return finished


def _environment(scene: Scene, scratch: Path) -> dict[str, str]:
    submission, item = scratch / "submission", scratch / "item.json"
    write_file(submission, answer_in(scene.submission).encode(errors="replace"))
    write_file(item, json.dumps(dict(scene.item or {}), default=str))
    return {
        # A fixed seed keeps the order of sets in messages the same from run to run.
        "PYTHONHASHSEED": "0",
        **scene.env,
        "PYTHONDONTWRITEBYTECODE": "1",
        "TURNING_SUBMISSION": str(submission),
        "TURNING_ITEM_FILE": str(item),
        **({} if scene.item_id is None else {"TURNING_ITEM": scene.item_id}),
    }


def _drop_bytecode_of_changed_files(scene: Scene) -> None:
    """Python trusts cached bytecode if the source has the same size and was saved that second."""
    root = scene.directory.resolve()
    for source in (root / path for path in scene.changed if path.endswith(".py")):
        with suppress(OSError):
            for cached in source.parent.glob(f"__pycache__/{glob.escape(source.stem)}.*.pyc"):
                if Path(os.path.realpath(cached.parent)).is_relative_to(root):
                    cached.unlink()
