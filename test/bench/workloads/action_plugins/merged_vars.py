"""Merges all variables whose names end in a suffix into one fact."""

from ansible.plugins.action import ActionBase
from ansible.utils.vars import merge_hash


class ActionModule(ActionBase):
    def run(self, tmp=None, task_vars=None):
        result = super().run(tmp, task_vars)
        merged = {}
        for name in sorted(name for name in task_vars if name.endswith(self._task.args["suffix"])):
            merged = merge_hash(merged, self._templar.template(task_vars[name]))
        return {**result, "changed": False, "ansible_facts": {self._task.args["name"]: merged}}
