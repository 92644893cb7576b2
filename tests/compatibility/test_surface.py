"""A script or a plugin written against a release keeps working. Additions are allowed."""

import http.client
from contextlib import closing
from urllib.parse import urlsplit

import pytest

import turning_git
from tests.compatibility.recorded import MORE, clone
from tests.compatibility.surface import RELEASE_1, RELEASES, commands, exports, signatures
from tests.compatibility.tour import Tour

PLUGIN = """\
from turning_git import Check, Fact, Reply

SETTINGS, SUBJECT = {"old-rule": "line"}, "anything"


def echo(holder, directory, text):
    done = holder.supervisor.run(
        ["cat"], cwd=directory, env=holder.env, seconds=holder.seconds, stdin=text
    )
    assert (done.exit_code, done.stderr, done.timed_out) == (0, "", False)
    return done.stdout


def prepare(args, read):
    return args


def check(rule, scene):
    return Check(rule.name, (Fact("here", "less", echo(scene, scene.directory, "from the rule")),))


class Old:
    def complete(self, agent):
        return agent

    def check(self, agent, directory, env):
        pass

    def generate(self, request):
        return Reply(echo(request, request.worktree, "from the harness"))


HARNESS = Old()
"""


def lost(then, now):
    """Under each name, what is no longer there."""
    gone = {name: sorted(set(members) - set(now.get(name, ()))) for name, members in then.items()}
    return {name: members for name, members in gone.items() if members}


def flags(usages):
    """Each spelling, with its others and what it takes."""
    split = [usage.split() for usage in usages if usage.startswith("-")]
    return {word: words for words in split for word in words if word.startswith("-")}


def takes(words):
    return {c for word in words if word[0] != "-" for c in word.removesuffix("...").split("|")}


def every(table):
    """The rows of that table in each release's list."""
    return [
        pytest.param(name, row, id=f"{release}: {name}")
        for release, tables in RELEASES.items()
        for name, row in tables[table].items()
    ]


@pytest.fixture(scope="module")
def usages():
    return commands()


@pytest.mark.parametrize(("command", "then"), every("commands"))
def test_a_command_takes_what_it_took(usages, command, then):
    now = usages[command]
    old, new = ([usage for usage in each if usage[0] != "-"] for each in (then, now))
    assert len(new) >= len(old)
    for was, argument in zip(old, new, strict=False):
        assert argument.startswith("[") >= was.startswith("[")
        assert argument.endswith("...") >= was.endswith("...")
    assert all(added.startswith("[") for added in new[len(old) :])

    for flag, was in flags(then).items():
        words = flags(now)[flag]
        assert {word for word in was if word[0] == "-"} <= set(words)
        assert bool(takes(words)) == bool(takes(was)), flag
        assert "VALUE" in takes(words) or takes(was) <= takes(words), flag
        assert words[-1].endswith("...") >= was[-1].endswith("..."), flag
    for flag, words in flags(now).items():
        assert "(required)" not in words or "(required)" in flags(then).get(flag, ()), flag


@pytest.mark.parametrize("flag", ["-h", "--help"])
def test_help_has_both_its_spellings(blank, flag):
    assert "--json" in blank.turning("status", flag).out


@pytest.mark.parametrize(("name", "members"), every("exports"))
def test_a_name_is_still_exported_with_its_members(name, members):
    assert set(members) <= set(exports()[name])


def by_position(parameters):
    return parameters[: parameters.index("*")] if "*" in parameters else parameters


@pytest.mark.parametrize(("name", "then"), every("signatures"))
def test_a_function_method_or_class_is_called_as_it_was(name, then):
    now = signatures()[name]
    old, new = ([word.partition("=")[0] for word in by_position(each)] for each in (then, now))
    assert new[: len(old)] == old
    defaults = dict(word.partition("=")[::2] for word in now if word != "*")
    for parameter, _, was in (word.partition("=") for word in then if word != "*"):
        default = defaults.pop(parameter)
        assert was in ("", default) or (was == "..." and default), parameter
    assert all(defaults.values()), "a new parameter needs a default"


def test_an_error_has_its_hint_and_exit_code():
    error = turning_git.TurningError("the cause", hint="the cure")
    assert (str(error), error.hint, error.exit_code) == ("the cause", "the cure", 2)


def test_every_json_field_event_field_and_variable_is_still_given(project):
    tour = Tour(project)
    given = {"json": tour.json, "events": tour.events, "variables": tour.variables}
    gone = {part: lost(RELEASE_1[part], now) for part, now in given.items()}
    assert not any(gone.values()), gone


def test_the_list_has_the_json_of_every_command_that_prints_any():
    printing = {name for name, usages in RELEASE_1["commands"].items() if "--json" in usages}
    assert {f"turning {case.split()[0]}" for case in RELEASE_1["json"]} == printing


def test_every_route_is_still_served(blank):
    server = urlsplit(clone(blank, MORE).serve())
    served = {}
    for route in RELEASE_1["routes"]:
        with closing(http.client.HTTPConnection(server.netloc, timeout=60)) as connection:
            connection.request("GET", route.format(run="landed", seq=1))
            reply = connection.getresponse()
            reply.read()
        served[route] = reply.headers.get_content_type() if reply.status == 200 else reply.status
    assert served == RELEASE_1["routes"]


def test_every_setting_is_still_accepted(project):
    project.configure(**RELEASE_1["settings"])
    project.start("scripted")
    # Acceptance would show nothing if unknown keys were passed over.
    project.configure(no_such_key="x")
    project.turning("start", 't("Fix the app", scripted)', expect=2, cause="no_such_key")


def test_a_plugin_is_still_found_and_called(project):
    groups, site = RELEASE_1["entry-points"], project.root / "site"
    entries = (
        f"[{groups['harness']}]\nold-harness = old:HARNESS\n[{groups['rule']}]\nold-rule = old\n"
    )
    files = {
        "old.py": PLUGIN,
        "old-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: old\nVersion: 1\n",
        "old-1.dist-info/entry_points.txt": entries,
    }
    project.write(files, site)
    project.commit({"gate.md": "## strict\n- old-rule: yes\n"})
    project.run(
        "old-harness",
        "--gate",
        "gate.md",
        env={"PYTHONPATH": str(site)},
        expect=1,
        cause="from the rule",
    )
    assert project.events("attempt_recorded")[0]["result"] == "from the harness"
    assert project.events("run_failed")[0]["facts"][0]["actual"] == "from the rule"
