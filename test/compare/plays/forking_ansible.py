"""Imports Ansible once, and runs `ansible-playbook` in a fork for each request on standard input.

Cases cannot share a playbook, since one whose hosts all fail ends the run. They share the start-up instead.
"""

import contextlib
import gc
import importlib
import json
import os
import pkgutil
import sys
import warnings

from ansible.cli.playbook import main
from ansible.plugins import loader


def preload() -> None:
    """Each task's worker would otherwise import its plugins anew, and parse their documentation."""
    loader.init_plugin_loader()
    warnings.filterwarnings("ignore", message="AnsibleCollectionFinder has already been configured")
    for kind in ("action", "filter", "test", "shell", "strategy", "inventory"):
        package = importlib.import_module(f"ansible.plugins.{kind}")
        for module in pkgutil.iter_modules(package.__path__):
            with contextlib.suppress(ImportError):
                importlib.import_module(f"{package.__name__}.{module.name}")
    for kind in ("callback", "inventory"):
        list(getattr(loader, f"{kind}_loader").all(class_only=True))
    for kind, name in (("connection", "local"), ("connection", "ssh"), ("shell", "sh"), ("cache", "memory")):
        getattr(loader, f"{kind}_loader").get(name, class_only=True)
    loader.filter_loader.get("default")
    loader.test_loader.get("changed")
    loader.module_loader.find_plugin("debug")
    gc.collect()
    gc.disable()


def play(folder: str, args: list[str], stdout: str, stderr: str) -> int:
    os.chdir(folder)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    for descriptor, path in ((1, stdout), (2, stderr)):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_APPEND), descriptor)
    try:
        main(["ansible-playbook", *args])
    except SystemExit as ending:
        return int(ending.code or 0)
    finally:
        sys.stdout.flush()
        sys.stderr.flush()
    return 0


preload()
for line in sys.stdin:
    child = os.fork()
    if child == 0:
        code = 250
        try:
            code = play(**json.loads(line))
        finally:
            os._exit(code)
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
