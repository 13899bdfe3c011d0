"""Turns deployctl's events, which are masked already, into the calls that a callback plugin expects."""

import os
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

from ansible.executor.stats import AggregateStats
from ansible.inventory.host import Host
from ansible.inventory.manager import InventoryManager
from ansible.playbook import Playbook
from ansible.playbook.block import Block
from ansible.playbook.play import Play
from ansible.vars.manager import VariableManager

from .action_objects import DescribedTask
from .channel import Message
from .loading import file_loader

Call = tuple[str, tuple[Any, ...], Message]

STATISTICS = {"unreachable": "dark", "failed": "failures"}


class Result:
    """What a callback may use of a task's result. Ansible's own class is made differently in each version."""

    exception = None
    warnings = deprecations = ()

    def __init__(self, host: Any, task: Any, values: Message, status: str) -> None:
        self.host = self._host = host
        self.task = self._task = task
        self.result = self._result = values
        self.task_name = task.get_name()
        self._status = status

    @property
    def task_fields(self) -> Any:
        return self.task.dump_attrs()

    _task_fields = task_fields

    def is_changed(self) -> bool:
        return bool(self._result.get("changed", self._status == "changed"))

    def is_failed(self) -> bool:
        return self._status == "failed"

    def is_skipped(self) -> bool:
        return self._status == "skipped"

    def is_unreachable(self) -> bool:
        return self._status == "unreachable"


def call(method: str, *positional: Any, **named: Any) -> Call:
    return f"v2_{method}", positional, named


class Translator:
    def __init__(self, setting: Message) -> None:
        self.setting = setting
        self.playbook_path = setting["playbooks"][0]
        self.files = file_loader(os.path.dirname(os.path.abspath(self.playbook_path)))
        self.inventory = InventoryManager(self.files, parse=False)
        self.variables = VariableManager(self.files, self.inventory)
        self.play: Any = None
        self.tasks: dict[int, Any] = {}
        self.latest_task: Any = None

    def calls(self, event: Message) -> Iterator[Call]:
        translate = getattr(self, event["type"].replace("-", "_"), None)
        return translate(event) if translate else iter([])

    def host(self, name: str) -> Any:
        return self.inventory.hosts.get(name) or Host(name)

    def task(self, event: Message) -> Any:
        given = event["task"]
        if given["id"] not in self.tasks:
            keywords = {**given["keywords"], "check_mode": self.setting["check"], "diff": self.setting["diff"]}
            task = DescribedTask.of({**given, "keywords": keywords, "searchPath": []}, self.files)
            task._parent = Block(play=self.play)
            self.tasks[given["id"]] = task
        return self.tasks[given["id"]]

    def result(self, event: Message) -> Any:
        task, values = self.task(event), event["result"]
        # These may differ from host to host, and Ansible tells them by the task.
        task.delegate_to, task.no_log = event.get("delegate"), "censored" in values
        task.ignore_errors = event.get("forgiven") == "ignored"
        task.loop = [] if event["type"] == "task-result" and not event.get("looped") else ["item"]
        extra = {"_ansible_no_log": task.no_log}
        if event.get("shown"):
            extra["_ansible_verbose_always"] = True
        if "label" in event:
            extra["_ansible_item_label"] = event["label"]
        if task.delegate_to:
            extra["_ansible_delegated_vars"] = {"ansible_host": task.delegate_to}
        if event.get("diffs"):
            extra["diff"] = event["diffs"]
        return Result(self.host(event["host"]), task, {**values, **extra}, event.get("status", "failed"))

    def run_start(self, _event: Message) -> Iterator[Call]:
        playbook = Playbook(self.files)
        playbook._file_name, playbook._basedir = self.playbook_path, self.files.get_basedir()
        yield call("playbook_on_start", playbook)

    def play_start(self, event: Message) -> Iterator[Call]:
        self.play = play = Play()
        play.name, play.hosts, play.check_mode = event["name"], event.get("pattern", []), self.setting["check"]
        play.strategy = event.get("strategy", "linear")
        play._loader, play._variable_manager = self.files, self.variables
        play.get_path = lambda: event.get("path", "")
        for name in event["hosts"]:
            self.inventory.add_host(name, "all")
        self.inventory.clear_caches()
        yield call("playbook_on_play_start", play)
        if not event["hosts"]:
            yield call("playbook_on_no_hosts_matched")

    def no_hosts_left(self, _event: Message) -> Iterator[Call]:
        yield call("playbook_on_no_hosts_remaining")

    def task_start(self, event: Message) -> Iterator[Call]:
        self.latest_task = task = self.task(event)
        if event["task"]["handler"]:
            yield call("playbook_on_handler_task_start", task)
        else:
            yield call("playbook_on_task_start", task, is_conditional=False)

    def host_start(self, event: Message) -> Iterator[Call]:
        yield call("runner_on_start", self.host(event["host"]), self.task(event))

    def retry(self, event: Message) -> Iterator[Call]:
        attempts = {"attempts": event["attempt"], "retries": event["attempt"] + event["retriesLeft"]}
        yield call("runner_retry", self.result({**event, "result": attempts}))

    def item_result(self, event: Message) -> Iterator[Call]:
        if event["diffs"]:
            yield call("on_file_diff", self.result(event))
        ending = {"changed": "ok", "unreachable": "failed"}.get(event["status"], event["status"])
        yield call(f"runner_item_on_{ending}", self.result(event))

    def task_result(self, event: Message) -> Iterator[Call]:
        status = event["status"]
        if event["diffs"]:
            yield call("on_file_diff", self.result(event))
        if status == "failed":
            yield call("runner_on_failed", self.result(event), ignore_errors=event.get("forgiven") == "ignored")
        else:
            yield call(f"runner_on_{'ok' if status == 'changed' else status}", self.result(event))

    def included(self, event: Message) -> Iterator[Call]:
        hosts, item = [self.host(name) for name in event["hosts"]], {"item": event["label"]} if "label" in event else {}
        file = SimpleNamespace(_filename=event["source"], _hosts=hosts, _task=self.latest_task, _vars=item, _args={})
        yield call("playbook_on_include", file)

    def run_end(self, event: Message) -> Iterator[Call]:
        statistics = AggregateStats()
        for host, counts in event["recap"].items():
            statistics.processed[host] = 1
            for name, count in counts.items():
                if count:
                    getattr(statistics, STATISTICS.get(name, name))[host] = count
        statistics.custom = event.get("stats", {})
        yield call("playbook_on_stats", statistics)
