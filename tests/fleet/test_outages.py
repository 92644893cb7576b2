"""The remote goes away, or drops a connection, while a run is under way."""

import pytest

SLOW = 'echo yes > "$NOTES/begun"; hang; echo fixed > app.txt'
# A hook's parent is the remote's end of the push.
CUT_EACH_PUSH_ONCE = """
read -r push; grep -qxF "$push" seen 2> /dev/null && exit 0
echo "$push" >> seen; kill $PPID
"""


def install_hook(fleet, name, script):
    hook = fleet.remote / "hooks" / name
    hook.write_text(f"#!/bin/sh\n{script}\n")
    hook.chmod(0o755)
    return hook


def test_a_worker_sits_out_an_outage_of_the_remote(fleet):
    user, away = fleet.user, fleet.remote.with_name("away")
    user.agent("slow", SLOW)
    fleet.worker("a")
    fleet.start("slow")
    fleet.await_note("begun")
    fleet.remote.rename(away)
    user.release()
    user.wait_for(lambda: "waiting for it" in fleet.output())
    for command in (["status"], ["say", "Hello"]):
        user.turning(*command, expect=4, cause="error: cannot reach the remote")
    away.rename(fleet.remote)
    user.turning("wait")
    assert len(fleet.events("attempt_started")) == 1
    fleet.assert_sound()

    fleet.remote.rename(away)
    assert "going by what was last fetched" in user.turning("status").err
    user.turning("land", expect=4, cause="error: cannot reach the remote")
    assert (user.path / "app.txt").read_text() == "broken\n"
    user.turning("remove", "--purge", "--force")


@pytest.mark.parametrize(
    ("hook", "guard"),
    [("pre-receive", ""), ("reference-transaction", '[ "$1" = committed ] || exit 0')],
    ids=["before it lands", "after it lands"],
)
def test_with_every_push_cut_off_once_nothing_is_lost_or_doubled(fleet, hook, guard):
    fleet.set_patience(10)
    user = fleet.user
    user.agent("slow", SLOW)
    fleet.start("slow")
    install_hook(fleet, hook, guard + CUT_EACH_PUSH_ONCE)
    fleet.worker("a")
    fleet.await_note("begun")
    user.turning("say", "Hello")
    user.turning("extend", "--rounds", "1")
    assert "will pause" in user.turning("pause").out
    user.release()
    assert user.turning("wait", "--json", expect=3, cause="paused").json["reason"] == "paused"
    user.turning("say", "With no worker")
    assert fleet.on_remote.bodies() == ["Hello", "With no worker"]
    for kind in ("run_claimed", "attempt_started", "attempt_recorded", "run_extended"):
        assert len(fleet.events(kind)) == 1, kind
    cut = (fleet.remote / "seen").read_text()
    assert all(ref in cut for ref in ("turning/r/log", "turning/orders/", "turning/answers/"))
    fleet.assert_sound()


def test_an_order_whose_reply_is_lost_counts_once_though_the_log_has_moved_on(fleet):
    user = fleet.user
    fleet.start("fixer")
    hang = 'echo yes > "$NOTES/landed"; until [ -e "$NOTES/released" ]; do sleep 0.02; done'
    script = f'[ "$1" = committed ] || exit 0; rm "$0"; {hang}; kill $PPID'
    install_hook(fleet, "reference-transaction", script)
    extending = user.spawn("extend", "--rounds", "1")
    fleet.await_note("landed")
    fleet.clone().turning("say", "In between")
    user.release()
    assert extending.wait(timeout=60) == 0
    assert [event["type"] for event in fleet.events()][-3:] == [
        "run_queued",
        "run_extended",
        "message",
    ]
    user.assert_sound()


def test_a_run_outlasts_pushes_that_fail_for_longer_than_the_patience(fleet):
    fleet.set_patience(1)
    fleet.start("fixer")
    hook = install_hook(fleet, "pre-receive", "kill $PPID")
    fleet.worker("a")
    fleet.user.wait_for(lambda: fleet.output().count("waiting for it") > 4)
    hook.unlink()
    fleet.user.turning("wait")
    fleet.assert_sound()


def test_an_order_sits_out_a_short_outage_and_is_left_in_doubt_by_a_long_one(fleet):
    fleet.set_patience(10)
    user, away = fleet.user, fleet.remote.with_name("away")
    user.agent("slow", SLOW)
    fleet.worker("a")
    fleet.start("slow")
    fleet.await_note("begun")
    leave = f'rm "$0"; mv {fleet.remote} {away}'
    come_back = f"(sleep 2; mv {away} {fleet.remote}) > /dev/null 2>&1 &"
    install_hook(fleet, "post-receive", f"{leave}; {come_back}")
    user.turning("say", "Hello")
    assert fleet.on_remote.bodies() == ["Hello"]

    install_hook(fleet, "post-receive", leave)
    done = user.turning(
        "say",
        "Again",
        env={"TURNING_FLEET_PATIENCE": "1"},
        expect=4,
        cause="cannot reach the remote",
    )
    assert "may have been recorded" in done.err
    away.rename(fleet.remote)
    user.wait_for(lambda: fleet.on_remote.bodies() == ["Hello", "Again"])
    assert len(fleet.events("attempt_started")) == 1


def test_a_push_waits_for_one_that_still_holds_the_ref(fleet):
    fleet.set_patience(30)
    fleet.start("fixer")
    lock = fleet.remote / "refs/heads/turning/r/log.lock"
    lock.touch()
    extending = fleet.user.spawn("extend", "--rounds", "1")
    fleet.user.wait_for(lambda: "waiting for it" in fleet.output() or extending.poll())
    lock.unlink()
    assert (extending.wait(timeout=60), len(fleet.events("run_extended"))) == (0, 1)


def test_of_several_that_begin_at_once_on_a_new_remote_none_is_turned_away(fleet):
    """Each pushes a name for the task queue. Here another's push holds the ref for one try."""
    lock = "refs/turning/fleet.lock"
    fleet.on_remote.write({lock: ""})
    install_hook(fleet, "pre-receive", f"[ -e tried ] && rm -f {lock}; touch tried")
    fleet.start("fixer")
    assert fleet.events()[-1]["type"] == "run_queued"


def test_a_stopping_worker_repeats_a_push_that_is_cut_off(fleet):
    fleet.user.agent("slow", f"echo half > half.txt; {SLOW}")
    worker = fleet.worker("a")
    fleet.start("slow")
    fleet.await_note("begun")
    install_hook(fleet, "pre-receive", 'rm "$0"; kill $PPID')
    worker.process.terminate()
    assert (worker.process.wait(timeout=60), fleet.on_remote.recorded("half.txt")) == (
        130,
        "half\n",
    )


def test_the_next_worker_drops_an_abandoned_order_and_gets_one_that_is_still_wanted(fleet):
    user, orders = fleet.user, lambda: fleet.on_remote.git("for-each-ref", "refs/turning/orders")
    user.agent("slow", SLOW)
    first = fleet.worker("a")
    fleet.start("slow")
    fleet.await_note("begun")
    first.process.terminate()
    first.process.wait(timeout=60)
    fleet.set_patience(40)
    abandoned = fleet.clone().spawn("extend", "--rounds", "1")
    user.wait_for(orders)
    abandoned.kill()
    wanted = fleet.clone().spawn("say", "Hello")
    user.wait_for(lambda: len(orders().splitlines()) == 2)
    fleet.set_patience(5)
    fleet.worker("b")
    assert wanted.wait(timeout=120) == 0 and "does not answer" not in fleet.output()
    assert (fleet.on_remote.bodies(), fleet.events("run_extended"), orders()) == (["Hello"], [], "")
