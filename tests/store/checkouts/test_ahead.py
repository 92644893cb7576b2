"""A checkout that was made ahead is what a new one would be, or else it is not used."""

from contextlib import closing

from turning_git.coordinator.runs import find_run
from turning_git.store.checkouts.ahead import CheckoutAhead
from turning_git.store.checkouts.checkout import Checkout
from turning_git.store.checkouts.info import AHEAD


def test_it_holds_the_commit_and_nothing_else(project, tmp_path):
    def commit(files):
        project.commit(files)
        return project.git("rev-parse", "HEAD")

    project.agent("a")
    project.start("a")
    first = commit({".gitignore": "ignored\n", "old/gone": "", "same": "same\n"})
    project.git("rm", "-q", "old/gone")
    second, third = commit({"app.txt": "new\n"}), commit({".gitattributes": "* eol=crlf\n"})
    path = tmp_path / "ahead" / "repo"
    with closing(CheckoutAhead(Checkout(find_run("r", project.path), path, AHEAD))) as ahead:
        ahead.begin(first)
        ahead.wait()
        project.write({"ignored": "", "stray": "", "same": "edited\n"}, path)
        assert ahead.take(second) == path
        found = {file.name: file.read_text() for file in path.iterdir() if file.name[0] != "."}
        assert found == {"app.txt": "new\n", "same": "same\n"}
        assert project.git("rev-parse", "HEAD", cwd=path) == second
        assert ahead.take(second) is None
        ahead.begin(second)
        assert ahead.take(third) is None
    assert not path.exists()
