"""Tells whether a new interpreter would still be the same as this one."""

import marshal
import os
import site
import sys

# In the modules' folder. It grows whenever a file there is replaced, as by a role's own module_utils.
REPLACED = "replaced"
# What the C library and the dynamic linker read once for a process.
SYSTEM_FILES = [
    "/etc/crypto-policies/back-ends/opensslcnf.config",
    "/etc/ld.so.cache",
    "/etc/ld.so.preload",
    "/etc/localtime",
    "/etc/pki/tls/openssl.cnf",
    "/etc/selinux/config",
    "/etc/ssl/openssl.cnf",
    "/usr/lib/locale",
    "/usr/lib/locale/locale-archive",
]


def identity(path):
    # type: (str) -> tuple[float, ...] | None
    try:
        found = os.stat(path)
    except OSError:
        return None
    return found.st_dev, found.st_ino, found.st_size, found.st_mtime, found.st_ctime


def package_folders():
    # type: () -> list[str]
    """With those that do not exist yet, and so are not on the path."""
    # The `site` of an old virtualenv has no such function.
    return sys.path + getattr(site, "getsitepackages", list)() + [site.USER_SITE or ""]


def path_files(folder):
    # type: (str) -> list[str]
    try:
        return [os.path.join(folder, name) for name in os.listdir(folder) if name.endswith(".pth")]
    except OSError:
        return []


def loaded_files():
    # type: () -> list[str]
    # Asking a lazy module for an attribute would load it.
    files = [getattr(module, "__dict__", {}).get("__file__") for module in list(sys.modules.values())]
    return [file[:-1] if file.endswith(".pyc") else file for file in files if file]


class Sources:
    """The interpreter's program, all that it has imported, and the folders where a package may appear."""

    def __init__(self, own_folder):
        # type: (str) -> None
        folders = [folder for folder in package_folders() if folder != own_folder]
        files = [file for file in loaded_files() if not file.startswith(own_folder + "/")]
        files += [file for folder in folders for file in path_files(folder)]
        files += [sys.executable, os.path.join(sys.prefix, "pyvenv.cfg"), os.path.join(own_folder, REPLACED)]
        # Two objects in place of hundreds, since each page that is touched after a fork costs a fault.
        self.paths = "\0".join(set(SYSTEM_FILES + folders + files))
        self.seen = self.state()

    def state(self):
        # type: () -> bytes
        # `platform` remembers the host's name. Later formats than 2 depend on reference counts.
        return marshal.dumps([tuple(os.uname())] + [identity(path) for path in self.paths.split("\0")], 2)

    def have_changed(self):
        # type: () -> bool
        return self.state() != self.seen


def is_this_program(path):
    # type: (str) -> bool
    """A wrapper, such as a version manager's shim, may choose another Python or environment each time."""
    return identity(path) is not None and identity(path) == identity(sys.executable)
