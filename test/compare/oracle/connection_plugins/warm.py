"""Reaches a lab host through warm_server.py, which spares each call a login and the start of Python."""

import json
import os
import shlex
import socket

from ansible.errors import AnsibleError
from ansible.plugins.connection import ConnectionBase

DOCUMENTATION = """
name: warm
short_description: A lab host's warm interpreter
description: A lab host's warm interpreter.
extends_documentation_fragment: [connection_pipelining]
options:
  remote_user:
    description: Who runs the commands.
    vars: [{name: ansible_user}]
"""


class Connection(ConnectionBase):
    transport = "warm"
    has_pipelining = True

    def _connect(self):
        self._connected = True
        return self

    def close(self):
        self._connected = False

    def exec_command(self, cmd, in_data=None, sudoable=True):
        request = {"user": self.get_option("remote_user"), "command": cmd, "input": (in_data or b"").decode("latin-1")}
        with socket.socket(socket.AF_UNIX) as server:
            server.connect(os.environ["WARM_SOCKET"])
            server.sendall(json.dumps(request).encode() + b"\n")
            status, stdout, stderr = json.loads(server.makefile("rb").readline())
        return status, stdout.encode("latin-1"), stderr.encode("latin-1")

    def _transfer(self, command, content=None):
        status, stdout, stderr = self.exec_command(command, content)
        if status:
            raise AnsibleError(f"failed to transfer a file: {stderr.decode()}")
        return stdout

    def put_file(self, in_path, out_path):
        with open(in_path, "rb") as file:
            self._transfer(f"cat >{shlex.quote(out_path)}", file.read())

    def fetch_file(self, in_path, out_path):
        content = self._transfer(f"cat <{shlex.quote(in_path)}")
        with open(out_path, "wb") as file:
            file.write(content)
