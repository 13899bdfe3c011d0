"""Runs one module in this process."""

import json
import runpy
import sys


def run_module(folder, name, given):
    # type: (str, str, str) -> None
    from ansible.module_utils import basic

    del sys.argv[1:]
    arguments = json.loads(given)
    arguments["_ansible_remote_tmp"] = folder
    for key, path in arguments.pop("_uploaded", {}).items():
        arguments[key] = folder + "/" + path
    basic._ANSIBLE_ARGS = json.dumps({"ANSIBLE_MODULE_ARGS": arguments}).encode("utf-8")
    basic._ANSIBLE_PROFILE = "legacy"
    runpy.run_module(name, {"_module_fqn": name, "_modlib_path": folder}, "__main__", True)


def main(folder, name):
    # type: (str, str) -> None
    run_module(folder, name, sys.stdin.read())
