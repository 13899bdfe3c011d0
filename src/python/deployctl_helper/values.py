"""Values on the wire, where a JSON object has one key, which says what it stands for."""

import datetime
from collections.abc import Iterable, Iterator, Mapping, MutableMapping
from typing import Any

import ansible.template
from ansible.errors import AnsibleUndefinedVariable

from .channel import Message, channel

# From ansible-core 2.19 on, text is a template only if it is marked. Before, it is one unless it is marked.
HAS_TRUST_MODEL = hasattr(ansible.template, "trust_as_template")


def as_template(text: str) -> Any:
    return ansible.template.trust_as_template(text) if HAS_TRUST_MODEL else text


def as_data(text: str) -> Any:
    if "{" not in text or HAS_TRUST_MODEL:
        return text
    from ansible.utils.unsafe_proxy import wrap_var

    return wrap_var(text)


class RemoteMapping(MutableMapping[Any, Any]):
    """Variables that stay in deployctl until they are read. What a plugin writes stays here."""

    def __init__(self, handle: int) -> None:
        self.handle = handle
        self.known: dict[Any, Any] = {}
        self.removed: set[Any] = set()
        # As they came, to tell what the plugin has altered.
        self.fetched: dict[Any, Any] = {}

    def __getitem__(self, key: Any) -> Any:
        if key not in self.known:
            is_asked = isinstance(key, str) and key not in self.removed
            found = channel.ask({"handle": self.handle, "key": key}) if is_asked else []
            if not found:
                raise KeyError(key)
            self.known[key] = decode(found[0])
            self.fetched[key] = found[0]
        return self.known[key]

    def __contains__(self, key: Any) -> bool:
        if key in self.known or key in self.removed or not isinstance(key, str):
            return key in self.known
        return bool(channel.ask({"handle": self.handle, "has": key}))

    def __setitem__(self, key: Any, value: Any) -> None:
        self.known[key] = value
        self.removed.discard(key)

    def __delitem__(self, key: Any) -> None:
        if key not in self:
            raise KeyError(key)
        self.known.pop(key, None)
        self.removed.add(key)

    def __iter__(self) -> Iterator[Any]:
        names = dict.fromkeys([*channel.ask({"handle": self.handle}), *self.known])
        return (name for name in names if name not in self.removed)

    def __len__(self) -> int:
        return len(list(iter(self)))

    def __bool__(self) -> bool:
        return True

    def __or__(self, other: Mapping[Any, Any]) -> "RemoteMapping":
        joined = self.copy()
        joined.update(other)
        return joined

    def __ror__(self, other: Mapping[Any, Any]) -> "RemoteMapping":
        return self | {key: value for key, value in other.items() if key not in self}

    def __repr__(self) -> str:
        return repr(dict(self))

    def copy(self) -> "RemoteMapping":
        copied = RemoteMapping(self.handle)
        copied.known, copied.removed, copied.fetched = dict(self.known), set(self.removed), self.fetched
        return copied

    __copy__ = copy


def decode(data: Any) -> Any:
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
    if tag == "template":
        return as_template(content)
    if tag == "undefined":
        raise AnsibleUndefinedVariable(content)
    return getattr(datetime, tag).fromisoformat(content)


def marked_text(text: str) -> Any:
    if HAS_TRUST_MODEL:
        return {"trusted": text} if ansible.template.is_trusted_as_template(text) else text
    return {"unsafe": text} if hasattr(text, "__UNSAFE__") else text


def encode(value: Any, marks: bool = False) -> Any:
    """With `marks`, text says whether it is a template, and what is lazy or encrypted stays so."""
    if isinstance(value, str):
        return marked_text(value) if marks else value
    if value is None or isinstance(value, (bool, int, float)):
        return value
    if isinstance(value, bytes):
        return bytes.decode(value, "utf-8", "surrogateescape")
    if type(value).__name__ in ("EncryptedString", "AnsibleVaultEncryptedUnicode"):
        return {"vault": encode(value._ciphertext)} if marks else str(value)
    if marks and isinstance(value, RemoteMapping) and not (altered(value.known, value.fetched) or value.removed):
        return {"remote": value.handle}
    if isinstance(value, Mapping):
        return {"dict": [[encode(key), encode(item, marks)] for key, item in value.items()]}
    if isinstance(value, datetime.date):
        return {"moment": value.isoformat()}
    return [encode(item, marks) for item in value] if isinstance(value, Iterable) else str(value)


def altered(values: Mapping[Any, Any], fetched: Mapping[Any, Any]) -> dict[Any, Any]:
    def is_as_fetched(key: Any) -> bool:
        return key in fetched and bool(encode(values[key], True) == encode(decode(fetched[key]), True))

    return {key: values[key] for key in values if not is_as_fetched(key)}


def encode_variables(variables: Mapping[Any, Any] | None, task_vars: RemoteMapping) -> Message:
    """Variables that a plugin hands back, by how they differ from those that deployctl has."""
    if isinstance(variables, RemoteMapping):
        own = altered(variables.known, variables.fetched)
        return {"handle": variables.handle, "own": encode(own, True), "without": list(variables.removed)}
    given = variables or {}
    return {"handle": 0, "own": encode(altered(given, task_vars.fetched), True), "only": encode(list(given))}
