"""Fails unless a file exists and a command accepts it."""

import shlex

from ansible.errors import AnsibleActionFail
from ansible.plugins.action import ActionBase


class ActionModule(ActionBase):
    def run(self, tmp=None, task_vars=None):
        result = super().run(tmp, task_vars)
        path = self._task.args["path"]
        stat = self._execute_module("ansible.builtin.stat", {"path": path}, task_vars=task_vars)["stat"]
        if not stat["exists"]:
            raise AnsibleActionFail(f"{path} is missing")
        check = self._low_level_execute_command(f"{self._task.args['command']} {shlex.quote(path)}")
        if check["rc"]:
            raise AnsibleActionFail(f"{path} was refused: {check['stderr']}")
        return {**result, "changed": False, "checksum": stat["checksum"], "answer": check["stdout"].strip()}
