"""`best(...)`: the gate ranks the candidates, and one member's work is kept."""

CHECK = ("--check", "python -m unittest -q")
FILES = {
    ".gitignore": "__pycache__\n",
    "half.py": "def half(n):\n    return n\n",
    "test_half.py": (
        "import unittest\nfrom half import half\n\n\nclass Old(unittest.TestCase):\n"
        "    def test_even(self):\n        self.assertEqual(half(4), 2)\n"
    ),
}
ODD_TEST = "sed 's/Old/New/; s/even/odd/; s/(4), 2/(3), 1.5/' test_half.py > test_odd.py"


def candidate(project, name, script):
    project.agent(name, f"{script}\nprintf 'Did it\\nCommit message:\\nWork of {name}\\n'; exit")


def ranking(project):
    return [
        (row["address"][-2:], row["verdict"]) for row in project.events("joined")[-1]["ranking"]
    ]


def test_the_gate_ranks_by_verdict_then_others_tests_then_size(project):
    project.commit(FILES)
    candidate(project, "cheat", "sed -i 's/(4), 2/(4), 4/' test_half.py")
    candidate(project, "narrow", "sed -i 's|return n|return n // 2|' half.py")
    candidate(project, "tested", f"sed -i 's|return n|return n / 2|' half.py; {ODD_TEST}")
    candidate(
        project, "wordy", "sed -i 's|return n|return n * 0.5|' half.py; echo '# half' >> half.py"
    )
    candidate(
        project, "wrong", "echo '# hm' >> half.py; send b.md Stuck 'kind: blocker' 'to: critic'"
    )
    project.agent("critic", access="read")
    project.run("best(cheat, narrow, tested, wordy, wrong), critic", *CHECK)
    assert ranking(project) == [
        ("04", "PASS"),
        ("03", "PASS"),
        ("02", "PASS"),
        ("01", "REVIEW"),
        ("05", "FAIL"),
    ]
    [joined] = project.events("joined")
    assert joined["chosen"] == "root/01/04"
    assert [row["others_tests"] for row in joined["ranking"]] == [
        [1, 1],
        [0, 0],
        [0, 1],
        None,
        None,
    ]
    assert project.recorded("half.py") == "def half(n):\n    return n * 0.5\n# half\n"
    assert "test_odd.py" not in project.code()
    assert "The checks chose the work of root/01/04 wordy" in project.prompt(6)
    final = project.recorded(".turning/run/final.md")
    assert "| 1 | `root/01/04 wordy` | passed | 0 | 1 of 1 | 3 | 4 |" in final
    assert "the checks were touched" in final

    clone = project.at(project.root / "clone")
    project.git("init", "-q", clone.path)
    clone.git("fetch", "-q", f"file://{project.path}", "turning/r/log:turning/r/log")
    assert "+    return n // 2" in clone.turning("show", "2").out
    clone.turning("verify", "r")
    project.turning("land")
    message = project.git("log", "-1", "--format=%B")
    assert message.startswith("Work of wordy\n\nMade by turning")


def test_with_no_passing_candidate_the_best_is_kept_and_the_run_goes_on(project):
    second_round = "[ $TURNING_TURN -gt 2 ] && echo fixed > app.txt"
    project.agent("a", f"echo a >> a.txt; echo a >> a.txt; {second_round}", resumes=True)
    project.agent("b", "echo b >> b.txt", resumes=True)
    project.run("2, best(a, b)")
    assert [e["chosen"] for e in project.events("joined")] == ["root/01/02", "root/01/01"]
    assert "> -a\n" in project.prompt(3)
    assert "> +b\n" in project.prompt(3)
    assert "What others have changed" not in project.prompt(4)
    assert [project.recorded(name) for name in ("a.txt", "b.txt")] == ["a\na\n", "b\n"]


def test_a_losers_faults_do_not_count_against_the_run_and_position_breaks_a_tie(project):
    project.commit(
        {
            "gate.md": "## fixed\n- run: grep -q fixed app.txt\n- when: turn\n\n## done\n- run: grep -q fixed app.txt\n"
        }
    )
    project.agent("idle")
    project.agent("fixer", "echo fixed > app.txt")
    project.run("best(idle, fixer, fixer)", "--gate", "gate.md")
    assert (1, "FAIL", "DONE") in project.verdicts()
    assert ranking(project) == [("02", "PASS"), ("03", "PASS"), ("01", "FAIL")]


def test_best_of_takes_the_builders_place_and_needs_a_rule(project):
    project.agent("a")
    project.agent("b", "echo fixed > app.txt")
    flags = ("solo", "--goal", "Fix it", "--best-of", "a,b", "--name", "r")
    project.turning("run", *flags, expect=2, cause="best(...) has no rule by which to choose")
    done = project.turning("run", *flags, "--check", "grep -q fixed app.txt")
    assert 't("Fix it", 3, best(a:builder, b:builder))' in done.err
    assert project.status()["turns_done"] == 2
    project.turning("plan", 't("x", a)', "--best-of", "a,b", expect=2, cause="is for a preset")


def test_a_candidate_that_does_nothing_does_not_win_by_its_size(project):
    project.agent("adder", "echo new > new.txt")
    project.run("fixer, best(idle, adder)")
    assert project.events("joined")[0]["chosen"] == "root/02/02"


def test_a_later_conflict_goes_to_the_winner(project):
    project.run("best(idle, fixer)")
    project.commit({"app.txt": "theirs\n"})
    project.turning("sync")
    assert project.events("branch_merged")[0]["resolver"] == "root/01/02"
