"""The pages of a server with --control. Anybody may get them: they hold no secret."""

from turning_git.web.pages import assemble, run_page

_REQUESTS = "control/requests.js"


def entrance_page() -> str:
    return assemble("control/entrance", "Control", [_REQUESTS], served=True)


def controlled_run_page() -> str:
    scripts = [_REQUESTS, *(f"control/{name}.js" for name in ("wording", "actions", "queue"))]
    return run_page(scripts=scripts, styles=["control/actions.css", "control/queue.css"])
