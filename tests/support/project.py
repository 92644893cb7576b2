"""A real repository, an empty home, and the real `turning` command."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from tests.support.forking import Fork, can_fork, run_forked

BIN = Path(sys.executable).parent
_SECONDS = 300

# What every scripted agent can use. $NOTES is a folder outside the repository.
_PRELUDE = """\
[ -w "$NOTES" ] && cat > "$NOTES/prompt-$TURNING_TURN.$TURNING_ATTEMPT"
drop() { cat > "$TURNING_OUTBOX/.draft" && mv "$TURNING_OUTBOX/.draft" "$TURNING_OUTBOX/$1"; }
send() { name=$1; body=$2; shift 2; printf '%s\\n' --- "$@" --- "$body" | drop "$name"; }
await() { n=0; until [ -e "$1" ] || [ $n -gt 3000 ]; do sleep 0.02; n=$((n+1)); done; }
once() { [ ! -e "$NOTES/$1" ] && touch "$NOTES/$1"; }
hang() { touch "$NOTES/hanging"; await "$NOTES/released"; }
"""


@dataclass
class Done:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def text(self):
        return self.out + self.err


class Project:
    def __init__(self, root, name="repo"):
        self.root = Path(root).resolve()
        self.path = self.root / name
        self.notes = self.root / "notes"
        self.home = self.root / "home"
        self.settings = {"agents": {}, "limits": {"backoff_seconds": 0}}
        self.background = []
        self.env = {
            "PATH": f"{BIN}:{os.environ['PATH']}",
            "HOME": str(self.home),
            "NOTES": str(self.notes),
            "TMPDIR": str(self.root),
            "LANG": "C.UTF-8",
            "GIT_CONFIG_NOSYSTEM": "1",
            # Where a check is pytest, our own plugins would only slow it.
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        }
        for folder in (self.path, self.notes, self.home / ".config/turning"):
            folder.mkdir(parents=True, exist_ok=True)
        (self.home / ".gitconfig").write_text(
            "[user]\nname = Test User\nemail = user@example.invalid\n[init]\ndefaultBranch = main\n"
        )
        self.configure()

    def init(self, *options):
        self.git("init", "-q", *options)
        return self.commit({"app.txt": "broken\n"})

    def write(self, files, under=None):
        for name, content in files.items():
            path = (under or self.path) / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def commit(self, files):
        self.write(files)
        self.git("add", "-A")
        self.git("commit", "-qm", f"Add {', '.join(files)}"[:60])
        return self

    def install_hook(self, name, script):
        self.write({f".git/hooks/{name}": f"#!/bin/sh\n{script}\n"})
        (self.path / ".git/hooks" / name).chmod(0o755)

    def configure(self, **settings):
        limits = self.settings["limits"] | settings.pop("limits", {})
        self.settings |= settings | {"limits": limits}
        (self.home / ".config/turning/config.yaml").write_text(json.dumps(self.settings))

    def agent(self, name, script="", **settings):
        """A command agent that runs a shell script, then says that it is done."""
        path = self.root / f"{name}.sh"
        path.write_text(f'{_PRELUDE}{script}\necho "{name} took turn $TURNING_TURN"\n')
        self.settings["agents"][name] = {"command": ["sh", str(path)], **settings}
        self.configure()

    def sh(self, command, *, cwd=None, stdin="", env=None, fork=False):
        argv = ["sh", "-c", command] if isinstance(command, str) else list(map(str, command))
        cwd, env, stdin = cwd or self.path, self.env | (env or {}), stdin.encode()
        if fork and can_fork(env):
            done = run_forked(argv, cwd, env, stdin, _SECONDS)
        else:
            done = subprocess.run(
                argv, cwd=cwd, env=env, input=stdin, capture_output=True, timeout=_SECONDS
            )
        return Done(
            done.returncode, *(s.decode(errors="replace") for s in (done.stdout, done.stderr))
        )

    def git(self, *args, cwd=None):
        done = self.sh(["git", *args], cwd=cwd)
        assert done.code == 0, done.text
        return done.out.removesuffix("\n")

    def turning(self, *args, expect=0, cause=None, **options):
        """`cause` is a piece of the error and its hint, or without an error, of the result.

        `expect=None` takes any exit code, but no error.
        """
        done = self.sh([BIN / "turning", *args], fork=True, **options)
        assert "Traceback" not in done.err, done.err
        assert expect is None or done.code == expect, f"exit {done.code}\n{done.text}"
        error = re.search(r"^error: .*", done.err, re.MULTILINE | re.DOTALL)
        assert cause or not (error or expect in range(1, 5)), f"give the cause\n{done.text}"
        assert cause is None or cause in (error[0] if error else done.out), done.text
        return done

    def run(self, members, *flags, expect=0, **options):
        """Run a team as `r`. Unless told otherwise, its check wants app.txt to say `fixed`."""
        check = () if {"--check", "--gate"} & set(flags) else ("--check", "grep -q fixed app.txt")
        expression = f't("Fix the app", {members})'
        return self.turning(
            "run", expression, "--name", "r", *check, *flags, expect=expect, **options
        )

    def start(self, members, *flags):
        check = () if {"--check", "--gate"} & set(flags) else ("--check", "grep -q fixed app.txt")
        return self.turning("start", f't("Fix the app", {members})', "--name", "r", *check, *flags)

    def spawn(self, *args, under=(), **options):
        """In a process group of its own: the kernel may hang up a group with a frozen member."""
        argv = [*under, BIN / "turning", *args]
        with (self.notes / "output").open("ab") as output, Path(os.devnull).open() as nothing:
            if not under and not options and can_fork(self.env):
                streams = [stream.fileno() for stream in (nothing, output, output)]
                process = Fork(argv, self.path, self.env, streams, own_group=True)
            else:
                options = {"stdin": nothing, "stdout": output, "stderr": output} | options
                process = subprocess.Popen(
                    argv, cwd=self.path, env=self.env, process_group=0, **options
                )
        self.background.append(process)
        return process

    def serve(self):
        """Start `turning web`, and return its address."""
        self.spawn("web")
        output = self.notes / "output"
        return self.wait_for(lambda: re.search(r"http://127\.0\.0\.1:\d+/", output.read_text()))[0]

    def resume_until_agent_hangs(self):
        process = self.spawn("resume")
        self.wait_for((self.notes / "hanging").exists)
        return process

    def kill_mid_turn(self, number=signal.SIGKILL):
        process = self.resume_until_agent_hangs()
        process.send_signal(number)
        return process.wait(timeout=60)

    def release(self):
        (self.notes / "released").touch()

    def wait_for(self, condition, seconds=90):
        deadline = time.monotonic() + seconds
        while not (found := condition()):
            assert time.monotonic() < deadline, self._background_report()
            time.sleep(0.02)
        return found

    def _background_report(self):
        """With exit codes, since a process that is killed says nothing."""
        output = self.notes / "output"
        codes = [(process.args[1], process.poll()) for process in self.background]
        return f"{codes}\n{output.read_text() if output.exists() else ''}"

    def close(self):
        self.release()
        for process in self.background:
            process.kill()
            process.wait()

    def events(self, kind=None, run="r"):
        """Read with git alone, as an outside script would."""
        branch = f"turning/{run}/log"
        sealed = self.git("ls-tree", "-r", "--name-only", branch, ".turning/run/events/").split()
        pages = [f"{branch}:{page}" for page in (*sealed, ".turning/run/events.jsonl")]
        events = [json.loads(line) for line in self.git("show", *pages).split("\n")]
        return [event for event in events if kind in (None, event["type"])]

    def kinds(self):
        return [event["type"] for event in self.events()]

    def verdicts(self):
        return [(e["turn"], e["verdict"], e["state"]) for e in self.events("attempt_recorded")]

    def bodies(self, run="r"):
        return [message["body"] for message in self.events("message", run)]

    def recorded(self, path, run="r"):
        """A file as the tip of the log has it, or None."""
        done = self.sh(["git", "show", f"turning/{run}/log:{path}"])
        return None if done.code else done.out

    def code(self, run="r"):
        return self.git("ls-tree", "-r", "--name-only", f"turning/{run}/work").split("\n")

    def status(self, *run):
        return self.turning("status", *run, "--json").json

    def faults(self, expect=1):
        """What `doctor` finds wrong, by subject."""
        cause = '"ok": false' if expect else None
        checks = self.turning("doctor", "--json", expect=expect, cause=cause).json["checks"]
        return {check["subject"]: check["detail"] for check in checks if not check["ok"]}

    def worktree(self, run="r"):
        return (self.path / ".turning/runs" / run).readlink().parents[1]

    def prompt(self, turn, attempt=1):
        return (self.notes / f"prompt-{turn}.{attempt}").read_text()

    def checkout_state(self):
        """All of the user's checkout that a run must leave alone."""
        questions = (
            "status --porcelain -uall",
            "rev-parse HEAD",
            "symbolic-ref HEAD",
            "ls-files -s",
        )
        return [self.git(*question.split()) for question in questions]

    def assert_sound(self, run="r"):
        self.turning("verify", run)
        self.git("fsck", "--strict", "--no-dangling")

    def at(self, path):
        """The same user, standing in another folder."""
        other = object.__new__(Project)
        other.__dict__ = self.__dict__ | {"path": Path(path)}
        return other
