"""Renders an INI template, lays overrides over it, and has `copy` write it."""

import configparser
import os
import shutil
import tempfile

import ansible.template
from ansible import constants
from ansible.plugins.action import ActionBase

trusted = getattr(ansible.template, "trust_as_template", str)


class ActionModule(ActionBase):
    TRANSFERS_FILES = True

    def run(self, tmp=None, task_vars=None):
        result = super().run(tmp, task_vars)
        task = self._task.copy()
        with open(self._find_needle("templates", task.args["src"])) as template:
            text = self._templar.template(trusted(template.read()))
        config = configparser.ConfigParser(interpolation=None)
        config.read_string(text)
        config.read_dict(task.args.pop("overrides", {}))
        folder = tempfile.mkdtemp(dir=constants.DEFAULT_LOCAL_TMP)
        try:
            task.args["src"] = os.path.join(folder, "merged")
            with open(task.args["src"], "w") as merged:
                config.write(merged)
            copy = self._shared_loader_obj.action_loader.get(
                "ansible.legacy.copy",
                task=task,
                connection=self._connection,
                play_context=self._play_context,
                loader=self._loader,
                templar=self._templar,
                shared_loader_obj=self._shared_loader_obj,
            )
            return {**result, **copy.run(task_vars=task_vars)}
        finally:
            shutil.rmtree(folder)
            self._remove_tmp_path(self._connection._shell.tmpdir)
