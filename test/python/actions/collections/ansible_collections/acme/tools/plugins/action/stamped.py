from typing import Any

from ansible.plugins.action.template import ActionModule as Template


class ActionModule(Template):
    def run(self, tmp: Any = None, task_vars: Any = None) -> Any:
        return super().run(tmp, {**task_vars, "stamp": "stamped"})
