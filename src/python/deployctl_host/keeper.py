"""The kept interpreter: a child of one kept shell, which forks for each call. kept-python.sh is its other half."""

import errno
import fcntl
import gc
import os
import select
import signal
import sys
import time

from . import forked, sources

# The shell's own output, its input, and the three FIFOs. The first is only held, so that the shell's channel stays open
# until this process is gone. The second is never read: it hangs up when the controller lets go of the shell.
CHANNEL, LIFELINE, CALLS, REPLIES, ERRORS = 3, 5, 6, 7, 8
POLLRDHUP = 0x2000 if sys.platform.startswith("linux") else 0

PRELOADED = [
    "ansible.module_utils.basic",
    "pkgutil",
    # Since 2.19, a module loads these when it reads its arguments and when it prints its result.
    "ansible.module_utils._internal._json._profiles._module_legacy_c2m",
    "ansible.module_utils._internal._json._profiles._module_legacy_m2c",
]
EMPTY_PACKAGES = ("ansible.legacy", "ansible.modules")
IDLE_SECONDS = 60
# How long processes that a module left behind may go on adding to its output, as after a command.
LINGER_SECONDS = 1
# How long a module may go on without its connection, which it may have cut itself by restarting sshd.
GRACE_SECONDS = 2
CHUNK_BYTES = 65536
LINES_OF_CALL = 4
# A shell reads byte by byte, which beyond this costs more than to start a program.
SHORT_BYTES = 2048
PLAIN_BYTES = bytes(bytearray(range(32, 127))) + b"\n"

# A module may set the clock.
now = getattr(time, "monotonic", time.time)


def preload():
    # type: () -> None
    for name in PRELOADED:
        try:
            __import__(name)
        except (Exception, SystemExit):  # noqa: BLE001 - the module will meet it too, and report it
            break
    sys.stdout.flush()
    sys.stderr.flush()


def forget_listings(folder):
    # type: (str) -> None
    """More code will come to the folder."""
    for path in [path for path in sys.path_importer_cache if path.startswith(folder)]:
        del sys.path_importer_cache[path]


def write(descriptor, data):
    # type: (int, bytes) -> None
    for start in range(0, len(data), CHUNK_BYTES):
        chunk = data[start : start + CHUNK_BYTES]
        while chunk:
            chunk = chunk[os.write(descriptor, chunk) :]


def reply(status, printed, error_bytes, is_last):
    # type: (int, bytes, int, bool) -> bytes
    """A line for the shell's `read`. Short and plain output stands in it, for `printf %b`; other output follows it."""
    is_short = len(printed) <= SHORT_BYTES and printed.endswith(b"\n") and not printed.translate(None, PLAIN_BYTES)
    short, rest = (printed.replace(b"\\", b"\\\\").replace(b"\n", b"\\n"), b"") if is_short else (b"", printed)
    numbers = " ".join(map(str, [status, len(rest), error_bytes, int(is_last)]))
    return numbers.encode() + b" =" + short + b"\n" + rest


class Keeper:
    def __init__(self, folder, output_limit):
        # type: (str, int) -> None
        self.output_limit = output_limit
        self.shell = os.getppid()
        self.is_calling = False
        self.abandoned_at = None  # type: float | None
        # The folder may be gone by the time that it is needed.
        with open(os.path.join(folder, "deployctl_host", "processes.sh")) as file:
            self.stopping = file.read()
        self.child_ended, self.wakeup = os.pipe()
        fcntl.fcntl(self.wakeup, fcntl.F_SETFL, os.O_NONBLOCK)
        signal.set_wakeup_fd(self.wakeup)
        signal.signal(signal.SIGCHLD, lambda *_: None)

    def readable(self, descriptors, seconds=1.0):
        # type: (list[int], float) -> list[int]
        """Does not return once the controller or the shell has gone, and a running module has had its grace."""
        poller = select.poll()
        if self.abandoned_at is None:
            poller.register(LIFELINE, POLLRDHUP)
        elif not self.is_calling or now() >= self.abandoned_at + GRACE_SECONDS:
            self.end()
        for descriptor in descriptors:
            poller.register(descriptor, select.POLLIN)
        try:
            ready = [descriptor for descriptor, _ in poller.poll(max(seconds, 0) * 1000)]
        except select.error as error:  # noqa: UP024 - it is no OSError in Python 2
            if error.args[0] != errno.EINTR:
                raise
            ready = []
        if self.abandoned_at is None and (LIFELINE in ready or os.getppid() != self.shell):
            self.abandoned_at = now()
            return []
        return ready

    def end(self):
        # type: () -> None
        """Hangs up on a running module, as Ansible's terminal does. apt then still finishes its installation."""
        if self.is_calling:
            script = self.stopping + "\ndc_process_signal $PPID $$ HUP"
            os.spawnve(os.P_WAIT, "/bin/sh", ["sh", "-c", script], {"PATH": "/usr/bin:/bin"})
        os._exit(0)

    def receive(self):
        # type: () -> list[str]
        chunks, lines, deadline = [], 0, now() + IDLE_SECONDS
        while lines < LINES_OF_CALL:
            if self.readable([CALLS]):
                chunks.append(os.read(CALLS, CHUNK_BYTES))
                lines += chunks[-1].count(b"\n")
            elif not chunks and now() > deadline:
                self.end()
        return b"".join(chunks).decode("utf-8", "replace").split("\n")[:LINES_OF_CALL]

    def collect(self, child, pipes):
        # type: (int, list[int]) -> tuple[int, list[bytes]]
        """The child's status as a shell gives it, and what came through each pipe."""
        chunks = {pipe: [] for pipe in pipes}  # type: dict[int, list[bytes]]
        unended, size, status, deadline = list(pipes), 0, None, float("inf")
        while (status is None or unended) and size <= self.output_limit and now() < deadline:
            for descriptor in self.readable(unended + [self.child_ended], min(1, deadline - now())):
                chunk = os.read(descriptor, CHUNK_BYTES)
                if descriptor in chunks:
                    chunks[descriptor].append(chunk)
                    size += len(chunk)
                if not chunk:
                    unended.remove(descriptor)
            ended, how = os.waitpid(child, os.WNOHANG) if status is None else (0, 0)
            if ended:
                status = 128 + os.WTERMSIG(how) if os.WIFSIGNALED(how) else os.WEXITSTATUS(how)
                deadline = now() + LINGER_SECONDS
        # Of output beyond the limit, the controller learns by getting it. It then ends the shell and all below it.
        self.is_calling = status is None
        return status or 0, [b"".join(chunks[pipe]) for pipe in pipes]

    def fork(self, is_last):
        # type: (bool) -> tuple[int, int] | None
        """Gives the child its stdout and stderr. In the parent, it returns once the call has been answered."""
        (output, output_writer), (errors, errors_writer) = os.pipe(), os.pipe()
        write(REPLIES, b"taken\n")
        child = os.fork()
        if child == 0:
            signal.set_wakeup_fd(-1)
            for descriptor in (CHANNEL, LIFELINE, CALLS, REPLIES, ERRORS, self.child_ended, self.wakeup, output, errors):
                os.close(descriptor)
            return output_writer, errors_writer
        self.is_calling = True
        os.close(output_writer)
        os.close(errors_writer)
        status, (printed, complained) = self.collect(child, [output, errors])
        write(REPLIES, reply(status, printed, len(complained), is_last))
        write(ERRORS, complained)
        os.close(output)
        os.close(errors)
        return None


def main(folder, output_limit):
    # type: (str, str) -> None
    """Returns only in a fork, after its module. To end before a call is taken is to ask for a new interpreter."""
    # A wrapper such as sudo closes them.
    for descriptor in (CHANNEL, LIFELINE, CALLS, REPLIES, ERRORS):
        os.fstat(descriptor)
    gc.disable()
    forked.prepare_streams()
    preload()
    keeper, started_from, preloaded = Keeper(folder, int(output_limit)), sources.Sources(folder), frozenset(sys.modules)
    forget_listings(folder)
    # The forks' collections then leave these objects, and so their pages, alone.
    getattr(gc, "freeze", gc.enable)()
    purpose = None
    while True:
        program, key, name, arguments = keeper.receive()
        if purpose and (purpose != (program, key) or started_from.have_changed()):
            keeper.end()
        purpose, is_last = (program, key), not sources.is_this_program(program)
        package = str(name.rpartition(".")[0])
        if package in EMPTY_PACKAGES and package not in sys.modules:
            __import__(package)
            forget_listings(folder)
        streams = keeper.fork(is_last)
        if streams:
            forked.take_streams(*streams)
            forked.reset_signals()
            return forked.run(folder, str(name), arguments, preloaded)
        if is_last:
            keeper.end()
