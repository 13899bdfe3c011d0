"""Cache plugins, as the place where facts outlive a run."""

from typing import Any

from ansible.errors import AnsibleError

from .channel import Message, describe
from .loading import plugin_loader
from .values import decode, encode

loaded: dict[str, Any] = {}


def cache_of(request: Message) -> Any:
    name = request["name"]
    if name not in loaded:
        try:
            loaded[name] = plugin_loader("cache", request).get(name)
        except Exception as error:
            raise RuntimeError(describe(error)) from error
    if loaded[name] is None:
        raise AnsibleError("it was not found")
    return loaded[name]


def check(request: Message) -> None:
    cache_of(request)


def read(request: Message) -> Any:
    cache = cache_of(request)
    try:
        return encode(cache.get(request["host"])) if cache.contains(request["host"]) else None
    except KeyError:
        return None


def write(request: Message) -> None:
    cache_of(request).set(request["host"], decode(request["facts"]))


def clear(request: Message) -> None:
    cache = cache_of(request)
    if cache.contains(request["host"]):
        cache.delete(request["host"])
