"""Runs Python filters, tests and lookups for deployctl, through the Ansible that this interpreter belongs to.

Requests arrive on descriptor 3 and answers leave on descriptor 4, one JSON document a line. While it works on a
lookup, the helper asks for variables over the same channel. It ends when descriptor 3 is closed.
"""

import contextlib
import datetime
import functools
import io
import json
import os
from collections.abc import Iterable, Mapping, MutableMapping

REQUESTS = os.fdopen(3, encoding="utf-8")
ANSWERS = os.fdopen(4, "w", encoding="utf-8")

CALLS = {
    "filter": "{{ [_deployctl.positional[0] | %s(*_deployctl.positional[1:], **_deployctl.named)] }}",
    "test": "{{ [_deployctl.positional[0] is %s(*_deployctl.positional[1:], **_deployctl.named)] }}",
}


def send(message):
    ANSWERS.write(json.dumps(message) + "\n")
    ANSWERS.flush()


def ask(question):
    send({"question": question})
    return json.loads(REQUESTS.readline())


class RemoteMapping(MutableMapping):
    """Variables that stay in deployctl until they are read. What a plugin writes stays here."""

    def __init__(self, handle, own=None):
        self._handle = handle
        self._own = dict(own or {})

    def __getitem__(self, key):
        if key not in self._own:
            found = ask({"handle": self._handle, "key": key}) if isinstance(key, str) else []
            if not found:
                raise KeyError(key)
            self._own[key] = decode(found[0])
        return self._own[key]

    def __setitem__(self, key, value):
        self._own[key] = value

    def __delitem__(self, key):
        del self._own[key]

    def __iter__(self):
        return iter(dict.fromkeys([*ask({"handle": self._handle}), *self._own]))

    def __len__(self):
        return len(list(iter(self)))

    def __bool__(self):
        return True

    def copy(self):
        return RemoteMapping(self._handle, self._own)


def decode(data):
    if isinstance(data, list):
        return [decode(item) for item in data]
    if isinstance(data, str):
        return as_data(data)
    if not isinstance(data, dict):
        return data
    ((tag, content),) = data.items()
    if tag == "dict":
        return {decode(key): decode(value) for key, value in content}
    if tag == "remote":
        return RemoteMapping(content)
    if tag == "undefined":
        raise ansible.errors.AnsibleUndefinedVariable(content)
    return getattr(datetime, tag).fromisoformat(content)


def encode(value):
    if value is None or isinstance(value, (bool, int, float, str)):
        return value
    if isinstance(value, bytes):
        return value.decode("utf-8", "surrogateescape")
    if isinstance(value, Mapping):
        return {"dict": [[encode(key), encode(item)] for key, item in value.items()]}
    if isinstance(value, datetime.date):
        return {"moment": value.isoformat()}
    return [encode(item) for item in value] if isinstance(value, Iterable) else str(value)


def has_trust_model():
    return hasattr(ansible.template, "trust_as_template")


def as_data(text):
    """Before ansible-core 2.19 any text is a template unless it is marked."""
    if "{" not in text or has_trust_model():
        return text
    from ansible.utils.unsafe_proxy import wrap_var

    return wrap_var(text)


def loader_of(request):
    found = getattr(ansible.plugins.loader, request["kind"] + "_loader")
    for folder in request["folders"]:
        found.add_directory(folder)
    return found


def locate(request):
    """The file that defines a plugin, or None."""
    loader = loader_of(request)
    if request["kind"] == "lookup":
        return loader.find_plugin(request["name"])
    try:
        plugin = loader.get(request["name"])
    except KeyError:
        return None
    return plugin and plugin._original_path


@functools.lru_cache(maxsize=None)
def trusted(source):
    return ansible.template.trust_as_template(source)


def for_templates(variables):
    """From 2.19 on a template takes only a real dict, so each variable becomes a template that fetches its value."""
    if not has_trust_model() or not isinstance(variables, RemoteMapping):
        return variables
    fetching = {name: trusted("{{ _deployctl_variables.%s }}" % name) for name in variables if name.isidentifier()}
    return {**fetching, "hostvars": variables.get("hostvars", {}), "_deployctl_variables": variables}


def templar_for(files, variables):
    base = ansible.template.Templar

    class Templar(base):
        """Lookups often hand their variables back to the templar."""

        @base.available_variables.setter
        def available_variables(self, given):
            base.available_variables.fset(self, for_templates(given))

    return Templar(loader=files, variables=for_templates(variables))


def call(request):
    loader, arguments, variables = loader_of(request), decode(request["arguments"]), RemoteMapping(0)
    files = ansible.parsing.dataloader.DataLoader()
    files.set_basedir(request["playbookFolder"])
    templar = templar_for(files, variables)
    if request["kind"] == "lookup":
        lookup = loader.get(request["name"], loader=files, templar=templar)
        return encode(lookup.run(arguments["positional"], variables=variables, **arguments["named"]))
    # Through a template, so that Jinja passes its context or environment to the functions that ask for one.
    templar.available_variables["_deployctl"] = arguments
    source = CALLS[request["kind"]] % request["name"]
    return encode(templar.template(trusted(source) if has_trust_model() else source)[0])


def start(_request):
    """Ansible is imported here, so that a broken installation is reported like any other error."""
    global ansible
    import ansible.plugins.loader

    ansible.plugins.loader.init_plugin_loader()
    import ansible.errors
    import ansible.parsing.dataloader
    import ansible.template


def answer(request):
    # Ansible warns if its output has no bytes beneath it.
    printed = io.TextIOWrapper(io.BytesIO(), encoding="utf-8", errors="replace", write_through=True)
    with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed):
        try:
            outcome = {"result": {"start": start, "locate": locate, "call": call}[request["do"]](request)}
        except (Exception, SystemExit) as error:
            outcome = {"error": str(error) or type(error).__name__}
    return {**outcome, "printed": printed.buffer.getvalue().decode(errors="replace")}


for line in iter(REQUESTS.readline, ""):
    send(answer(json.loads(line)))
