"""Each folder of examples/, copied into a new repository and run as its README says."""

import csv
import json
import shutil
import sys

from tests.support.programs import ROOT, MockModel


def copy(project, example):
    droppings = shutil.ignore_patterns("__pycache__", ".mypy_cache")
    shutil.copytree(ROOT / "examples" / example, project.path, dirs_exist_ok=True, ignore=droppings)
    project.git("init", "-q")
    project.git("add", ".")
    project.git("commit", "-qm", "Start")


def column(path, name):
    with path.open(encoding="utf-8", newline="") as file:
        return {row["id"]: row[name] for row in csv.DictReader(file)}


def verdicts(project, run):
    return [
        (event["item"] or event["turn"], event["verdict"], event["root_cause"])
        for event in project.events("attempt_recorded", run)
    ]


def test_emails_are_checked_for_format_and_source_and_free_mail_goes_to_review(blank):
    copy(blank, "emails")
    documents = column(blank.path / "documents.csv", "text")
    wanted = column(blank.path / "wanted.csv", "email")
    free_mail = [id_ for id_, email in wanted.items() if ".example." not in email.lower()]
    assert (len(documents), len(free_mail)) == (54, 9)

    def answer(email):
        return [{"text": json.dumps({"email": email})}]

    script = {
        'actual="the library"': answer("desk@library.example.org"),
        'actual="desk@library.example.org"': answer(wanted["doc-01"]),
        **{documents[id_]: answer(email) for id_, email in wanted.items() if id_ != "doc-01"},
    }
    with MockModel(script) as model:
        config = blank.path / ".turning/config.yaml"
        config.write_text(config.read_text().replace("http://127.0.0.1:8080", model.url))
        blank.turning("scan", "emails.md")
        blank.turning(
            "submit", stdin='{"email": "the library"}', expect=1, cause="root cause = format"
        )
        blank.turning("loop", expect=3, cause="needs review")

    judged = verdicts(blank, "emails")
    assert judged[:3] == [
        ("doc-01", "FAIL", "format"),
        ("doc-01", "FAIL", "in-source"),
        ("doc-01", "PASS", None),
    ]
    assert [id_ for id_, verdict, _ in judged if verdict == "REVIEW"] == free_mail
    score = blank.sh([sys.executable, "score.py"], stdin=blank.turning("export").out)
    assert score.text.splitlines() == [
        "PASS on try 1: 44, with the wanted address: 44",
        "PASS on try 3: 1, with the wanted address: 1",
        "REVIEW on try 1: 9, with the wanted address: 9",
    ]


def test_type_errors_are_fixed_one_file_at_a_time_and_cannot_be_ignored(blank):
    copy(blank, "type-errors")
    assert "errors in 3 files" in blank.sh("mypy --strict shop").out
    blank.turning("scan", "types.md", "--agent", "scripted")
    blank.turning("loop")

    assert verdicts(blank, "types") == [
        ("shop/prices.py", "PASS", None),
        ("shop/receipts.py", "PASS", None),
        ("shop/stock.py", "FAIL", "no-silencing"),
        ("shop/stock.py", "PASS", None),
    ]
    facts = blank.events("attempt_recorded", "types")[2]["facts"]
    assert [(fact["rule"], fact["where"]) for fact in facts] == [
        ("no-silencing", "shop/stock.py:2")
    ]
    blank.turning("land")
    assert blank.sh("mypy --strict shop").out.startswith("Success")
    assert "type: ignore" not in (blank.path / "shop/stock.py").read_text()


def test_a_turn_that_regresses_fails_and_is_set_aside(blank):
    copy(blank, "no-regress")
    team = 't("Drop punctuation from slugs", hasty, careful)'
    blank.turning("run", team, "--name", "slugs", expect=3, cause="ran out of tries")

    assert verdicts(blank, "slugs") == [*[(1, "FAIL", "words")] * 3, (2, "PASS", None)]
    last_try = blank.events("attempt_recorded", "slugs")[2]
    assert (last_try["state"], last_try["set_aside"]) == ("DONE", ["slug.py"])
    assert last_try["change"]["tree"] == blank.git("rev-parse", "HEAD^{tree}")
    assert blank.status()["status"] == "needs_review"
    blank.turning("land")
    assert blank.sh([sys.executable, "-m", "unittest", "checks"]).code == 0


def test_the_backlog_lands_a_commit_for_each_task(blank):
    copy(blank, "backlog")
    blank.turning("tasks", "tonight.md", "--jobs", "2")
    assert blank.git("rev-list", "--count", "main..tasks/tonight") == "3"
