from typing import Any

from ansible.plugins.action.normal import ActionModule as Normal


class ActionModule(Normal):
    BYPASS_HOST_LOOP = True

    def run(self, tmp: Any = None, task_vars: Any = None) -> Any:
        self._task.args["text"] += " by action"
        return super().run(tmp, task_vars)
