"""Vars plugins. Ansible chooses and orders them; group_vars and host_vars stay deployctl's to read."""

import os
from typing import Any

import ansible.vars.plugins
from ansible import constants
from ansible.errors import AnsibleError
from ansible.inventory.group import Group
from ansible.inventory.host import Host
from ansible.plugins.vars.host_group_vars import VarsModule as VariableFiles

from .channel import Message, describe
from .loading import file_loader, plugin_loader
from .values import decode, encode

VARIABLE_FILES = {"files": True}


def fault(request: Message) -> str | None:
    """Why a plugin cannot be loaded, if it cannot."""
    loader = plugin_loader("vars", request)
    try:
        if not loader.find_plugin(request["name"]):
            return "it was not found"
        loader.get(request["name"], class_only=True)
    except Exception as error:  # noqa: BLE001 - a plugin may raise anything
        return describe(error)
    return None


def entity_of(described: Message) -> Any:
    is_host = described["kind"] == "host"
    entity = Host(described["name"]) if is_host else Group(described["name"])
    entity.vars = decode(described["variables"])
    if is_host:
        entity.groups = [Group(name) for name in described["related"]]
    else:
        entity.hosts = [Host(name) for name in described["related"]]
    return entity


def get(request: Message) -> list[Any]:
    """What each plugin gives, weakest first. None stands where the variable files come."""
    # It would move the variable files too, and deployctl leaves them in their place.
    if constants.RUN_VARS_PLUGINS == "start":
        raise AnsibleError("the setting run_vars_plugins = start is not supported")
    plugin_loader("vars", request)
    answers: list[Any] = []

    def keep_apart(_earlier: Any, later: Any) -> Message:
        answers.append(later)
        return {}

    VariableFiles.get_vars = lambda *_positional, **_named: VARIABLE_FILES
    ansible.vars.plugins.combine_vars = keep_apart
    entities = [entity_of(each) for each in request["entities"]]
    files = file_loader(request.get("playbookFolder") or os.getcwd())
    ansible.vars.plugins.get_vars_from_path(files, request["path"], entities, request["stage"])
    return [None if answer is VARIABLE_FILES else encode(answer, True) for answer in answers if answer]
