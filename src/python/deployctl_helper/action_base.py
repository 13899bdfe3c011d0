"""Replaces those methods of Ansible's actions that reach a host, so that they ask deployctl."""

import base64
import functools
import os
from collections.abc import Callable
from typing import Any

from ansible.plugins.action import ActionBase

from .action_requests import request, task_vars, variables_of
from .values import encode

BUILTIN_PACKAGES = ("ansible.plugins.action", "ansible_collections.ansible.builtin.plugins.action")
BUILTIN_FOLDER = os.path.dirname(ActionBase.run.__code__.co_filename)

native_modules: set[str] = set()


def environment_of(action: Any) -> dict[str, str]:
    given = action._task.environment or []
    mappings = given if isinstance(given, list) else [given]
    return {str(name): str(value) for mapping in mappings for name, value in (mapping or {}).items()}


def becomes(action: Any) -> bool:
    return bool(action._connection.become)


def call_module(action: Any, name: str, arguments: Any, variables: Any, in_background: bool, **details: Any) -> Any:
    task = action._task
    result = request(
        "module",
        name=name,
        arguments=encode(arguments, True),
        variables=variables_of(variables or task_vars),
        checkMode=bool(task.check_mode),
        noLog=bool(task.no_log),
        become=becomes(action),
        environment=environment_of(action),
        delegate=task.delegate_to,
        background={"limit": task.async_val, "poll": task.poll} if in_background and task.async_val else None,
        **details,
    )
    return {**result, "invocation": {"module_args": dict(arguments)}}


class Bridged:
    """Each method takes the place of ActionBase's own, with the same parameters."""

    def _execute_module(
        self: Any,
        module_name: str | None = None,
        module_args: Any = None,
        tmp: Any = None,
        task_vars: Any = None,
        persist_files: bool = False,
        delete_remote_tmp: Any = None,
        wrap_async: bool = False,
        ignore_unknown_opts: bool = False,
    ) -> Any:
        name, arguments = module_name or self._task.action, self._task.args if module_args is None else module_args
        return call_module(self, name, arguments, task_vars, wrap_async, ignoresUnknown=ignore_unknown_opts)

    def _low_level_execute_command(
        self: Any,
        cmd: Any,
        sudoable: bool = True,
        in_data: Any = None,
        executable: str | None = None,
        encoding_errors: Any = None,
        chdir: str | None = None,
    ) -> Any:
        details = {"executable": executable, "folder": chdir, "checkMode": bool(self._task.check_mode)}
        return self._connection.run(cmd, in_data, sudoable and becomes(self), **details)

    def _make_tmp_path(self: Any, remote_user: Any = None) -> Any:
        self._connection._shell.tmpdir = self._connection.temporary_folder
        return self._connection.temporary_folder

    def _remove_tmp_path(self: Any, tmp_path: Any, force: bool = False) -> None:
        """deployctl removes it when the task ends."""

    def _fixup_perms2(self: Any, remote_paths: Any, remote_user: Any = None, execute: bool = True) -> Any:
        # What lies in the temporary folder is the module's user's already, and executable.
        folder = self._connection.temporary_folder
        elsewhere = [path for path in remote_paths if not f"{path}/".startswith(folder)]
        if execute and elsewhere:
            self._remote_chmod(elsewhere, "u+x")
        return remote_paths

    def _remote_expand_user(self: Any, path: str, sudoable: bool = True, pathsep: Any = None) -> Any:
        if not path.startswith("~"):
            return path
        home, slash, rest = path.partition("/")
        return request("observe", path=home, become=sudoable and becomes(self))["path"] + slash + rest

    def _remote_file_exists(self: Any, path: str) -> Any:
        return request("observe", path=path, become=becomes(self))["exists"]

    def _get_diff_data(
        self: Any, destination: str, source: Any, task_vars: Any, content: Any = None, source_file: bool = True
    ) -> Any:
        old = self._execute_module("ansible.builtin.slurp", {"src": destination}, task_vars=task_vars)
        if source_file:
            with open(source, "rb") as file:
                source = file.read()
        before = base64.b64decode(old.get("content", ""))
        return {"before_header": destination, "before": encode(before), "after": encode(source)}

    def _compute_environment_string(self: Any, raw_environment_out: Any = None) -> Any:
        environment = {**request("environment"), **environment_of(self)}
        if raw_environment_out is not None:
            raw_environment_out.update(environment)
        return self._connection._shell.env_prefix(**environment)


def native_name(action: Any) -> str | None:
    """The native module that does all that this class does."""
    package, _, name = action.__module__.rpartition(".")
    if package in BUILTIN_PACKAGES:
        # A plugin in action_plugins is imported into that package too.
        if os.path.dirname(action.run.__code__.co_filename) != BUILTIN_FOLDER:
            return None
        qualified = f"ansible.builtin.{name}"
    else:
        qualified = f"{package.removeprefix('ansible_collections.').removesuffix('.plugins.action')}.{name}"
    return qualified if qualified in native_modules else None


def alters_steps(action: Any, original: Any) -> bool:
    """Whether a subclass has replaced a step that Ansible's own `run` takes, and a native module would not."""
    steps = [name for name in [*vars(original), "_execute_module", "_transfer_file"] if not name.startswith("__")]
    methods = [name for name in steps if name != "run" and type(getattr(original, name)) is type(alters_steps)]
    return any(getattr(type(action), name) is not getattr(original, name) for name in methods)


def running_natively(original: Any, name: str) -> Callable[..., Any]:
    own_run = original.run

    @functools.wraps(own_run)
    def run(self: Any, tmp: Any = None, task_vars: Any = None) -> Any:
        if alters_steps(self, original):
            return own_run(self, tmp, task_vars)
        return call_module(self, name, self._task.args, task_vars, in_background=True, asAction=True)

    return run


def adopt(action: Any) -> None:
    name = native_name(action)
    if name and action.__name__ == "ActionModule":
        action.run = running_natively(action, name)


def descendants(action: Any) -> list[Any]:
    return [each for child in action.__subclasses__() for each in [child, *descendants(child)]]


def install(natives: list[str]) -> None:
    native_modules.update(natives)
    for name, method in vars(Bridged).items():
        if not name.startswith("__"):
            setattr(ActionBase, name, method)
    for action in set(descendants(ActionBase)):
        adopt(action)
    ActionBase.__init_subclass__ = classmethod(adopt)


def source_files(action: Any) -> list[str]:
    """The files of a plugin's class and of its bases, without Ansible's own."""
    own = [each for each in action.__mro__ if issubclass(each, ActionBase) and each is not ActionBase]
    code = [getattr(value, "__code__", None) for each in own for value in vars(each).values()]
    paths = {action._original_path, *(each.co_filename for each in code if each)}
    return sorted(path for path in paths if os.path.isfile(path) and os.path.dirname(path) != BUILTIN_FOLDER)
