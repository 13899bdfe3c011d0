"""Callback plugins. Each has a process of its own, so none can hold up the run or another."""

import contextlib
import functools
import io
import signal
import sys
from collections.abc import Callable
from typing import Any

import ansible.utils.color
from ansible import context
from ansible.module_utils.common.collections import ImmutableDict
from ansible.playbook.play_context import PlayContext
from ansible.utils.display import Display

from .callback_clock import clock, set_back
from .callback_events import Call, Translator
from .callback_variables import inbox
from .channel import Message, channel, describe
from .loading import plugin_class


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
    Display().verbosity = request["flags"]["verbosity"]
    Display().columns = max(79, request["columns"] - 1)
    context.CLIARGS = ImmutableDict(**request["flags"], args=request["playbooks"])


def create(request: Message) -> Any:
    """None for a plugin that lies in a folder, and is not to run unless it is named."""
    plugin = plugin_class("callback", request)
    is_for_stdout = getattr(plugin, "CALLBACK_TYPE", "") == "stdout"
    needs_naming = getattr(plugin, "CALLBACK_NEEDS_ENABLED", getattr(plugin, "CALLBACK_NEEDS_WHITELIST", False))
    if (is_for_stdout and request["role"] != "stdout") or (needs_naming and request["role"] == "found"):
        return None
    set_back(plugin)
    callback = plugin()
    if is_for_stdout:
        callback._handle_exception = functools.partial(explain, callback)
    if hasattr(callback, "_init_callback_methods"):
        callback._init_callback_methods()
    callback.set_options()
    return callback


def explain(callback: Any, _result: Any, use_stderr: bool = False) -> None:
    """Where Ansible would print a failure's origin, deployctl's account of it stands."""
    problem = getattr(callback._current_task_result, "problem", None)
    if problem:
        Display().display(problem, color="red", stderr=use_stderr)


def pass_on_interruption() -> None:
    """Under Ansible the signal reaches a plugin that has asked for it, as ARA does to mark the run as unfinished."""
    if signal.getsignal(signal.SIGINT) not in (signal.default_int_handler, signal.SIG_IGN, signal.SIG_DFL):
        with contextlib.suppress(BaseException):
            signal.raise_signal(signal.SIGINT)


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
    for event in inbox.events():
        step = event["type"]
        clock.go_to(event["at"])
        try:
            if step == "warning" and request["role"] == "stdout":
                Display().warning(event["message"])
            for call in translator.calls(event):
                step = call[0]
                dispatch(callback, call)
        except Exception as error:  # noqa: BLE001 - a plugin may raise anything
            channel.send({"failed": step, "reason": describe(error)})
        if event.get("interrupted") or event["type"] == "run-broken":
            pass_on_interruption()
        channel.send({"heard": True})
        if event["type"] in ("run-end", "run-broken"):
            return
