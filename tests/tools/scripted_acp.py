"""An ACP agent that does what real ones will not do on demand. Its argument is a JSON object.

loads    whether it offers session/load (default: yes)
resumes  the "result" or "error" of session/resume, which it then offers
name     what it calls itself
version  the version of the protocol that it claims
stays    whether it outlives the end of its input
ask      tool calls to ask permission for; its reply lists the options that were chosen
says     another reply, or a list of its pieces
cost     the session's cost so far
shell    a command to run during its turn
answer   the "result" or "error" that ends its turn
"""

import json
import subprocess
import sys
import time

SCRIPT = json.loads(sys.argv[1])
OPTIONS = ("allow_always", "allow_once", "reject_always", "reject_once")


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def update(kind, /, **fields):
    send(
        method="session/update",
        params={"sessionId": "s", "update": {"sessionUpdate": kind, **fields}},
    )


def say(text):
    update("agent_message_chunk", content={"type": "text", "text": text})


def ask(number, call):
    named = {"toolCallId": str(number)}
    update("tool_call", **named, title=f"tool {number}", **call)
    options = [{"optionId": kind, "name": kind, "kind": kind} for kind in OPTIONS]
    params = {"sessionId": "s", "toolCall": named, "options": options}
    send(id=number, method="session/request_permission", params=params)
    return json.loads(input())["result"]["outcome"]["optionId"]


def take_turn():
    chosen = [ask(number, call) for number, call in enumerate(SCRIPT.get("ask", []))]
    if code := subprocess.call(SCRIPT.get("shell", "true"), shell=True):
        sys.exit(code)
    reply = SCRIPT.get("says", " ".join(chosen) or "done")
    for piece in [reply] if isinstance(reply, str) else reply:
        say(piece)
    if "cost" in SCRIPT:
        update("usage_update", used=1, size=2, cost={"amount": SCRIPT["cost"], "currency": "USD"})
    return SCRIPT.get("answer", {"result": {"stopReason": "end_turn"}})


print("A banner, which is not JSON", flush=True)
for line in sys.stdin:
    request = json.loads(line)
    match request["method"]:
        case "initialize":
            offers = {"loadSession": SCRIPT.get("loads", True)}
            hello = {"protocolVersion": SCRIPT.get("version", 1), "agentCapabilities": offers}
            if "resumes" in SCRIPT:
                offers["sessionCapabilities"] = {"resume": {}}
            if "name" in SCRIPT:
                hello["agentInfo"] = {"name": SCRIPT["name"], "version": "1"}
            send(id=request["id"], result=hello)
        case "session/new":
            send(id=request["id"], result={"sessionId": "s"})
        case "session/resume":
            print("resumed", file=sys.stderr)
            send(id=request["id"], **SCRIPT["resumes"])
        case "session/load":
            say("replayed")
            send(id=request["id"], result={})
        case "session/prompt":
            send(id=request["id"], **take_turn())
time.sleep(600 * SCRIPT.get("stays", False))
