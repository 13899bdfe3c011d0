"""Turns deployctl's events, which are masked already, into the calls that a callback plugin expects."""

import copy
import os
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

from ansible.executor.stats import AggregateStats
from ansible.inventory.host import Host
from ansible.inventory.manager import InventoryManager
from ansible.playbook import Playbook
from ansible.playbook.play import Play

from .callback_variables import ReadFiles, Variables
from .channel import Message
from .loading import file_loader
from .task_objects import described_task

Call = tuple[str, tuple[Any, ...], Message]

STATISTICS = {"unreachable": "dark", "failed": "failures"}
AD_HOC = "__adhoc_playbook__"


class Result:
    """What a callback may use of a task's result. Ansible's own class is made differently in each version."""

    exception = None
    warnings = deprecations = ()

    def __init__(self, host: Any, task: Any, values: Message, status: str, problem: str | None) -> None:
        self.host = self._host = host
        self.task = self._task = task
        self.result = self._result = values
        self.task_name = task.get_name()
        self._status, self.problem = status, problem

    @property
    def task_fields(self) -> Any:
        return self.task.dump_attrs()

    _task_fields = task_fields

    def apart(self) -> "Result":
        """For a second call, as a plugin may alter what it is given."""
        return Result(self.host, self.task, copy.deepcopy(self.result), self._status, self.problem)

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


def job_ending(result: Result) -> Iterator[Call]:
    """Of a task with `async` that has waited for its job."""
    values = result.result
    if values.get("finished") and "ansible_job_id" in values and not result.task.action.endswith("async_status"):
        has_failed = values.get("rc") if "failed_when_result" in values else result.is_failed()
        yield call(f"runner_on_async_{'failed' if has_failed else 'ok'}", result.apart())


class Translator:
    def __init__(self, setting: Message) -> None:
        self.flags = setting["flags"]
        self.playbook_path = next(iter(setting["playbooks"]), AD_HOC)
        self.files = file_loader(os.path.dirname(os.path.abspath(self.playbook_path)))
        self.files._FILE_CACHE = ReadFiles()
        self.inventory = InventoryManager(self.files, parse=False)
        self.play: Any = None
        self.tasks: dict[int, Any] = {}
        self.latest_task: Any = None
        # By host, the task that it is at and the arguments that were rendered for it.
        self.arguments: dict[str, tuple[int, Message]] = {}

    def calls(self, event: Message) -> Iterator[Call]:
        translate = getattr(self, event["type"].replace("-", "_"), None)
        return (translate(event) if translate else None) or iter([])

    def host(self, name: str) -> Any:
        return self.inventory.hosts.get(name) or Host(name)

    def task(self, event: Message) -> Any:
        return self.tasks[event["id"]]

    def result(self, event: Message) -> Any:
        task, values = copy.copy(self.task(event)), event["result"]
        # These may differ from host to host, and Ansible tells them by the task.
        task.delegate_to, task.no_log = event.get("delegate"), "censored" in values
        task.ignore_errors = event.get("forgiven") == "ignored" or (task.ignore_errors and None)
        task.loop = ["item"] if event["type"] == "item-result" or event.get("looped") else None
        rendered_for, arguments = self.arguments.pop(event["host"], (None, {}))
        if rendered_for == event["id"]:
            task.args = arguments
        extra: Message = {"_ansible_no_log": task.no_log} if task.no_log or not event.get("looped") else {}
        if task.no_log and event.get("looped"):
            extra["results"] = []
        if event.get("shown"):
            extra["_ansible_verbose_always"] = True
        if "label" in event:
            item = values.get(values.get("ansible_loop_var"))
            extra["_ansible_item_label"] = item if str(item) == event["label"] else event["label"]
        if task.delegate_to:
            extra["_ansible_delegated_vars"] = {"ansible_host": task.delegate_to}
        if event.get("diffs"):
            extra["diff"] = event["diffs"]
        status = event.get("status", "failed")
        return Result(self.host(event["host"]), task, {**values, **extra}, status, event.get("problem"))

    def play_description(self, event: Message) -> None:
        self.play = play = Play()
        play._uuid, play.hosts, play.check_mode = event["uuid"], event["pattern"], self.flags["check"]
        play._loader, play._variable_manager = self.files, Variables(self.inventory, event["uuid"])
        play.get_path = lambda: event["path"]
        self.files._FILE_CACHE.update(dict.fromkeys(map(os.path.abspath, event["files"])))

    def task_description(self, event: Message) -> None:
        self.tasks[event["id"]] = task = described_task(event, self.files, self.play)
        task.args = event["args"]

    def host_description(self, event: Message) -> None:
        self.arguments[event["host"]] = event["id"], event["args"]

    def notified(self, event: Message) -> Iterator[Call]:
        yield call("playbook_on_notify", described_task(event["task"], self.files, self.play), self.host(event["host"]))

    def run_start(self, _event: Message) -> Iterator[Call]:
        playbook = Playbook(self.files)
        playbook._file_name, playbook._basedir = self.playbook_path, self.files.get_basedir()
        yield call("playbook_on_start", playbook)

    def play_start(self, event: Message) -> Iterator[Call]:
        play = self.play
        play.name = "Ansible Ad-Hoc" if self.playbook_path == AD_HOC else event["name"]
        play.strategy = event.get("strategy", "linear")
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
        if task._details["handler"]:
            yield call("playbook_on_handler_task_start", task)
        else:
            yield call("playbook_on_task_start", task, is_conditional=False)

    def host_start(self, event: Message) -> Iterator[Call]:
        yield call("runner_on_start", self.host(event["host"]), self.task(event))

    def retry(self, event: Message) -> Iterator[Call]:
        attempts = {"attempts": event["attempt"], "retries": event["attempt"] + event["retriesLeft"]}
        yield call("runner_retry", self.result({**event, "result": {**event.get("result", {}), **attempts}}))

    def item_result(self, event: Message) -> Iterator[Call]:
        ending = {"changed": "ok", "unreachable": "failed"}.get(event["status"], event["status"])
        result = self.result(event)
        yield from job_ending(result)
        if event["diffs"] or (ending == "ok" and result.task.diff):
            yield call("on_file_diff", result.apart())
        yield call(f"runner_item_on_{ending}", result)

    def task_result(self, event: Message) -> Iterator[Call]:
        status, result = event["status"], self.result(event)
        yield from job_ending(result)
        if event["diffs"]:
            yield call("on_file_diff", result.apart())
        if status == "failed":
            yield call("runner_on_failed", result, ignore_errors=result.task.ignore_errors)
        else:
            yield call(f"runner_on_{'ok' if status == 'changed' else status}", result)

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
