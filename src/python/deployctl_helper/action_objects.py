"""The connection, as an action plugin is given it."""

import base64
import os
from typing import Any

from ansible.module_utils.common.text.converters import to_bytes
from ansible.plugins.loader import shell_loader

from .action_requests import request
from .channel import Message
from .values import encode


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
