"""Action plugins. Each task on each host has a process of its own."""

import ast
import contextlib
import functools
import importlib
import os
import sys
import tempfile
import traceback
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import ansible.plugins.loader
from ansible.errors import (
    AnsibleAction,
    AnsibleActionSkip,
    AnsibleConnectionFailure,
    AnsibleError,
)
from ansible.playbook.play_context import PlayContext
from ansible.plugins.action import ActionBase
from ansible.template import Templar
from ansible.utils.display import Display

from . import action_base, action_templar, action_watch, ara
from .action_objects import Connection
from .action_requests import Halted, files_seen, task_vars
from .channel import Message, channel, describe, reply_of
from .loading import file_loader, plugin_class, plugin_loader
from .task_objects import DescribedTask, described_task
from .values import decode, encode

# Of ansible-core 2.21. They write to the state of Ansible's own executor.
UNBRIDGED = ("add_host", "add_group", "register_host_variables")


def load(request: Message) -> Any:
    try:
        action = plugin_class("action", request)
    except Exception as error:
        raise RuntimeError(describe(error)) from error
    # Ansible imports a plugin under its name, and would hand back another that has taken it.
    is_named_so = action.__module__ == f"ansible.plugins.action.{request['name'].removeprefix('ansible.legacy.')}"
    if is_named_so and not os.path.samefile(sys.modules[action.__module__].__file__ or "", action._original_path):
        raise RuntimeError("another action plugin of that name is loaded already")
    return action


def knows_check_mode(source: bytes) -> bool:
    """A comment does not count, nor does `_supports_check_mode = False`."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Attribute) and node.attr == "check_mode" and isinstance(node.ctx, ast.Load):
            return True
        if isinstance(node, ast.Constant) and node.value in ("check_mode", "ansible_check_mode"):
            return True
        if isinstance(node, ast.Assign) and ast.unparse(node).endswith("_supports_check_mode = True"):
            return True
    return False


def inspect(request: Message) -> Message:
    """What must be known of a plugin before it runs. It raises for one that cannot."""
    action = load(request)
    if not issubclass(action, ActionBase):
        raise AnsibleError("its ActionModule does not derive from ActionBase")
    if action.__abstractmethods__:
        raise AnsibleError("its ActionModule has no run method")
    finalizer = getattr(action, "finalize_task_arg", None)
    if finalizer and finalizer.__module__.rpartition(".")[0] not in ("ansible.plugins", *action_base.BUILTIN_PACKAGES):
        raise AnsibleError("it renders its own arguments with finalize_task_arg, which is not supported")
    files = action_base.source_files(action)
    sources = "".join(Path(file).read_text(errors="replace") for file in files)
    for method in UNBRIDGED:
        if f"self.{method}(" in sources and getattr(action, method, 0) is getattr(ActionBase, method, None):
            raise AnsibleError(f"it calls {method}, which is not supported")
    return {
        "files": files,
        "runsOnce": bool(getattr(action, "BYPASS_HOST_LOOP", False)),
        # Many plugins say so only once they run.
        "supportsAsync": bool(getattr(action, "_supports_async", False)) or "_supports_async" in sources,
        "takesFreeForm": bool(getattr(action, "supports_raw_params", False)),
        "knowsCheckMode": any(knows_check_mode(Path(file).read_bytes()) for file in files),
    }


def prepare(request: Message) -> Callable[[], None]:
    """Comes before the fork, so that what it imports is imported once."""
    load(request)
    warm_up()
    return serve


@functools.cache
def warm_up() -> None:
    """Makes once what Ansible imports and remembers when a task and a connection are first made."""
    play_context = PlayContext()
    play_context.connection = "local"
    Connection(play_context, "")
    DescribedTask()
    importlib.import_module("ansible.utils.hashing")
    tempfile.gettempdir()


def serve() -> None:
    for request in channel.received():
        channel.send({**reply_of(functools.partial(run, request), explain), **files_seen()})
        break
    os._exit(0)


def explain(error: BaseException) -> str:
    """A plugin's own mistake is told with its place, in place of a traceback."""
    if isinstance(error, AnsibleError):
        return str(error)
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if "action" in frame.filename]
    own = [frame for frame in frames if os.path.dirname(frame.filename) != os.path.dirname(__file__)]
    return describe(error) + (f" ({own[-1].filename}:{own[-1].lineno})" if own else "")


def create(request: Message) -> Any:
    # A plugin may ask whether a module exists before it calls it.
    plugin_loader("module", {"folders": filter(os.path.isdir, request["libraries"])})
    files = file_loader(request["playbookFolder"])
    task = described_task(request["task"], files)
    task.args = decode(request["arguments"])
    play_context = PlayContext()
    for name, value in request["playContext"].items():
        setattr(play_context, name, value)
    return plugin_loader("action", request).get(
        request["name"],
        task=task,
        connection=Connection(play_context, request["temporaryFolder"]),
        play_context=play_context,
        loader=files,
        templar=Templar(loader=files, variables=task_vars),
        shared_loader_obj=ansible.plugins.loader,
    )


def result_of(action: Any) -> Any:
    try:
        return action.run(task_vars=task_vars)
    except AnsibleAction as ending:
        state = "skipped" if isinstance(ending, AnsibleActionSkip) else "failed"
        given = getattr(ending, "result_contribution", None) or ending.result
        return {state: True, "msg": ending.message, **{key: given[key] for key in given if key != "exception"}}
    except AnsibleConnectionFailure as failure:
        return {"unreachable": True, "msg": str(failure)}
    except Halted:
        return {}
    except Exception as error:
        # Only a result can say that the plugin has turned on no_log by itself.
        if not action._task.no_log:
            raise
        return {"failed": True, "msg": explain(error)}
    finally:
        with contextlib.suppress(Halted):
            action.cleanup()
        action._loader.cleanup_all_tmp_files()


def run(request: Message) -> Any:
    Display().verbosity = request["verbosity"]
    action_base.install(request["natives"])
    action_templar.install()
    _client = ara.connect(request["task"]["playUuid"]) if request["name"].rpartition(".")[2].startswith("ara_") else None
    action = create(request)
    action_watch.install()
    result = result_of(action)
    if not isinstance(result, Mapping):
        raise AnsibleError(f"The action plugin returned a {type(result).__name__}, and must return a dictionary.")
    hidden = {"_ansible_no_log": True} if action._task.no_log else {}
    return encode({**result, **hidden})
