"""A worker is given a run whose name its clone already has."""


def test_a_name_can_be_used_again_once_the_remote_has_deleted_its_run(fleet):
    user, worker = fleet.user, fleet.worker("a")
    user.run("fixer", *fleet.flags)
    old = fleet.on_remote.git("rev-parse", "turning/r/log")
    user.turning("remove", "--purge", "--force")
    user.git("push", fleet.remote, "--delete", "turning/r/log")
    assert user.run("2, fixer", *fleet.flags, "--json").json["turns_done"] == 2
    assert worker.git("rev-parse", f"refs/turning/replaced/r/{old[:12]}") == old
    assert f"refs/turning/replaced/r/{old[:12]}" in fleet.output()
    fleet.assert_sound()


def test_a_new_run_does_not_displace_edits_that_its_namesake_never_recorded(fleet):
    fleet.set_patience(2)
    user, worker = fleet.user, fleet.worker("a")
    user.agent("idler")
    assert (
        user.run("idler", *fleet.flags, "--json", expect=1, cause="failed").json["status"]
        == "failed"
    )
    edit = worker.worktree() / "mine.txt"
    edit.write_text("by hand")
    user.turning("remove", "--purge", "--force")
    user.git("push", fleet.remote, "--delete", "turning/r/log")
    user.run("fixer", *fleet.flags, expect=4, cause="is not the one on")
    assert edit.read_text() == "by hand"


def test_a_worker_keeps_its_clones_own_run_of_the_same_name(fleet):
    fleet.set_patience(2)
    worker = fleet.worker("a")
    worker.turning("start", 't("Mine", human)', "--name", "r")
    own = worker.git("rev-parse", "turning/r/log")
    fleet.user.run("fixer", *fleet.flags, expect=4, cause="is not the one on")
    assert worker.git("rev-parse", "turning/r/log") == own
