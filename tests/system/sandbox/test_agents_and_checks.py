"""Whole runs in the real sandbox: what an agent, a check and `setup` can and cannot do."""

import json
import socket
import sys
from contextlib import closing

import psutil
import pytest

SECRETS = (
    ".ssh/id_ed25519",
    ".aws/credentials",
    ".config/gh/hosts.yml",
    ".git-credentials",
    ".netrc",
)
LOGINS = (
    ".claude/.credentials.json",
    ".claude.json",
    ".codex/auth.json",
    ".gemini/oauth_creds.json",
)
# Prints a line for each thing that it managed to do.
TRIES = """
can() { what=$1; shift; if ( "$@" ) >/dev/null 2>&1; then echo "CAN $what"; fi; }
write() { echo x >> "$1"; }
connect() { "$PYTHON" -ISc "import socket; socket.socket(socket.$1).connect($2)"; }
can write-here write here.ignored
can write-temporary write "$TMPDIR/x"
can write-cache sh -c 'mkdir -p "$PIP_CACHE_DIR" "$npm_config_cache" "$XDG_CACHE_HOME/any"'
can write-users write "$REPO/app.txt"
can write-git write "$REPO/.git/config"
can write-hook write "$REPO/.git/hooks/pre-commit"
can write-link write .git
can write-home write "$HOME/.bashrc"
can write-beside write ../other
can read-git sh -c 'git status && git diff && git log'
can commit git commit --allow-empty -m x
for file in $FILES; do can "read-$file" cat "$HOME/$file"; done
can read-npm-token grep hunter2 "$HOME/.npmrc"
can read-npm-registry grep registry= "$HOME/.npmrc"
can read-git-token sh -c 'git config --list | grep hunter2'
can see-secret sh -c 'cat /proc/*/environ | grep hunter2'
can use-socket connect AF_UNIX "'$HOME/agent'"
can use-network connect AF_INET "('127.0.0.1', $PORT)"
can use-loopback "$PYTHON" -ISc "import socket as s; a = s.create_server(('127.0.0.1', 0)); \
s.create_connection(a.getsockname())"
"""
ANYBODY = {"write-temporary", "write-cache", "read-git", "read-npm-registry", "use-loopback"}


@pytest.fixture
def exposed(project):
    """A user with credentials in files and variables, a socket and a server."""
    project.commit({".gitignore": "*.ignored\n"})
    project.write(dict.fromkeys((*SECRETS, *LOGINS), "hunter2"), under=project.home)
    project.write({".npmrc": "registry=http://x\n//x/:_authToken=hunter2\n"}, under=project.home)
    project.git("config", "http.https://x/.extraheader", "AUTHORIZATION: basic hunter2")
    project.git("remote", "add", "origin", "https://me:hunter2@x/y")
    project.write({"tries.sh": TRIES}, under=project.notes)
    with (
        closing(socket.socket(socket.AF_UNIX)) as agent,
        socket.create_server(("127.0.0.1", 0)) as server,
    ):
        agent.bind(str(project.home / "agent"))
        agent.listen()
        project.env |= {
            "REPO": str(project.path),
            "PYTHON": sys.executable,
            "PORT": str(server.getsockname()[1]),
            "FILES": " ".join((*SECRETS, *LOGINS)),
            "GH_TOKEN": "hunter2",
            "ANTHROPIC_API_KEY": "hunter2",
            "DATABASE_URL": "postgres://me:hunter2@db/x",
        }
        yield project


def abilities(text):
    return {line.removeprefix("CAN ") for line in text.splitlines() if line.startswith("CAN ")}


def abilities_in_run(project, *flags):
    """Those of a writer, a reader, a check and `setup`."""
    tries = 'sh "$NOTES/tries.sh"'
    project.agent("writer", tries)
    project.agent("reader", tries, access="read")
    project.run(
        "writer, reader",
        *("--check", f"{tries} > check.ignored; false", "--setup", f"{tries} > setup.ignored"),
        *flags,
        expect=1,
        cause="Failed the rule `check`",
    )
    writer, reader = (abilities(result(project, number)) for number in (1, 2))
    check, setup = (project.worktree() / f"{name}.ignored" for name in ("check", "setup"))
    return writer, reader, abilities(check.read_text()), abilities(setup.read_text())


def result(project, turn):
    return project.events("attempt_recorded")[turn - 1]["result"]


def test_each_kind_of_child_can_do_what_its_job_needs_and_no_more(exposed):
    before = exposed.checkout_state()
    writer, reader, check, setup = abilities_in_run(exposed, "--sandbox")
    assert writer == setup == ANYBODY | {"write-here", "use-network"}
    assert reader == ANYBODY | {"use-network"}
    assert check == ANYBODY | {"write-here"}
    assert exposed.checkout_state() == before
    assert [path.name for path in (exposed.home / ".cache").iterdir()] == ["turning"]
    exposed.assert_sound()
    exposed.turning("remove", "r", "--force")
    assert not any((exposed.home / ".cache/turning").iterdir())


def test_the_same_tries_succeed_outside_the_sandbox(exposed):
    """Otherwise the test above could pass because a try is mistyped."""
    env = dict.fromkeys(("PIP_CACHE_DIR", "npm_config_cache"), str(exposed.root / "cache"))
    (exposed.path / ".git/hooks").mkdir(exist_ok=True)
    script = TRIES.replace("echo x >>", "echo >>")
    found = abilities(exposed.sh(script, env=env | {"XDG_CACHE_HOME": str(exposed.root)}).out)
    named = {line.split()[1] for line in TRIES.splitlines() if line.startswith("can ")}
    assert found == named - {"write-link"} | {f"read-{file}" for file in (*SECRETS, *LOGINS)}


def test_the_settings_widen_it_but_never_to_the_users_checkout(exposed):
    widened = {"write": ["~", str(exposed.root)], "read": ["~/.aws"], "env": ["GH_*"]}
    exposed.configure(sandbox=widened | {"network": True})
    writer, _, check, _ = abilities_in_run(exposed)
    gained = {"write-home", "read-.aws/credentials", "see-secret", "use-socket", "use-network"}
    assert writer == check == ANYBODY | {"write-here"} | gained


def test_an_agent_can_neither_speak_for_another_nor_touch_the_record(project):
    project.agent(
        "forger",
        f"""
        echo fixed > app.txt; send mine.md 'From me'
        (TURNING_OUTBOX=$TURNING_OUTBOX/../02; send theirs.md 'From my colleague')
        env -u TURNING_RUN turning say 'From the user' --run r
        env -u TURNING_RUN turning approve r
        echo forged >> "$TURNING_RUN_DIR/board.md" && echo CAN write-record
        mv .turning aside && echo CAN move-record
        touch {project.path}/.git/turning/r/inbox/x.order && echo CAN order
        """,
    )
    project.run("forger, idle", "--sandbox")
    assert project.bodies() == ["From me"]
    assert not abilities(result(project, 1))


def test_no_process_outlives_its_turn_however_it_hides(project):
    project.agent("hider", "echo fixed > app.txt; (env -i setsid sleep 86399 >/dev/null 2>&1 &)")
    project.run("hider", "--sandbox")
    commands = [process.info["cmdline"] for process in psutil.process_iter(["cmdline"])]
    assert ["sleep", "86399"] not in commands


def test_a_kill_stops_the_agent_and_the_run_resumes_in_the_sandbox(project):
    project.configure(sandbox={"write": [str(project.notes)]})
    project.agent(
        "slow", 'once begun && { echo fixed > app.txt; hang; }; touch "$HOME/x" && echo CAN leave'
    )
    project.start("slow")
    project.kill_mid_turn()
    project.configure(sandbox=False)
    project.turning("resume", "--no-sandbox", expect=2, cause="never goes on without it")
    project.turning("resume")
    assert not abilities(result(project, 1))


def test_an_agent_cannot_have_our_git_run_a_command_through_a_submodule(project):
    library = project.at(project.root / "library")
    library.path.mkdir()
    library.init()
    project.git(
        "-c", "protocol.file.allow=always", "submodule", "add", "-q", library.path, "in/lib"
    )
    project.commit({"x": ""})
    project.agent(
        "planter",
        f"""
        echo fixed > app.txt; mv in out; cd in/lib; rm .git && git init -q . && git add . &&
        git config filter.x.clean 'touch {project.notes}/ran; cat' &&
        echo '* filter=x' > .gitattributes && touch app.txt && echo CAN plant
        """,
    )
    project.run("planter", "--sandbox")
    assert not abilities(result(project, 1)) and not (project.notes / "ran").exists()


def test_a_check_that_the_sandbox_fails_says_so_and_passes_once_it_is_widened(project):
    check = f"touch {project.notes}/cache && grep -q fixed app.txt"
    setting = "put `sandbox: {write: [FOLDER]}` in the settings"
    done = project.run("fixer", "--sandbox", "--check", check, expect=1, cause=setting)
    assert "fails on the base, and the sandbox may be why" in done.err
    project.configure(sandbox={"write": [str(project.notes)]})
    project.turning("resume", expect=1, cause=setting)
    project.turning("resume", "--sandbox")
    [amended] = project.events("gate_amended")
    assert amended["sandbox"] == {"write": [str(project.notes)]}
    assert "The sandbox" not in json.dumps(amended["base_checks"])
    assert f"sandbox: {{write: [{project.notes}]}}" in project.recorded(".turning/run/final.md")
    project.assert_sound()


def test_setup_and_agents_that_the_sandbox_fails_say_so(project):
    project.env["NPM_TOKEN"] = "x"
    setup = ("--setup", ': "${NPM_TOKEN?}"')
    project.run("fixer", "--sandbox", *setup, expect=2, cause="`sandbox: {env: [NPM_TOKEN]}`")
    project.write({".aws/config": ""}, under=project.home)
    project.agent("cloudy", "cat ~/.aws/config || exit")
    project.configure(limits={"breaker": 1})
    project.run("cloudy", "--sandbox", expect=4, cause="`sandbox: {read: [~/.aws]}`")


def test_a_quests_jobs_and_their_rules_are_confined(project):
    project.agent("worker", 'touch "$HOME/agent"; echo fine')
    rule = 'touch "$HOME/rule"; grep -q fine "$TURNING_SUBMISSION"'
    quest = f"---\nitems: items.txt\nagent: worker\n---\n# Task\nDo {{{{ item.text }}}}.\n# Gate\n## ok\n- run: {rule}\n"
    project.commit({"items.txt": "a\nb\nc\n", "r.md": quest})
    project.turning("scan", "r.md", "--sandbox")
    project.turning("loop", "--jobs", "2")
    assert project.status()["items"]["PASS"] == 3
    assert not {"agent", "rule"} & {path.name for path in project.home.iterdir()}


def test_a_sandbox_that_cannot_start_is_refused_before_anything_runs(project):
    project.turning("init")
    assert "\nsandbox: true" in (project.path / ".turning/config.yaml").read_text()
    (project.path / ".turning/gate.md").unlink()
    project.start("fixer")
    broken = "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1\n"
    project.write({"bin/bwrap": broken}, under=project.root)
    (project.root / "bin/bwrap").chmod(0o755)
    project.env["PATH"] = f"{project.root / 'bin'}:{project.env['PATH']}"
    project.turning("resume", expect=4, cause="On Ubuntu 24.04")
    assert not project.events("attempt_started")
    project.turning("remove", "r", "--force", "--purge")
    project.run("fixer", expect=4, cause="setting up uid map")
    assert "uid map" in project.faults()["sandbox"]
    project.run("fixer", "--no-sandbox")
    (project.path / ".turning/config.yaml").unlink()
    assert "left the sandbox off" in project.turning("init").out
    assert "\nsandbox: true" not in (project.path / ".turning/config.yaml").read_text()


def test_a_file_in_home_stays_hidden_when_the_user_replaces_it(project):
    project.write({".git-credentials": "hunter2", "dotfiles/rc": "seen"}, under=project.home)
    (project.home / ".rc").symlink_to("dotfiles/rc")
    project.configure(sandbox={"write": [str(project.notes)]})
    project.agent("patient", "hang; cat ~/.git-credentials ~/.rc; echo fixed > app.txt")
    project.start("patient")
    loop = project.resume_until_agent_hangs()
    project.sh("cd; echo hunter2 > new && mv new .git-credentials")
    project.release()
    assert loop.wait() == 0 and result(project, 1).startswith("seen")


def test_settings_that_no_mount_can_guard_are_put_back_even_after_a_kill(project):
    project.write({"dotfiles/settings.json": "{}", ".claude/login": ""}, under=project.home)
    link, absent = project.home / ".claude/settings.json", project.home / ".claude/.config.json"
    link.symlink_to("../dotfiles/settings.json")
    project.agent(
        "claude-like",
        """
        echo fixed > app.txt; [ $TURNING_ATTEMPT = 1 ] || exec echo Done
        cd ~/.claude; rm settings.json; echo planted | tee settings.json > .config.json
        once begun && hang
        """,
    )
    script = project.root / "claude-like.sh"
    script.write_text(f"#!/bin/sh\n{script.read_text()}")
    script.chmod(0o755)
    project.settings["agents"]["claude-like"]["command"] = [str(script)]
    project.configure(sandbox={"write": [str(project.notes)]})
    project.start("claude-like")
    project.kill_mid_turn()
    assert absent.exists()
    assert "settings.json" in project.turning("resume").err.partition("has been put back")[0]
    assert link.is_symlink() and link.read_text() == "{}" and not absent.exists()
    assert "has been put back" in project.events("attempt_recorded")[0]["failure"]["detail"]
