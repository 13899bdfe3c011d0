import json
from typing import Any

from ansible.plugins.callback import CallbackBase


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "notification"

    def note(self, *words: Any) -> None:
        with open("diary.jsonl", "a") as file:
            print(json.dumps(words), file=file)

    def v2_playbook_on_play_start(self, play: Any) -> None:
        self.note("play", play.get_name())

    def v2_playbook_on_task_start(self, task: Any, is_conditional: bool) -> None:
        self.note("task", task.get_name())

    def v2_playbook_on_handler_task_start(self, task: Any) -> None:
        self.note("handler", task.get_name())

    def v2_runner_on_ok(self, result: Any) -> None:
        self.note("ok", result._host.get_name(), result.is_changed(), result._result.get("stdout"))

    def v2_runner_item_on_ok(self, result: Any) -> None:
        self.note("item", result._result["item"])

    def v2_runner_on_failed(self, result: Any, ignore_errors: bool = False) -> None:
        self.note("failed", result._result["msg"], ignore_errors)

    def v2_runner_on_skipped(self, result: Any) -> None:
        raise ValueError("a mistake of the plugin's")

    def v2_playbook_on_stats(self, stats: Any) -> None:
        self.note("stats", stats.summarize("a"), stats.custom)
