"""One attempt: greet the agent, open its session, send the prompt."""

import asyncio
import json
import logging
from typing import cast

import acp
from acp import schema
from acp.client import ClientSideConnection
from pydantic import ValidationError

from turning_git.agents.acp.listener import Listener
from turning_git.agents.acp.spending import spending
from turning_git.agents.acp.wire import Wire
from turning_git.agents.diagnosis import diagnose
from turning_git.agents.protocol import Reply, Request
from turning_git.agents.replies import show
from turning_git.record.agents import Failure, Usage

_VERSION = 1
_STATUS_OF_CODE = {-32000: 401}  # ACP's "authentication required"

# The SDK logs a traceback for each message that it cannot read. The attempt's log has them all.
logging.getLogger("acp").addHandler(logging.NullHandler())


class _Failed(Exception):
    def __init__(self, failure: Failure) -> None:
        self.failure = failure


def converse(request: Request) -> Reply:
    return asyncio.run(_converse(request))


async def _converse(request: Request) -> Reply:
    listener, wire = Listener(request), await Wire.open(request)
    name, answer, failure = "", None, None
    try:
        # We offer no files and no terminal, which is all that the SDK's Client has besides.
        async with ClientSideConnection(cast(acp.Client, listener), wire) as agent:
            hello = await agent.initialize(protocol_version=_VERSION)
            name = hello.agent_info.name if hello.agent_info else ""
            listener.session = await _open_session(agent, hello, wire, request)
            prompt = schema.TextContentBlock(type="text", text=request.prompt)
            answer = await agent.prompt(session_id=listener.session, prompt=[prompt])
            show(request, listener.text)
            failure = _cut_short(answer, listener)
    except _Failed as failed:
        failure = failed.failure
    except acp.RequestError as error:
        failure = _diagnosed(error, request)
    except ValidationError as error:
        failure = Failure("crash", f"the agent's answer does not follow the protocol: {error}")
    except ConnectionError:
        pass  # how the process ended tells why
    finally:
        log, ending = await wire.stop_agent()
    if not (answer or failure):
        failure = _died(ending, request)
    meter = request.meter if request.session else Usage()
    usage, meter = spending(name, answer, listener.total_cost, meter)
    return Reply(listener.text, listener.session, usage, meter, log, failure)


async def _open_session(
    agent: ClientSideConnection, hello: schema.InitializeResponse, wire: Wire, request: Request
) -> str:
    cwd = str(request.worktree)
    if hello.protocol_version != _VERSION:
        detail = f"the agent speaks version {hello.protocol_version} of ACP, not {_VERSION}"
        raise _Failed(Failure("crash", detail))
    if request.session is None:
        return (await agent.new_session(cwd=cwd)).session_id
    offers = hello.agent_capabilities or schema.AgentCapabilities()
    try:
        # Loading replays the whole history, which the record already has.
        if offers.session_capabilities and offers.session_capabilities.resume is not None:
            await agent.resume_session(cwd=cwd, session_id=request.session, mcp_servers=[])
        elif offers.load_session:
            await agent.load_session(cwd=cwd, session_id=request.session)
            # The replay should end before that answer, but some agents go on with it afterwards.
            await wire.skip_replay()
        else:
            raise _Failed(Failure("session_lost", "this agent cannot load a session"))
    except acp.RequestError as error:
        if _diagnosed(error, request).kind != "crash":
            raise
        detail = f"the agent could not load the session: {error}"
        raise _Failed(Failure("session_lost", detail)) from None
    return request.session


def _cut_short(answer: schema.PromptResponse, listener: Listener) -> Failure | None:
    if listener.refused and not listener.text.strip():
        return Failure("crash", f"the agent gave up when it was refused: {listener.refused}")
    if answer.stop_reason == "end_turn":
        return None
    return Failure("crash", f"the agent stopped before the end of its turn: {answer.stop_reason}")


def _diagnosed(error: acp.RequestError, request: Request) -> Failure:
    message = f"{error} {json.dumps(error.data, ensure_ascii=False)}" if error.data else str(error)
    # Gemini passes on the provider's HTTP status as the code.
    status = error.code if error.code in range(400, 600) else _STATUS_OF_CODE.get(error.code)
    return diagnose(message, status, resuming=request.session is not None)


def _died(ending: Failure | None, request: Request) -> Failure:
    if ending is None:
        return Failure("crash", f"{request.agent.command[0]} stopped before the end of its turn")
    if ending.kind == "timeout":
        return ending
    return diagnose(ending.detail, resuming=request.session is not None)
