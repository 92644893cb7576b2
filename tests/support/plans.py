"""Plans whose tasks spell out, as `DO{script}`, what their one agent is to do."""

import json

# `MEND{...}` is for work that fails after a merge, and `RESOLVE{...}` for a conflict.
_DOER = """
prompt=$(cat); word=DO
await() { n=0; until "$@" || [ $n -gt 3000 ]; do sleep 0.02; n=$((n+1)); done; }
landed() { git cat-file -e "tasks/plan:$1" 2> /dev/null; }
case "$prompt" in
  *"Resolve this conflict"*) word=RESOLVE ;;
  *"checks now fail"*) word=MEND ;;
esac
[ -w "$NOTES" ] && echo "$TURNING_RUN $word" >> "$NOTES/calls"
eval "$(printf '%s\\n' "$prompt" | sed -n "s/.*$word{\\(.*\\)}.*/\\1/p" | tail -n 1)"
echo "Do the work of $TURNING_RUN"
"""
FRONT = '---\nteam: t("GOAL", doer)\ncheck: test ! -e bad\n{}---\n'


def write_plan(project, tasks, front=""):
    project.settings["agents"]["doer"] = {"command": ["sh", "-c", _DOER], "resumes": False}
    project.configure()
    project.write({"plan.md": FRONT.format(front) + tasks})


def work(project, *flags, expect=0):
    """The tasks of `turning tasks plan.md --json`, by name."""
    cause = '"tasks"' if expect else None
    done = project.turning("tasks", "plan.md", "--json", *flags, expect=expect, cause=cause)
    return {task["name"]: task for task in json.loads(done.out)["tasks"]}


def statuses(tasks):
    return {name: task["status"] for name, task in tasks.items()}


def calls(project):
    """The agent's, sorted, since this was last asked."""
    path = project.notes / "calls"
    made = path.read_text().splitlines() if path.exists() else []
    path.unlink(missing_ok=True)
    return sorted(made)


def files(project, branch="tasks/plan"):
    return project.git("ls-tree", "--name-only", branch).split()
