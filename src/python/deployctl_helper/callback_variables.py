"""The variables and files that a callback plugin reaches through a play."""

import functools
from collections import deque
from collections.abc import Iterator, Mapping
from typing import Any

from ansible.errors import AnsibleError

from .channel import Message, channel
from .values import decode


class Inbox:
    """An answer comes behind the events that deployctl has sent meanwhile."""

    def __init__(self) -> None:
        self.passed: deque[Message] = deque()

    def events(self) -> Iterator[Message]:
        for message in channel.received():
            self.passed.append(decode(message))
            while self.passed:
                yield self.passed.popleft()

    def variables(self, play: str, host: str | None) -> Message:
        channel.send({"variables": {"play": play, "host": host}})
        for message in map(decode, channel.received()):
            if message["type"] != "answer":
                self.passed.append(message)
            elif "values" in message:
                return dict(message["values"])
            else:
                break
        raise AnsibleError("The variables cannot be read.")


inbox = Inbox()


class HostVariables(Mapping[str, Message]):
    def __init__(self, manager: "Variables") -> None:
        self.manager = manager

    def __getitem__(self, host: str) -> Message:
        if host not in self.manager._inventory.hosts:
            raise KeyError(host)
        return {**self.manager.written(self.manager.play_uuid, host), "inventory_hostname": host}

    def __iter__(self) -> Iterator[str]:
        yield from self.manager._inventory.hosts

    def __len__(self) -> int:
        return len(self.manager._inventory.hosts)


class Variables:
    """Stands for Ansible's VariableManager. Values are as the user wrote them, masked, and fetched when they are read."""

    def __init__(self, inventory: Any, play_uuid: str) -> None:
        self._inventory, self.play_uuid = inventory, play_uuid
        self._hostvars = HostVariables(self)
        self.written = functools.cache(inbox.variables)

    @property
    def extra_vars(self) -> Message:
        return dict(self.written("", None))

    _extra_vars = extra_vars

    def get_vars(self, play: Any = None, host: Any = None, task: Any = None, **_options: Any) -> Message:
        values = self._hostvars[host.get_name()] if host else self.written(self.play_uuid, None)
        return {**values, "vars": dict(values), "hostvars": self._hostvars}


class ReadFiles(dict[str, Any]):
    """A loader's cache that lists the files which deployctl has read. Ansible still reads them if it is asked to."""

    def __contains__(self, path: object) -> bool:
        return self.get(str(path)) is not None
