"""Makes a fork of the kept interpreter begin and end as a new process does."""

import atexit
import gc
import io
import os
import random
import signal
import sys
import threading

from .launch import run_module


def prepare_streams():
    # type: () -> None
    """Python's streams remember that /dev/null can seek, so they are made again while they are pipes."""
    if sys.version_info < (3,):  # noqa: UP036
        return
    reader, writer = os.pipe()
    for number, name in enumerate(["stdin", "stdout", "stderr"]):
        old, null = getattr(sys, name), os.dup(number)
        os.dup2(writer if number else reader, number)
        buffering = 0 if isinstance(old.buffer, io.FileIO) else -1
        binary = open(number, old.buffer.mode, buffering, closefd=False)  # noqa: SIM115
        getattr(binary, "raw", binary).name = old.name
        new = io.TextIOWrapper(binary, old.encoding, old.errors, "\n", old.line_buffering, buffering == 0)
        new.mode = old.mode  # type: ignore[misc]
        setattr(sys, name, new)
        setattr(sys, "__" + name + "__", new)
        os.dup2(null, number)
        os.close(null)
    os.close(reader)
    os.close(writer)


def take_streams(output, errors):
    # type: (int, int) -> None
    empty, writer = os.pipe()
    os.close(writer)
    for number, descriptor in enumerate([empty, output, errors]):
        os.dup2(descriptor, number)
        os.close(descriptor)


def reset_signals():
    # type: () -> None
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    # A shell has what it starts in the background ignore these two.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGQUIT, signal.SIG_DFL)


def has_finalizers(preloaded):
    # type: (frozenset[str]) -> bool
    """Whether the module has left anything that acts when it is destroyed, such as an open file or native code."""
    added = [getattr(sys.modules[name], "__dict__", {}) for name in set(sys.modules) - preloaded]
    if any(str(names.get("__file__")).endswith(".so") for names in added):
        return True
    return any(hasattr(kind, "__del__") or kind.__name__ == "CDLL" for kind in set(map(type, gc.get_objects())))


def end_quickly(status, preloaded):
    # type: (object, frozenset[str]) -> None
    """Taking the interpreter apart costs more than most modules do. This returns where that might have an effect."""
    if not isinstance(status, int) or not hasattr(gc, "freeze") or threading.active_count() > 1:
        return
    atexit._run_exitfuncs()
    if has_finalizers(preloaded):
        return
    for stream in (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__):
        if stream and not stream.closed:
            stream.flush()
    os._exit(status & 255)


def run(folder, name, arguments, preloaded):
    # type: (str, str, str, frozenset[str]) -> None
    # Later versions do this at every fork.
    if not hasattr(os, "register_at_fork"):
        random.seed()
    gc.enable()
    try:
        run_module(folder, name, arguments)
    except SystemExit as ending:
        end_quickly(0 if ending.code is None else ending.code, preloaded)
        raise
