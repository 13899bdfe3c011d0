"""Ansible's task and role, made from what deployctl tells of them."""

from typing import Any

from ansible.playbook.block import Block
from ansible.playbook.handler import Handler
from ansible.playbook.play import Play
from ansible.playbook.task import Task
from ansible.playbook.task_include import TaskInclude

from .channel import Message


class Role:
    def __init__(self, name: str, path: str, collection: str | None) -> None:
        self._role_name, self._role_path, self._role_collection = name, path, collection
        self.name = name

    def get_name(self, include_role_fqcn: bool = True) -> str:
        return f"{self._role_collection}.{self.name}" if include_role_fqcn and self._role_collection else self.name

    def get_role_path(self) -> str:
        return self._role_path

    def __str__(self) -> str:
        return self.get_name()


class DescribedTask(Task):  # type: ignore[misc]
    """A task that deployctl has read, so that Ansible's parser has not seen it."""

    _details: Message

    def copy(self, *positional: Any, **named: Any) -> Any:
        copied = super().copy(*positional, **named)
        copied._details = self._details
        return copied

    def get_path(self) -> Any:
        return self._details["path"]

    def get_search_path(self) -> list[str]:
        return list(self._details["searchPath"])

    @property
    def resolved_action(self) -> Any:
        return self._details.get("resolvedAction", self.action)

    @resolved_action.setter
    def resolved_action(self, _name: str) -> None:
        """Ansible's constructor and `copy` set it."""


class DescribedHandler(DescribedTask, Handler):  # type: ignore[misc]
    pass


class DescribedInclude(DescribedTask, TaskInclude):  # type: ignore[misc]
    """Ansible's callbacks print no result for a task of this class."""


def described_task(details: Message, files: Any, play: Any = None) -> Any:
    kind = DescribedHandler if details.get("handler") else DescribedTask
    task = (DescribedInclude if details.get("control", "meta") != "meta" else kind)()
    task._details, task._loader, task._uuid = details, files, details["uuid"]
    task._role = details.get("role") and Role(**details["role"])
    for name, value in details["keywords"].items():
        setattr(task, name, value)
    if play is None:
        play = Play()
        play._uuid = details["playUuid"]
    task._parent = Block(play=play)
    return task
