"""Runs the Python in its `code` argument as the body of an action, so that a case stands in the playbook."""

import textwrap
from typing import Any

from ansible.plugins.action import ActionBase

PRELUDE = """
import ansible.template, os, tempfile
from ansible.errors import *
trust = getattr(ansible.template, "trust_as_template", str)
def body(self, task_vars, args):
"""


class ActionModule(ActionBase):
    def run(self, tmp: Any = None, task_vars: Any = None) -> Any:
        super().run(tmp, task_vars)
        names: dict[str, Any] = {}
        code = self._task.args["code"].replace("<<", "{{").replace(">>", "}}")
        exec(PRELUDE + textwrap.indent(code, "    "), names)  # noqa: S102
        return names["body"](self, task_vars, self._task.args)
