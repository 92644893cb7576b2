"""A shared page names no folder of the machine, however a path is written or cut."""

import json
import re
from urllib.parse import quote

import pytest

from tests.support.project import Project
from turning_git.web.sharing.path_hider import PathHider

REPOSITORY = "/srv/Zoë Name/client work"
FOLDERS = {
    REPOSITORY: "<repository>",
    "/data/trees/client work-1a2b/r": "<worktree>",
    "/home/me": "~",
    "/home/me/Other Client/app": "<repository>",
    "/opt/Big Firm/py": "<python>",
}
HIDER = PathHider(FOLDERS)
SPELLINGS = {
    "plain": str,
    "URL": quote,
    "query": lambda path: quote(path, safe=""),
    "shell": lambda path: path.replace(" ", "\\ "),
    "JSON": lambda path: json.dumps(path)[1:-1].replace("/", "\\/"),
    "wrapped at a space": lambda path: path.replace(" ", "\n  > "),
    "wrapped anywhere": lambda path: f"{path[:3]}\n{path[3:17]}\n{path[17:]}",
}


@pytest.mark.parametrize("spell", SPELLINGS.values(), ids=SPELLINGS)
def test_a_folder_is_hidden_in_every_spelling(spell):
    for is_code in (False, True):
        hidden = HIDER.in_text(f"in {spell(REPOSITORY)}/a.py now", is_code=is_code)
        assert hidden == "in <repository>/a.py now"


@pytest.mark.parametrize("spell", SPELLINGS.values(), ids=SPELLINGS)
@pytest.mark.parametrize("mark", ["…", "...", "\n[... 12 characters cut ...]\n"])
def test_neither_side_of_a_cut_names_a_folder(spell, mark):
    path = spell(REPOSITORY)
    for at in range(1, len(path)):
        for text in (f"see {path[:at]}{mark} more", f"see {mark}{path[at:]}/a.py"):
            hidden = HIDER.in_text(text)
            assert not re.search("Zo|Nam|ame|cli|ent|wor|ork", hidden), text
            assert hidden.startswith("see ") and hidden.endswith((" more", "/a.py"))


@pytest.mark.parametrize(
    ("text", "hidden"),
    [
        ("/srv/Zoë Name/other/a.py", "…/a.py"),
        ("/srv/Zoë Name is mine", "… is mine"),
        ("/data/trees/client work-1a2b-judge/r/a.py", "…/a.py"),
        ("file:///srv/Some%20One/a.py", "file://…/a.py"),
        ("~/Other Client/app/a.py", "<repository>/a.py"),
        ("/home/me/.agent/-srv-Zo--Name-client-work/1", "~/.agent/<repository>/1"),
        ("/opt/Big Firm/py/include/a.h", "<python>/include/a.h"),
        ("/nix/firm/env/bin/python3 -V", "<python>/bin/python3 -V"),
        ('File "/mnt/A Firm/lib/python3.12/os.py"', 'File "<python>/lib/python3.12/os.py"'),
        ("/usr/bin/python3, /usr/local/lib/python3.12/os.py, /api/users, wait... work", None),
    ],
)
def test_other_paths(text, hidden):
    assert HIDER.in_text(text) == (hidden or text)


def test_a_whole_page_names_no_folder_or_warns(tmp_path):
    project = Project(tmp_path, "My Name/client work").init()
    path = project.path
    lines = [f"{'x' * pad} {path}/a.py" for pad in range(40)]
    long = "\n".join([f"{path} {path} {path}", quote(str(path)), *lines * 100])
    project.write({"long": long}, under=project.notes)
    project.agent("talker", 'cat "$NOTES/long" | tee long.txt; pwd > here.txt')
    project.run("talker", "--check", 'pwd; cat "$NOTES/long"; false', expect=1, cause="fail")
    project.turning("remove", "r", "--force")

    def shared():
        said = project.turning("web", "r", "--out", tmp_path / "r.html").err
        return re.search(r"const SAVED = (.*);", (tmp_path / "r.html").read_text())[1], said

    page, said = shared()
    assert re.findall(r".{0,30}(?:My\b|Name|client|ent work|%20).{0,30}", page) == []
    assert "\\u003crepository>/a.py" in page and "warning" not in said

    project.turning("remove", "r", "--force", "--purge")
    project.agent("talker", "echo 'It is in ../My%20Name/client%20work.'")
    project.start("talker")
    project.turning("resume", expect=1, cause="fail")
    assert "the page still says My Name/client work" in shared()[1]
    project.close()
