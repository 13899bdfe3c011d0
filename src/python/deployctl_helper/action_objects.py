"""The task, the role and the connection, as an action plugin is given them."""

import base64
import os
from typing import Any

from ansible.module_utils.common.text.converters import to_bytes
from ansible.playbook.task import Task
from ansible.plugins.loader import shell_loader

from .action_requests import request
from .channel import Message
from .values import encode


class Role:
    def __init__(self, name: str, path: str, collection: str | None) -> None:
        self._role_name, self._role_path, self._role_collection = name, path, collection
        self.name = name

    def get_name(self, include_role_fqcn: bool = True) -> str:
        return f"{self._role_collection}.{self.name}" if include_role_fqcn and self._role_collection else self.name

    def get_role_path(self) -> str:
        return self._role_path

    def __str__(self) -> str:
        return self.get_name()


class DescribedTask(Task):  # type: ignore[misc]
    """A task that deployctl has read, so that Ansible's parser has not seen it."""

    _details: Message

    @classmethod
    def of(cls, details: Message, files: Any) -> Any:
        task = cls()
        task._details, task._loader = details, files
        task._role = details.get("role") and Role(**details["role"])
        for name, value in details["keywords"].items():
            setattr(task, name, value)
        return task

    def copy(self, *positional: Any, **named: Any) -> Any:
        copied = super().copy(*positional, **named)
        copied._details = self._details
        return copied

    def get_path(self) -> Any:
        return self._details["path"]

    def get_search_path(self) -> list[str]:
        return list(self._details["searchPath"])

    @property
    def resolved_action(self) -> Any:
        return self._details.get("resolvedAction", self.action)

    @resolved_action.setter
    def resolved_action(self, _name: str) -> None:
        """Ansible's constructor and `copy` set it."""


class Options:
    """Stands for a connection or become plugin where only its settings are read. They hold no password."""

    def __init__(self, name: str, options: Message) -> None:
        self.name = self.transport = self._load_name = name
        self.ansible_name = f"ansible.builtin.{name}"
        self._options = options

    def get_option(self, option: str, hostvars: Any = None) -> Any:
        return self._options[option]

    def has_option(self, option: str) -> bool:
        return option in self._options


class Connection(Options):
    socket_path = None
    has_native_async = always_pipeline_modules = supports_persistence = force_persistence = False
    has_pipelining = allow_executable = connected = True
    module_implementation_preferences = ("",)

    def __init__(self, play_context: Any, temporary_folder: str) -> None:
        address, user, port = play_context.remote_addr, play_context.remote_user, play_context.port
        options = {"host": address, "remote_addr": address, "remote_user": user, "port": port}
        super().__init__(play_context.connection, options)
        self._play_context = play_context
        self._remote_is_local = self.transport == "local"
        become = Options(play_context.become_method, {"become_user": play_context.become_user})
        self.become = become if play_context.become else None
        self._shell = shell_loader.get("sh")
        self._shell.set_options()
        self._shell.tmpdir = self.temporary_folder = temporary_folder

    def set_become_plugin(self, plugin: Any) -> None:
        self.become = plugin

    def run(self, command: Any, in_data: Any, become: bool, **details: Any) -> Any:
        data = None if in_data is None else base64.b64encode(to_bytes(in_data)).decode()
        return request("command", command=encode(command), input=data, become=become, **details)

    def exec_command(self, cmd: Any, in_data: Any = None, sudoable: bool = True) -> tuple[int, bytes, bytes]:
        # As in Ansible, it is for the action to have wrapped the command in sudo.
        result = self.run(cmd, in_data, become=False)
        return result["rc"], to_bytes(result["stdout"]), to_bytes(result["stderr"])

    def put_file(self, in_path: Any, out_path: Any) -> None:
        request("put", source=os.path.abspath(os.fsdecode(in_path)), target=os.fsdecode(out_path))

    def fetch_file(self, in_path: Any, out_path: Any) -> None:
        # Opened here, so that a file which is not temporary counts as a change to the controller.
        with open(out_path, "wb"):
            request("fetch", source=os.fsdecode(in_path), target=os.path.abspath(os.fsdecode(out_path)))

    def reset(self) -> None:
        request("disconnect")

    close = _reset = reset
