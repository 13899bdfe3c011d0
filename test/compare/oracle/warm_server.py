"""Runs Ansible's commands in a lab host as a login would: warm_server.py SOCKET LIBRARY

A module is Ansible's own payload, run in a fork of this interpreter, which has imported module_utils already.
"""

import atexit
import gc
import importlib
import json
import os
import pwd
import re
import signal
import socket
import sys

PRELOADED = [
    *("ansible.module_utils.basic", "ansible.module_utils.urls", "ansible.module_utils._internal._ansiballz._loader"),
    *("ansible.module_utils._internal._json._profiles._module_legacy_c2m", "ansible.modules"),
    *("ansible.module_utils._internal._json._profiles._module_legacy_m2c", "runpy", "zipfile", "pathlib"),
]
# Slow to import, each by a path that only the hosts prepared for its modules have.
LIBRARIES = {"/root/.kube/config": "kubernetes.dynamic", "/srv/deb": "apt.debfile", "/srv/rpm": "dnf.cli"}
BARE_PYTHON = re.compile(r"/bin/sh -c '?/usr/bin/python3( && sleep 0)?'?")
ROOT_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
USER_PATH = "/usr/local/bin:/usr/bin:/bin:/usr/games"


def log_in(name):
    user = pwd.getpwnam(name)
    os.initgroups(name, user.pw_gid)
    os.setgid(user.pw_gid)
    os.setuid(user.pw_uid)
    os.chdir(user.pw_dir)
    os.environ.update(HOME=user.pw_dir, PWD=user.pw_dir, USER=name, LOGNAME=name, SHELL=user.pw_shell)
    os.environ["PATH"] = USER_PATH if user.pw_uid else ROOT_PATH


def answer(connection):
    """Returns only in the process that is to run a module, with its payload."""
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    request = json.loads(connection.makefile("rb").readline())
    streams = [os.memfd_create(name) for name in ("stdin", "stdout", "stderr")]
    given = request["input"].encode("latin-1")
    is_module = BARE_PYTHON.fullmatch(request["command"])
    os.pwrite(streams[0], b"" if is_module else given, 0)
    child = os.fork()
    if child == 0:
        connection.close()
        for number, stream in enumerate(streams):
            os.dup2(stream, number)
        log_in(request["user"])
        if is_module:
            return given
        os.execv("/bin/sh", ["sh", "-c", request["command"]])
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    output = [os.pread(stream, os.fstat(stream).st_size, 0).decode("latin-1") for stream in streams[1:]]
    connection.sendall(json.dumps([status, *output]).encode() + b"\n")
    os._exit(0)


def serve(address, library):
    os.closerange(3, 1024)  # As sshd does.
    sys.path[0] = library
    for name in PRELOADED:
        importlib.import_module(name)
    for sign, name in LIBRARIES.items():
        if os.path.exists(sign):
            importlib.import_module(name)
    gc.freeze()
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(address)
    listener.listen()
    if os.fork():
        os._exit(0)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while True:
        connection, _ = listener.accept()
        if os.fork() == 0:
            listener.close()
            return answer(connection)
        connection.close()


payload = serve(*sys.argv[1:])
sys.argv = [""]
try:
    exec(compile(payload, "<stdin>", "exec"))  # noqa: S102
except SystemExit as end:
    # All that an ordinary end does, but for taking the interpreter apart.
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(end.code if isinstance(end.code, int) else int(end.code is not None))
