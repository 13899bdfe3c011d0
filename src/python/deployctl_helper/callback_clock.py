"""A callback plugin works behind the run. The clock that it reads shows when its event happened."""

import datetime
import sys
import time
from types import ModuleType
from typing import Any


class Clock:
    def __init__(self) -> None:
        self.lag = 0.0
        self.latest = 0.0

    def go_to(self, moment: float) -> None:
        self.lag = max(0.0, time.time() - moment)

    def time(self) -> float:
        """It runs on while an event is dealt with, and never backwards."""
        self.latest = max(self.latest, time.time() - self.lag)
        return self.latest

    def behind(self) -> float:
        return time.time() - self.time()


clock = Clock()


class StandsForDatetime(type):
    def __instancecheck__(cls, instance: Any) -> bool:
        return isinstance(instance, datetime.datetime)


class Datetime(datetime.datetime, metaclass=StandsForDatetime):
    @classmethod
    def now(cls, tz: datetime.tzinfo | None = None) -> Any:
        return datetime.datetime.fromtimestamp(clock.time(), tz)

    @classmethod
    def utcnow(cls) -> Any:
        return cls.now(datetime.timezone.utc).replace(tzinfo=None)  # noqa: UP017 - Ansible may have Python 3.10


def altered(module: ModuleType, **changes: Any) -> ModuleType:
    copy = ModuleType(module.__name__)
    vars(copy).update(vars(module), **changes)
    return copy


def set_back(plugin: type) -> None:
    """Only the plugin's own files get this clock. The libraries that it calls may need the true one, to sign requests."""
    readings = {
        "time": clock.time,
        "monotonic": lambda: time.monotonic() - clock.behind(),
        "perf_counter": lambda: time.perf_counter() - clock.behind(),
        "localtime": lambda seconds=None: time.localtime(clock.time() if seconds is None else seconds),
        "gmtime": lambda seconds=None: time.gmtime(clock.time() if seconds is None else seconds),
        "strftime": lambda form, moment=None: time.strftime(form, moment or time.localtime(clock.time())),
    }
    stand_ins = {
        id(time): altered(time, **readings),
        id(datetime): altered(datetime, datetime=Datetime),
        id(datetime.datetime): Datetime,
        **{id(getattr(time, name)): reading for name, reading in readings.items()},
    }
    for each in plugin.__mro__[:-1]:
        names = vars(sys.modules[each.__module__]) if each.__module__ in sys.modules else {}
        names.update({name: stand_ins[id(value)] for name, value in names.items() if id(value) in stand_ins})
