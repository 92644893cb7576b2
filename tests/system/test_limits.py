"""Past a limit there is a refusal, and it does not take memory to reach it."""

import shlex

import pytest

CAP = "ulimit -v 1500000; export MALLOC_ARENA_MAX=1;"  # KiB


def capped(project, command):
    done = project.sh(f"{CAP} {command}")
    assert "Traceback" not in done.err, done.err
    return done


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("yes | turning plan -", "larger than 1 MiB"),
        ("turning plan @/dev/zero", "larger than 1 MiB"),
        ("turning plan solo --goal @/dev/zero", "larger than 1 MiB"),
        ("turning plan " + shlex.quote('t("x", ' + "t(" * 64 + "a" + ")" * 65), "64 deep"),
        ("turning plan " + shlex.quote('t("x"' + ",a" * 10_001 + ")"), "10,000 agents"),
        (
            """turning start 't("x", 99999999999999999999, t(99999999999, idle))'""",
            "limit is 1,000",
        ),
        (
            "ln -s /dev/zero gate.md; turning start solo --goal x --agent idle --gate gate.md",
            "1 MiB",
        ),
        ("""turning start 't("x", idle)'; turning say x --attach /dev/zero""", "50 MiB"),
        ("""turning start 't("x", idle)'; yes | head -c 300000 | turning say -""", "256 KiB"),
    ],
    ids=lambda value: value[:30],
)
def test_what_the_user_gives(project, command, cause):
    done = capped(project, command)
    assert (done.code, cause in done.err) == (2, True), done.err


def test_what_an_agent_gives(project):
    bomb = "a: &a [x, x]\\n" + "".join(f"k{n}: &k{n} [*a, *a, *a]\\n" for n in range(30))
    project.agent(
        "greedy",
        f"""
        mkdir "$TURNING_OUTBOX/artifacts"
        truncate -s 8G huge.bin "$TURNING_OUTBOX/huge.md" "$TURNING_OUTBOX/artifacts/huge.bin"
        printf '{bomb}' | drop bomb.yaml
        send a.md Look 'artifacts: huge.bin'
        yes | head -c 2000000000
    """,
    )
    project.start("greedy, fixer")
    done = capped(project, "turning resume")
    assert (done.code, "huge.bin: larger than 50 MiB" in done.out) == (3, True), done.text
    reasons = " ".join(event["reason"] for event in project.events("message_rejected"))
    assert [reasons.count(cause) for cause in ("256 KiB", "50 MiB", "aliases")] == [1, 2, 1]
    assert len(project.events("attempt_recorded")[0]["result"]) <= 1 << 20
