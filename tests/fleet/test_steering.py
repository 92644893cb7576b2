WAITS = 'echo "$MACHINE" > "$NOTES/turn-$TURNING_TURN"; await "$NOTES/go-$TURNING_TURN"'


def test_any_clone_can_say_pause_carry_on_and_cancel(fleet):
    fleet.set_patience(10)
    user = fleet.user
    user.agent("slow", f"echo $TURNING_TURN > app.txt; {WAITS}", resumes=True)
    fleet.worker("a"), fleet.worker("b")
    fleet.start("3, slow")
    holder = fleet.await_note("turn-1")
    other = fleet.clone()
    status = other.status()
    assert (status["status"], status["worker"]) == (
        "running",
        fleet.events("run_claimed")[0]["worker"],
    )
    other.turning("resume", "--trust", expect=4, cause="running, on the fleet")
    other.turning("say", "Hi", "--to", "nobody", expect=2, cause="nobody here")
    secret = {"MY_TOKEN": "only-this-clone-knows"}
    said = other.turning("say", "Use tabs, only-this-clone-knows", "--json", env=secret)
    assert said.json == {"id": "m1"}
    assert "will pause" in other.turning("pause").out
    (user.notes / "go-1").touch()
    assert (
        f"resume r --temporal {fleet.server.address}"
        in other.turning("wait", expect=3, cause="paused").out
    )
    other.turning("say", "Said while paused")

    other.turning("resume", "--temporal", fleet.server.address, "--detach")
    assert fleet.await_note("turn-2") == holder
    assert "Use tabs" in user.prompt(2) and "Said while paused" in user.prompt(2)
    assert "only-this" not in user.prompt(2)
    assert user.turning("cancel").out == "r is cancelled\n"
    assert other.status()["status"] == "cancelled"
    assert fleet.on_remote.recorded("app.txt") == "2\n"
    assert (len(fleet.events("run_claimed")), fleet.events("session_reconstructed")) == (2, [])
    assert fleet.on_remote.git("for-each-ref", "refs/turning/orders", "refs/turning/answers") == ""
    fleet.assert_sound()


def test_a_pause_outlives_the_worker_that_promised_it(fleet):
    fleet.set_patience(3)
    fleet.user.agent("slow", 'echo yes > "$NOTES/begun"; hang')
    doomed = fleet.worker("a")
    fleet.start("2, slow")
    fleet.await_note("begun")
    fleet.user.turning("pause", env={"TURNING_FLEET_PATIENCE": "10"})
    doomed.process.kill()
    fleet.worker("b")
    assert fleet.user.turning("wait", "--json", expect=3, cause="paused").json["reason"] == "paused"
    assert len(fleet.events("attempt_started")) == 1


def test_with_every_worker_dead_a_clone_steers_and_finishes_the_run_itself(fleet):
    fleet.set_patience(2)
    fleet.user.agent(
        "slow", 'once first && echo yes > "$NOTES/begun" && hang; echo fixed > app.txt'
    )
    worker = fleet.worker("a")
    fleet.start("slow")
    fleet.await_note("begun")
    worker.process.kill()
    other = fleet.clone()
    assert "does not answer" in other.turning("say", "Anyone?").err
    other.turning("pause")
    other.turning("resume", "--trust")
    assert fleet.user.status()["status"] == "completed"
    assert fleet.on_remote.bodies() == ["Anyone?"]
    fleet.assert_sound()
