"""The line to deployctl: one JSON document a line, each way."""

import contextlib
import io
import json
import os
import socket
import threading
from collections.abc import Callable, Iterator
from typing import Any

Message = dict[str, Any]


class Channel:
    def __init__(self) -> None:
        self._incoming = os.fdopen(3, encoding="utf-8")
        self._outgoing = os.fdopen(4, "w", encoding="utf-8")
        # A plugin may have threads.
        self._turn = threading.RLock()

    def move_to(self, connection: socket.socket) -> None:
        """For a forked process, which leaves its parent's descriptors alone."""
        self._incoming.close()
        self._outgoing.close()
        self._incoming = connection.makefile("r", encoding="utf-8")
        self._outgoing = connection.makefile("w", encoding="utf-8")

    def send(self, message: Message) -> None:
        with self._turn:
            self._outgoing.write(json.dumps(message) + "\n")
            self._outgoing.flush()

    def received(self) -> Iterator[Message]:
        return map(json.loads, iter(self._incoming.readline, ""))

    def ask(self, question: Message) -> Any:
        with self._turn:
            self.send({"question": question})
            line = self._incoming.readline()
        if not line:
            raise SystemExit("deployctl has gone")
        return json.loads(line)


channel = Channel()


def describe(error: BaseException) -> str:
    is_ansibles = type(error).__module__.startswith("ansible.errors")
    return str(error) if is_ansibles and str(error) else f"{type(error).__name__}: {error}"


def reply_of(work: Callable[[], Any], explain: Callable[[BaseException], str] = str) -> Message:
    """The result or the error of some work, with what it printed."""
    # Ansible warns if its output has no bytes beneath it.
    buffer = io.BytesIO()
    printed = io.TextIOWrapper(buffer, encoding="utf-8", errors="replace", write_through=True)
    with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed):
        try:
            outcome = {"result": work()}
        except (Exception, SystemExit) as error:  # noqa: BLE001 - a plugin may raise anything
            outcome = {"error": explain(error) or type(error).__name__}
    return {**outcome, "printed": buffer.getvalue().decode(errors="replace")}
