"""A supervised child's stdin and stdout, as a transport for the SDK.

The SDK can spawn an agent itself, but nothing would stop that one if we were killed.
"""

import asyncio
import json
import os
from typing import IO

from turning_git.agents.acp.speech import Speech
from turning_git.agents.launch import launch
from turning_git.agents.protocol import Request
from turning_git.agents.replies import Document, document
from turning_git.record.agents import Failure
from turning_git.system.processes.clip import Clip
from turning_git.system.processes.supervisor import LiveInput

_SECONDS_TO_LEAVE = 2.0
_QUIET_SECONDS = 0.25


class Wire:
    def __init__(
        self, request: Request, reading: IO[bytes], writer: asyncio.WriteTransport
    ) -> None:
        self._loop = asyncio.get_running_loop()
        self._input = LiveInput(reading)
        self._writer = writer
        self._messages: asyncio.Queue[Document | Speech | None] = asyncio.Queue()
        self._speech: Speech | None = None
        self._heard = 0
        self._log = Clip()
        argv = [*request.agent.command, *request.agent.args]
        self._child = self._loop.run_in_executor(
            None, lambda: launch(request, argv, {}, stdin=self._input, on_stdout=self._hear)
        )
        self._child.add_done_callback(lambda _: self._messages.put_nowait(None))

    @classmethod
    async def open(cls, request: Request) -> "Wire":
        reading, writing = os.pipe()
        writer, _ = await asyncio.get_running_loop().connect_write_pipe(
            asyncio.Protocol, os.fdopen(writing, "wb")
        )
        return cls(request, os.fdopen(reading, "rb"), writer)

    async def send(self, message: Document) -> None:
        if not self._writer.is_closing():
            self._writer.write(json.dumps(message).encode() + b"\n")

    async def receive(self) -> Document | None:
        message = await self._messages.get()
        return message.read() if isinstance(message, Speech) else message

    async def close(self) -> None:
        if not self._writer.is_closing():
            self._writer.abort()

    async def skip_replay(self) -> None:
        """Wait for a pause, and keep what came before it out of the log."""
        heard = None
        while heard != self._heard:
            heard = self._heard
            await asyncio.sleep(_QUIET_SECONDS)
        self._log = Clip()

    async def stop_agent(self) -> tuple[str, Failure | None]:
        """Give the agent a moment to save its session and leave, then stop it. Returns the log."""
        await self.close()
        await asyncio.wait([self._child], timeout=_SECONDS_TO_LEAVE)
        self._input.over.set()
        with self._input.pipe:
            finished, failure = await self._child
        return self._log.text() + finished.stderr, failure

    def _hear(self, line: str) -> None:
        self._log.write(f"{line}\n".encode())
        message = document(line)
        # Agents print banners and logs here too.
        if "jsonrpc" not in message or self._writer.is_closing():
            return
        self._heard += 1
        match message.get("params"):
            case {"update": {"sessionUpdate": "agent_thought_chunk" | "user_message_chunk"}}:
                pass  # of these, which are many, only the log has any use
            case {
                "sessionId": str(session),
                "update": {"sessionUpdate": "agent_message_chunk", "content": {"text": str(text)}},
            }:
                if not (self._speech and self._speech.extend(session, text)):
                    self._speech = Speech(session, text)
                    self._loop.call_soon_threadsafe(self._messages.put_nowait, self._speech)
            case _:
                self._speech = None
                # Waiting for the loop keeps a flood from piling up in the queue.
                asyncio.run_coroutine_threadsafe(self._messages.put(message), self._loop).result()
