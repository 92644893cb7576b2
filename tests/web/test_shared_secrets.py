"""What the record keeps out of messages stays out of the page for sharing."""

import json
import re

import pytest

TOKEN = "Xq7-an-ordinary-looking-value-Zr9"
PASSWORD = 'Jv4"with\\a-quote-Kw2'
SHAPED = "ghp_" + "Ab1" * 12
PEM_LINES = [f"Pem{number}" + "Qw3rty" * 10 for number in range(9)]
PEM = "\n".join(["-----BEGIN " + "PRIVATE KEY-----", *PEM_LINES, "-----END " + "PRIVATE KEY-----"])


def share(project, **options):
    done = project.turning("web", "r", "--out", project.root / "r.html", **options)
    page = (project.root / "r.html").read_text()
    saved = json.loads(re.search(r"const SAVED = (.*);", page)[1])
    sections = [section for row in saved["details"].values() for section in row]
    return page, {section["title"]: section["text"] for section in sections}, done.err


def leaks(page, *secrets):
    """Either end is enough, since a secret may have been cut or escaped."""
    return [end for secret in secrets for end in (secret[:8], secret[-8:]) if end in page]


def test_no_secret_reaches_the_page_by_code_patch_or_goal(project):
    project.env["MY_TOKEN"] = TOKEN
    project.write({".env": f"DB_PASSWORD='{PASSWORD}'\n"})
    heading = f"{'setting' * 9} = {TOKEN}\n" + " line\n" * 5
    project.commit(
        {
            ".gitignore": ".env\n",
            ".worktreeinclude": ".env\n",
            "gone.pem": f"{PEM}\n",
            "beside.txt": f"before\n{PEM}\nafter\n",
            "heading.txt": heading,
        }
    )
    leak = f'cat .env; echo "$MY_TOKEN" {SHAPED}'
    project.agent(
        "writer",
        f"""({leak}) > keys.txt; touch "$MY_TOKEN"; rm gone.pem; echo fixed > app.txt
        sed -i 's/before/first/; s/after/last/' beside.txt; echo more >> heading.txt
        send m.md "$MY_TOKEN" 'artifacts: keys.txt'""",
    )
    binary = "printf '\\0%s' \"$MY_TOKEN\" > keys.bin"
    project.agent("reader", f"({leak}) > read.txt; {binary}", access="read")
    goal = f"{'word ' * 37}{SHAPED}"  # where the title is cut
    project.run("writer, reader", "--goal", goal, "--check", f"test -n {TOKEN}")
    project.turning("remove", "--force")

    page, shown, warned = share(project)
    assert leaks(page, TOKEN, PASSWORD, SHAPED, *PEM_LINES) == []
    for title in ("Diff", "Set aside"):
        assert "+[redacted MY_TOKEN] [redacted]" in shown[title]
        assert "+DB_PASSWORD='[redacted DB_PASSWORD]'" in shown[title]
    assert "keys.bin" in shown["Set aside"] and "literal" not in shown["Set aside"]
    assert "warning" not in warned


def test_a_secret_in_an_item_is_found_although_json_escapes_it(project):
    project.env["DB_PASSWORD"] = PASSWORD
    quest = "---\nitems: items.jsonl\nagent: idle\n---\n# Task\nSay {{ item.text }}\n"
    quest += "# Gate\n## one\n- run: `true`\n"
    text = f"{PASSWORD}\n{'word ' * 52}{SHAPED}"  # where the list of items cuts it
    project.write({"r.md": quest, "items.jsonl": json.dumps({"text": text})})
    project.turning("scan", "r.md")
    project.turning("resume", "r", expect=None)
    page, shown, _ = share(project)
    assert leaks(page, PASSWORD, SHAPED) == [] and "[redacted DB_PASSWORD]" in shown["Item"]


@pytest.mark.parametrize("told", ['send m.md "$MY_TOKEN"', 'echo "$MY_TOKEN" >&2'])
def test_code_is_left_out_when_a_secret_of_the_run_is_not_known_here(project, told):
    project.agent("writer", f'echo "fixed $MY_TOKEN" > app.txt; {told}')
    project.run("writer", env={"MY_TOKEN": TOKEN})
    page, shown, warned = share(project)
    assert leaks(page, TOKEN) == [] and "MY_TOKEN" in shown["Diff"]
    assert "warning: the page has no diffs" in warned and "MY_TOKEN" in warned
    assert "+fixed [redacted MY_TOKEN]" in share(project, env={"MY_TOKEN": TOKEN})[1]["Diff"]
