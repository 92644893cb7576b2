"""The commands of docs/fleet.md, run as they are printed but for the server's address."""

from tests.support.manual import a_quest, a_readers_project, blocks


def test_the_commands_of_the_page(fleet):
    user = fleet.user
    a_readers_project(user)
    a_quest(user, tickets=4)
    user.git("remote", "add", "origin", fleet.remote)
    server, worker, team, quest = (
        block.replace("localhost:7233", fleet.server.address) for block in blocks("docs/fleet.md")
    )
    assert server.startswith("temporal server start-dev")  # as the fixture has done
    fleet.clone().spawn(*worker.split()[1:])
    for block in (team, quest):
        done = user.sh(f"set -e\n{block}")
        assert done.code == 0, f"{block}\n{done.text}"
    assert (user.path / "app.txt").read_text() == "fixed\n"
    assert done.out.count('"order": "A-1"') == 4
