"""Filters, tests and lookups. While one runs, it asks for the variables that it reads."""

import functools
import runpy
from typing import Any

import ansible.template

from .channel import Message, describe
from .loading import file_loader, plugin_loader
from .values import HAS_TRUST_MODEL, RemoteMapping, as_template, decode, encode

CALLS = {
    "filter": "{{ [_deployctl.positional[0] | %s(*_deployctl.positional[1:], **_deployctl.named)] }}",
    "test": "{{ [_deployctl.positional[0] is %s(*_deployctl.positional[1:], **_deployctl.named)] }}",
}

trusted = functools.cache(as_template)


def locate(request: Message) -> Any:
    """The file that defines a plugin, or None."""
    loader = plugin_loader(request["kind"], request)
    if request["kind"] == "lookup":
        return loader.find_plugin(request["name"])
    try:
        plugin = loader.get(request["name"])
    except KeyError:
        return None
    return plugin and plugin._original_path


def fault(request: Message) -> str | None:
    """Why a plugin's file cannot be imported, if it cannot."""
    try:
        runpy.run_path(request["path"], run_name=f"ansible.plugins.{request['kind']}.{request['name']}")
    except Exception as error:  # noqa: BLE001 - a plugin may raise anything
        return describe(error)
    return None


def for_templates(variables: Any) -> Any:
    """From 2.19 on a template takes only a real dict, so each variable becomes a template that fetches its value."""
    if not HAS_TRUST_MODEL or not isinstance(variables, RemoteMapping):
        return variables
    fetching = {name: trusted("{{ _deployctl_variables." + name + " }}") for name in variables if name.isidentifier()}
    return {**fetching, "hostvars": variables.get("hostvars", {}), "_deployctl_variables": variables}


class Templar(ansible.template.Templar):  # type: ignore[misc]
    """Lookups often hand their variables back to the templar."""

    def _take(self, given: Any) -> None:
        ansible.template.Templar.available_variables.fset(self, for_templates(given))

    available_variables = ansible.template.Templar.available_variables.setter(_take)

    def template(self, variable: Any, *positional: Any, **named: Any) -> Any:
        # It is rendered as it is read, and an older Ansible would read all of it here.
        return variable if isinstance(variable, RemoteMapping) else super().template(variable, *positional, **named)


def call(request: Message) -> Any:
    loader, arguments = plugin_loader(request["kind"], request), decode(request["arguments"])
    variables, files = RemoteMapping(0), file_loader(request["playbookFolder"])
    templar = Templar(loader=files, variables=for_templates(variables))
    if request["kind"] == "lookup":
        lookup = loader.get(request["name"], loader=files, templar=templar)
        return encode(lookup.run(arguments["positional"], variables=variables, **arguments["named"]))
    # Through a template, so that Jinja passes its context or environment to the functions that ask for one.
    templar.available_variables["_deployctl"] = arguments
    return encode(templar.template(trusted(CALLS[request["kind"]] % request["name"]))[0])
