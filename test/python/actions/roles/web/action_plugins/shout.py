"""Renders a template in capitals, and delivers it as config_template does."""

from typing import Any

import ansible.template
from ansible.plugins.action import ActionBase


class ActionModule(ActionBase):
    TRANSFERS_FILES = True
    _VALID_ARGS = frozenset(["src", "dest"])

    def run(self, tmp: Any = None, task_vars: Any = None) -> Any:
        super().run(tmp, task_vars)
        with open(self._loader.get_real_file(self._find_needle("templates", self._task.args["src"]))) as file:
            text = self._templar.template(getattr(ansible.template, "trust_as_template", str)(file.read()))
        shell = self._connection._shell
        sent = self._transfer_data(shell.join_path(shell.tmpdir, "source"), text.upper())
        self._fixup_perms2([shell.tmpdir, sent])
        arguments = {"src": sent, "dest": self._task.args["dest"], "_original_basename": "shouted", "mode": "0644"}
        return self._execute_module("copy", arguments, task_vars=task_vars)
