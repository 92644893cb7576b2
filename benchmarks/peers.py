"""What turning is measured against. Each trial gets an empty folder and returns its figures."""

import os
from time import perf_counter
from typing import Annotated, TypedDict

from repo import Repo, allocated_mb
from workload import MEMBERS, message

INSTANT_AGENT = "echo edit >> src/0/0/0.py; echo Done"


def langgraph_delta(home, steps):
    """SQLite in WAL mode, synced at each step, storing only each step's new message."""
    for name in [name for name in os.environ if name.startswith(("LANGSMITH", "LANGCHAIN"))]:
        del os.environ[name]  # these would turn tracing on
    from langgraph.channels.delta import DeltaChannel
    from langgraph.checkpoint.sqlite import SqliteSaver
    from langgraph.graph import END, StateGraph

    channel = DeltaChannel(lambda log, writes: sum(writes, log), snapshot_frequency=steps + 1)

    class Conversation(TypedDict):
        log: Annotated[list[str], channel]

    def speak(state):
        return {"log": [message(len(state["log"]))]}

    def next_speaker(state):
        return MEMBERS[len(state["log"]) % len(MEMBERS)] if len(state["log"]) < steps else END

    graph = StateGraph(Conversation)
    for member in MEMBERS:
        graph.add_node(member, speak).add_conditional_edges(member, next_speaker)
    graph.set_entry_point(MEMBERS[0])
    config = {"configurable": {"thread_id": "r"}, "recursion_limit": steps + 1}
    with SqliteSaver.from_conn_string(str(home / "db")) as saver:
        saver.setup()
        app = graph.compile(checkpointer=saver)
        began = perf_counter()
        app.invoke({"log": []}, config, durability="sync")
        seconds = perf_counter() - began
        assert app.get_state(config).values["log"] == [message(n) for n in range(steps)]
    return {"ms": seconds * 1000 / steps, "mb": allocated_mb(home)}


def append_and_sync(home, steps):
    """The least that anything durable can cost on this disk."""
    with (home / "log").open("ab", buffering=0) as file:
        began = perf_counter()
        for step in range(steps):
            file.write(message(step).encode())
            os.fsync(file)
    return {"ms": (perf_counter() - began) * 1000 / steps}


def shell_loop(home, files, turns):
    repo = Repo(home, files=files)
    repo.run("git", "config", "core.fsync", "all")
    repo.run("sh", "-c", "sleep 1; git status; sync")  # git distrusts files as new as its index
    turn = f"sh -c '{INSTANT_AGENT}' && git add -A && git commit -qm Turn || exit 1"
    cost = repo.run("sh", "-c", f"for _ in $(seq {turns}); do {turn}; done")
    return {"ms": cost.seconds * 1000 / turns}
