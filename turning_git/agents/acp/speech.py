"""Joining the pieces of what an agent says, since the SDK is slow to read each as a message."""

from threading import Lock

from turning_git.agents.replies import Document


class Speech:
    """A message of text that takes in those that follow, from any thread, until it is read."""

    def __init__(self, session: str, text: str) -> None:
        self._session, self._pieces = session, [text]
        self._lock, self._is_read = Lock(), False

    def extend(self, session: str, text: str) -> bool:
        with self._lock:
            if self._is_read or session != self._session:
                return False
            self._pieces.append(text)
            return True

    def read(self) -> Document:
        with self._lock:
            self._is_read = True
        content = {"type": "text", "text": "".join(self._pieces)}
        update = {"sessionUpdate": "agent_message_chunk", "content": content}
        params = {"sessionId": self._session, "update": update}
        return {"jsonrpc": "2.0", "method": "session/update", "params": params}
