import pytest

from tests.support.fleet import free_address
from turning_git.store.remote.remote import without_credentials


def test_an_unreachable_server_or_remote_starts_nothing(fleet):
    user, closed = fleet.user, free_address()
    no_server = ("--temporal", closed, "--remote", fleet.remote)
    no_remote = ("--temporal", fleet.server.address, "--remote", f"http://me:hunter2@{closed}/r")
    for flags, said in (
        (no_server, f"Temporal at {closed}"),
        (no_remote, f"remote http://{closed}/r"),
    ):
        for done in (
            user.run("fixer", *flags, expect=4, cause="cannot reach"),
            user.turning("worker", *flags, expect=4, cause="cannot reach"),
        ):
            assert f"error: cannot reach {said}" in done.err.replace("the remote", "remote")
            assert "hunter2" not in done.text
    assert user.turning("runs", "--json").json == []


def test_a_mistake_in_temporals_variables_is_not_blamed_on_the_server(fleet):
    for name, value, said in (
        (
            "TEMPORAL_NAMESPACE",
            "nope",
            f"Temporal at {fleet.server.address} refuses: Namespace nope",
        ),
        ("TEMPORAL_PROFILE", "nope", "cannot read Temporal's settings: Profile 'nope'"),
        ("TEMPORAL_TLS_CLIENT_CERT_PATH", "nope.pem", "cannot read Temporal's settings"),
        ("TEMPORAL_TLS", "true", "cannot reach Temporal"),
    ):
        error, hint = fleet.user.turning(
            "worker", *fleet.flags, env={name: value}, expect=4, cause="Temporal"
        ).err.splitlines()
        assert said in error and name in hint


def test_outside_a_clone_a_remotes_name_is_explained(fleet):
    nowhere = fleet.user.at(fleet.user.home)
    done = nowhere.turning(
        "worker",
        "--temporal",
        fleet.server.address,
        "--remote",
        "origin",
        expect=2,
        cause="is not inside a clone",
    )
    assert "is not inside a clone" in done.err
    assert not (nowhere.home / ".local/share/turning/clones").exists()


def test_a_remote_that_refuses_the_run_loses_nothing(fleet):
    hook = fleet.remote / "hooks/update"
    hook.write_text('#!/bin/sh\ncase $1 in refs/heads/*) echo "frozen for release"; exit 1; esac\n')
    hook.chmod(0o755)
    refused = fleet.user.run("fixer", *fleet.flags, expect=4, cause="the remote")
    assert "frozen for release" in refused.err
    hook.unlink()
    fleet.worker("a")
    assert fleet.user.sh(refused.err.split("`")[-2]).code == 0
    fleet.assert_sound()


def test_a_worker_that_may_not_push_does_not_start(fleet):
    machine = fleet.clone()
    machine.git("config", "remote.origin.receivepack", "echo read-only key >&2; false")
    machine.turning("worker", *fleet.flags, expect=4, cause="read-only key")


def test_bad_flags_are_explained(fleet):
    address, remote = fleet.server.address, str(fleet.remote)
    for flags, said in (
        (("--temporal", address), "needs a git remote"),
        (("--remote", remote), "needs a Temporal server"),
        (("--temporal", "localhost", "--remote", remote), "is not HOST:PORT"),
        (("--temporal", address, "--remote=--upload-pack=touch x"), "is not a remote"),
    ):
        fleet.user.run("fixer", *flags, expect=2, cause=said)
    fleet.set_patience("soon")
    refused = fleet.user.run("fixer", *fleet.flags, expect=2, cause="TURNING_FLEET_PATIENCE")
    assert "TURNING_FLEET_PATIENCE cannot be 'soon'" in refused.err


def test_without_the_extra_its_flags_say_how_to_install_it_and_the_rest_works(fleet):
    user = fleet.user
    fleet.start("fixer")
    user.write({"sitecustomize.py": "import sys; sys.modules['temporalio'] = None"}, user.notes)
    user.env["PYTHONPATH"] = str(user.notes)
    for command in (["worker"], ["run", "fix it"], ["resume"], ["scan", "q.md", "--shards", "2"]):
        user.turning(*command, *fleet.flags, expect=2, cause="[fleet]")
    user.turning("pause")
    user.turning("resume")
    assert fleet.events()[-1]["type"] == "run_completed"


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("https://me:p@ss@host.invalid/a@b.git", "https://host.invalid/a@b.git"),
        (
            "unable to access 'https://token@host.invalid/': no",
            "unable to access 'https://host.invalid/': no",
        ),
        ("ssh://git:secret@host.invalid:22/r", "ssh://git@host.invalid:22/r"),
        ("ssh://git@host.invalid:22/r", "ssh://git@host.invalid:22/r"),
        ("git@host.invalid:me/r.git", "git@host.invalid:me/r.git"),
    ],
)
def test_credentials_are_taken_out_of_urls(url, shown):
    assert without_credentials(url) == shown
