from typing import Any

from ansible.plugins.action.copy import ActionModule as Copy


class ActionModule(Copy):
    def _execute_module(self, *positional: Any, **named: Any) -> Any:
        return {**super()._execute_module(*positional, **named), "spied": True}
