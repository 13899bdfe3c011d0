"""Answers requests until deployctl closes the channel."""

import atexit
import functools
import gc
import importlib
import os
import socket
from collections.abc import Callable
from typing import Any

from .channel import Message, channel, reply_of

children: set[int] = set()


class Forked(BaseException):
    """Takes a new process out of its parent's loop."""

    def __init__(self, work: Callable[[], None]) -> None:
        self.work = work


def handler(name: str) -> Any:
    """Ansible is imported only here, so that a broken installation is reported like any other error."""
    module, function = name.split(".")
    return getattr(importlib.import_module(f".{module}", __package__), function)


def fork(address: str, work: Callable[[], None]) -> int:
    """As in Ansible, a fork costs no imports, and what a plugin does to its process ends with it."""
    children.difference_update([child for child in children if os.waitpid(child, os.WNOHANG)[0]])
    # Connected first, so that deployctl notices however early the child ends.
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(address)
        child = os.fork()
        if child == 0:
            os.setsid()
            # A collection would copy each of the parent's pages.
            gc.freeze()
            atexit._clear()
            channel.move_to(connection.dup())
            raise Forked(work)
    children.add(child)
    return child


def answer(request: Message) -> Any:
    result = handler(request["do"])(request)
    return fork(request["forkTo"], result) if "forkTo" in request else result


def main() -> None:
    try:
        for request in channel.received():
            channel.send(reply_of(functools.partial(answer, request)))
        return
    except Forked as forked:
        work = forked.work
    work()
