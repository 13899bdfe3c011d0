"""Joins its parts, and hands them to Ansible's own copy action as merge_configs does."""

import os
import shutil
import tempfile
from typing import Any

from ansible import constants
from ansible.plugins.action import ActionBase


class ActionModule(ActionBase):
    def run(self, tmp: Any = None, task_vars: Any = None) -> Any:
        folder = tempfile.mkdtemp(dir=constants.DEFAULT_LOCAL_TMP)
        task = self._task.copy()
        task.args["src"] = os.path.join(folder, "source")
        with open(task.args["src"], "w") as file:
            file.write("".join(f"{part}\n" for part in task.args.pop("parts")))
        shared = self._shared_loader_obj
        copy = shared.action_loader.get(
            "copy", task, self._connection, self._play_context, self._loader, self._templar, shared
        )
        result = copy.run(task_vars=task_vars)
        result["invocation"]["module_args"].update(parts=self._task.args["parts"])
        shutil.rmtree(folder)
        return result
