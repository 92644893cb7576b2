import json
from urllib.request import ProxyHandler, build_opener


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
