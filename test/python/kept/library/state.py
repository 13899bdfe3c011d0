"""Returns what a module can tell about the process that it starts in."""

import json
import locale
import os
import signal
import sys
import tempfile
import threading
import time

from ansible.module_utils import basic


def is_open(descriptor):
    return os.path.exists("/proc/self/fd/" + str(descriptor)) and os.readlink("/proc/self/fd/" + str(descriptor))[:5]


def has_children():
    try:
        return bool(os.waitpid(-1, os.WNOHANG))
    except OSError:
        return False


module = basic.AnsibleModule({})
streams = [sys.stdin, sys.stdout, sys.stderr]
module.exit_json(
    parent=os.getppid(),
    state={
        "environment": {name: text for name, text in os.environ.items() if name not in ("_", "SHLVL")},
        "folders": [os.getcwd(), tempfile.gettempdir(), os.path.expanduser("~"), sys.path[1:]],
        "umask": os.umask(0),
        "descriptors": sorted(filter(None, map(is_open, range(32)))),
        "streams": [[each.name, each.encoding, hasattr(each, "seekable") and each.seekable()] for each in streams],
        "input": sys.stdin.read(),
        "arguments": len(sys.argv),
        "signals": [str(signal.getsignal(number)) for number in range(1, 32)] + [signal.set_wakeup_fd(-1)],
        "locale": [locale.getpreferredencoding(), sys.getfilesystemencoding(), time.tzname],
        "others": [threading.active_count(), has_children()],
        "leaks": [hasattr(basic, "leaked"), json.loads.__name__],
    },
)
