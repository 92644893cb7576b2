"""A trial of `turning tasks`. It gets an empty folder and returns its figures."""

import os

from repo import TURNING, Repo

_FRONT_MATTER = '---\nteam: t("GOAL", a)\ncheck: test -d src\n---\n'


def independent_tasks(home, tasks, jobs):
    """The whole command, in 5,000 files. Each task is one turn of two seconds, and a new file."""
    agent = 'sleep 2; touch "$TURNING_RUN"; echo Done'
    repo = Repo(home, {"agents": {"a": {"command": ["sh", "-c", agent]}}}, 5000)
    plan = home / "plan.md"
    plan.write_text(_FRONT_MATTER + "".join(f"## t{n}\nAdd a file.\n" for n in range(tasks)))
    os.sync()
    return {"seconds": repo.run(TURNING, "tasks", plan, "--jobs", str(jobs)).seconds}
