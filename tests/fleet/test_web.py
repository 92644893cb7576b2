import json
from urllib.request import ProxyHandler, build_opener

from tests.support.control import ControlServer


def test_the_page_of_a_fresh_clone_follows_a_fleets_run_through_an_outage(fleet):
    fleet.start("fixer")
    user, away = fleet.user, fleet.remote.with_name("away")
    url = fleet.clone().serve()

    def status():
        with build_opener(ProxyHandler({})).open(f"{url}api/runs/r") as reply:
            return json.load(reply)["status"]

    fleet.remote.rename(away)
    user.wait_for(lambda: status() and "showing what was last fetched" in fleet.output())
    away.rename(fleet.remote)
    fleet.worker("a")
    user.wait_for(lambda: status() == "completed")
    fleet.assert_sound()


def test_a_fleets_run_is_approved_from_the_page_and_handed_back(fleet):
    fleet.start("human, fixer")
    fleet.worker("a")
    user, server = fleet.user, ControlServer(fleet.user).enter()
    user.wait_for(lambda: server.tree() and "approve" in server.offers())
    server.act("steer", text="Use tabs")
    server.act("approve", tree=server.tree())
    assert "handed to the fleet" in server.act("resume")["text"]
    user.wait_for(lambda: user.status()["status"] == "completed")
    assert "Use tabs" in user.prompt(2)
    fleet.assert_sound()
