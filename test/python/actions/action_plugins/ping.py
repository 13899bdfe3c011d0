from typing import Any

from ansible.plugins.action import ActionBase


class ActionModule(ActionBase):
    def run(self, tmp: Any = None, task_vars: Any = None) -> Any:
        return self._execute_module(module_args={"data": "from the action"}, task_vars=task_vars)
