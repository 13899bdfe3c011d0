"""Callback plugins. Each has a process of its own, so none can hold up the run or another."""

import contextlib
import functools
import io
import sys
from collections.abc import Callable
from typing import Any

import ansible.utils.color
from ansible import context
from ansible.module_utils.common.collections import ImmutableDict
from ansible.playbook.play_context import PlayContext
from ansible.utils.display import Display

from .callback_events import Call, Translator
from .channel import Message, channel, describe
from .loading import plugin_class
from .values import decode


class Output(io.RawIOBase):
    """Sends what the plugin prints to deployctl, which has the terminal."""

    def __init__(self, stream: str) -> None:
        self.name = stream

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        with contextlib.suppress(OSError):
            channel.send({self.name: bytes(data).decode(errors="replace")})
        return len(data)


def prepare(request: Message) -> Callable[[], None]:
    return functools.partial(serve, request)


def adopt_settings(request: Message) -> None:
    sys.stdout, sys.stderr = (io.TextIOWrapper(Output(name), "utf-8", write_through=True) for name in ("out", "err"))
    ansible.utils.color.ANSIBLE_COLOR = request["colours"]
    Display().verbosity = request["verbosity"]
    flags = {name: request[name] for name in ("check", "diff", "verbosity", "tags", "skip_tags", "inventory")}
    context.CLIARGS = ImmutableDict(**flags, args=request["playbooks"], extra_vars=(), subset=request.get("limit"))


def create(request: Message) -> Any:
    """None for a plugin that lies in a folder, and is not to run unless it is named."""
    plugin = plugin_class("callback", request)
    is_for_stdout = getattr(plugin, "CALLBACK_TYPE", "") == "stdout"
    needs_naming = getattr(plugin, "CALLBACK_NEEDS_ENABLED", getattr(plugin, "CALLBACK_NEEDS_WHITELIST", False))
    if (is_for_stdout and request["role"] != "stdout") or (needs_naming and request["role"] == "found"):
        return None
    callback = plugin()
    if hasattr(callback, "_init_callback_methods"):
        callback._init_callback_methods()
    callback.set_options()
    return callback


def dispatch(callback: Any, call: Call) -> None:
    name, positional, named = call
    if getattr(callback, "disabled", False):
        return
    if name == "v2_playbook_on_play_start" and hasattr(callback, "set_play_context"):
        callback.set_play_context(PlayContext(positional[0]))
    callback._current_task_result = next((each for each in positional if hasattr(each, "is_failed")), None)
    for method in filter(None, (getattr(callback, each, None) for each in (name, "v2_on_any"))):
        method(*positional, **named)


def serve(request: Message) -> None:
    adopt_settings(request)
    try:
        callback = create(request)
        translator = Translator(request)
    except (Exception, SystemExit) as error:  # noqa: BLE001 - a plugin may raise anything
        channel.send({"unloadable": describe(error)})
        return
    if callback is None:
        channel.send({"idle": True})
        return
    channel.send({"ready": True})
    for message in channel.received():
        event = decode(message)
        step = event["type"]
        try:
            for call in translator.calls(event):
                step = call[0]
                dispatch(callback, call)
        except Exception as error:  # noqa: BLE001 - a plugin may raise anything
            channel.send({"failed": step, "reason": describe(error)})
        channel.send({"heard": True})
        if event["type"] in ("run-end", "run-broken"):
            return
