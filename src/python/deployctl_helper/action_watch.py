"""Tells deployctl which files an action plugin reads, and before it first acts on the controller by itself."""

import os
import site
import sys
import tempfile
from typing import Any

from ansible import constants

from .action_requests import files_read, request, temporary_paths

ACTS = {
    *("subprocess.Popen", "os.system", "os.exec", "os.spawn", "os.posix_spawn"),
    *("socket.connect", "socket.sendto", "sqlite3.connect"),
}
# By event, the places among its arguments of the path that it alters and of the folder that this starts from.
WRITES = {
    "os.chmod": (0, 2),
    "os.chown": (0, 3),
    "os.link": (1, 3),
    "os.mkdir": (0, 2),
    "os.remove": (0, 1),
    "os.removexattr": (0, None),
    "os.rename": (1, 3),
    "os.rmdir": (0, 1),
    "os.setxattr": (0, None),
    "os.symlink": (1, 2),
    "os.truncate": (0, None),
    "os.utime": (0, 3),
    "shutil.rmtree": (0, None),
}
SYSTEM_FOLDERS = ("/dev", "/proc", "/sys")
SINKS = ["/dev/null", "/dev/tty", "/dev/stdout", "/dev/stderr", "/dev/fd"]


def is_within(path: str, folders: list[str]) -> bool:
    return any(f"{path}/".startswith(f"{folder}/") for folder in folders)


class Watch:
    def __init__(self) -> None:
        self.has_acted = False
        self.unwatched = [*SYSTEM_FOLDERS, os.path.dirname(os.__file__), *site.getsitepackages()]

    def hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in ("tempfile.mkstemp", "tempfile.mkdtemp"):
            temporary_paths.append(os.path.abspath(os.fsdecode(arguments[0])))
        elif event in ACTS:
            self.act()
        elif event == "open":
            self.touch(arguments[0], writes=bool(arguments[2] & (os.O_WRONLY | os.O_RDWR)), opens=True)
        elif event in WRITES:
            path, start = WRITES[event]
            if start is None or arguments[start] in (None, -1):
                self.touch(arguments[path], writes=True, opens=event == "os.mkdir")
            if event == "os.rename" and arguments[2] in (None, -1):
                self.touch(arguments[0], writes=True, opens=False)

    def touch(self, given: Any, writes: bool, opens: bool) -> None:
        if isinstance(given, int):
            return
        path = os.path.abspath(os.fsdecode(given))
        harmless = SINKS if writes else self.unwatched
        if is_within(path, [*temporary_paths, *harmless]) or (opens and os.path.isdir(path)):
            return
        if writes:
            self.act()
        elif os.path.isfile(path) and not path.endswith((".py", ".pyc")):
            files_read.append(path)

    def act(self) -> None:
        if not self.has_acted:
            request("act")
            self.has_acted = True


def install() -> None:
    # Finding the folder writes a file there.
    tempfile.gettempdir()
    temporary_paths.append(constants.DEFAULT_LOCAL_TMP)
    sys.addaudithook(Watch().hear)
