"""What a running action plugin asks of deployctl."""

from collections.abc import Mapping
from typing import Any

from ansible.errors import (
    AnsibleConnectionFailure,
    AnsibleError,
    AnsibleUndefinedVariable,
)

from .channel import Message, channel
from .values import RemoteMapping, decode, encode_variables

ERRORS = {"undefined": AnsibleUndefinedVariable, "unreachable": AnsibleConnectionFailure}

# A process runs one action.
task_vars = RemoteMapping(0)
files_read: list[str] = []
temporary_paths: list[str] = []


class Halted(BaseException):
    """Ends a dry run at a step that it must not take. Plugins' `except Exception` lets it pass."""


def files_seen() -> Message:
    seen = {"read": files_read.copy(), "temporary": temporary_paths.copy()}
    files_read.clear()
    return seen


def request(what: str, **details: Any) -> Any:
    answer = channel.ask({"ask": what, **details, **files_seen()})
    if "halt" in answer:
        raise Halted
    if "error" in answer:
        raise ERRORS.get(answer.get("kind"), AnsibleError)(answer["error"])
    return decode(answer["value"])


def variables_of(variables: Mapping[Any, Any] | None) -> Message:
    return encode_variables(variables, task_vars)
