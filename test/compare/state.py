"""Makes and reads the folders of a batch of cases: state.py make|read CASES.json ANSWER.json"""

import fcntl
import grp
import hashlib
import io
import json
import os
import pwd
import stat
import struct
import subprocess
import sys
import tarfile
import time
import zipfile

MADE_AT = 1_600_000_000
RECENT_SECONDS = 86_400
SHOWN_BYTES = 4096
ACL_TAGS = {1: "u", 2: "u", 4: "g", 8: "g", 16: "m", 32: "o"}
GET_FLAGS = 0x80086601
FLAGS = {0x10: "i", 0x20: "a", 0x40: "d", 0x80: "A"}
TAR_TYPES = {"file": tarfile.REGTYPE, "directory": tarfile.DIRTYPE, "link": tarfile.SYMTYPE, "hard": tarfile.LNKTYPE}


def content_of(entry):
    return entry.get("content", "").encode("latin-1")


def mode_of(member):
    return int(member.get("mode", {"directory": "755", "link": "777"}.get(member["kind"], "644")), 8)


def ids_of(owner):
    user, group = owner.split(":")
    uid = int(user) if user.isdigit() else pwd.getpwnam(user).pw_uid
    return uid, int(group) if group.isdigit() else grp.getgrnam(group).gr_gid


def write_zip(path, members):
    with zipfile.ZipFile(path, "w") as archive:
        for member in members:
            kind = {"directory": stat.S_IFDIR, "link": stat.S_IFLNK}.get(member["kind"], stat.S_IFREG)
            name = member["path"] + ("/" if kind == stat.S_IFDIR else "")
            info = zipfile.ZipInfo(name, time.gmtime(member.get("mtime", MADE_AT))[:6])
            info.external_attr = (kind | mode_of(member)) << 16
            archive.writestr(info, member.get("target") or content_of(member))


def write_tar(path, members, compression):
    time.time, clock = lambda: MADE_AT, time.time  # gzip would put the time in its header.
    with tarfile.open(path, f"w:{compression}", format=tarfile.GNU_FORMAT) as archive:
        for member in members:
            info = tarfile.TarInfo(member["path"])
            info.type, info.mode, info.mtime = TAR_TYPES[member["kind"]], mode_of(member), member.get("mtime", MADE_AT)
            info.uid, info.gid = ids_of(member.get("owner", "0:0"))
            info.linkname, info.size = member.get("target", ""), len(content_of(member))
            archive.addfile(info, io.BytesIO(content_of(member)))
    time.time = clock


def make_folder(path, owner):
    if not os.path.isdir(path):
        make_folder(os.path.dirname(path), owner)
        os.mkdir(path)
        os.chown(path, *ids_of(owner))


def make_entry(folder, entry, owner):
    path, kind = os.path.normpath(os.path.join(folder, entry["path"])), entry["kind"]
    make_folder(path if kind == "directory" else os.path.dirname(path), owner)
    if kind != "directory" and os.path.lexists(path):
        return
    if kind == "hard":
        os.link(os.path.join(folder, entry["target"]), path)
        return
    if kind == "link":
        os.symlink(entry["target"], path)
    elif kind == "fifo":
        os.mkfifo(path)
    elif kind == "file":
        with open(path, "wb") as file:
            file.write(content_of(entry))
    elif entry.get("format") == "zip":
        write_zip(path, entry.get("members", []))
    elif kind == "archive":
        write_tar(path, entry.get("members", []), entry["format"].replace("tar", ""))
    os.lchown(path, *ids_of(entry.get("owner", owner)))
    if "mode" in entry:
        os.chmod(path, int(entry["mode"], 8))
    if "acl" in entry:
        subprocess.run(["setfacl", "-m", entry["acl"], path], check=True)
    os.utime(path, (entry.get("mtime", MADE_AT),) * 2, follow_symlinks=False)


def run_script(script, folder):
    where = folder if os.path.isdir(folder) else "/"
    return subprocess.run(["sh", "-c", script], cwd=where, stdin=subprocess.DEVNULL, capture_output=True, check=False)


def make(case):
    errors = []
    make_folder(case["folder"], case["owner"])
    for entry in case["files"]:
        try:
            make_entry(case["folder"], entry, case["owner"])
        except OSError as error:
            errors.append(str(error))
    for script in case["setup"]:
        done = run_script(script, case["folder"])
        if done.returncode:
            errors.append(f"{script}: {done.stderr.decode('latin-1')}")
    return errors


def attribute_text(name, value):
    if not name.startswith("system.posix_acl"):
        return value.hex()
    entries = struct.iter_unpack("<HHi", value[4:])
    return ",".join(f"{ACL_TAGS[tag]}:{'' if who < 0 else who}:{bits}" for tag, bits, who in entries)


def flags_of(path):
    descriptor = os.open(path, os.O_RDONLY | os.O_NOATIME)
    try:
        (bits,) = struct.unpack("l", fcntl.ioctl(descriptor, GET_FLAGS, bytes(8)))
    except OSError:
        bits = 0
    os.close(descriptor)
    return "".join(letter for bit, letter in FLAGS.items() if bits & bit)


def time_of(seconds):
    return "now" if abs(time.time() - seconds) < RECENT_SECONDS else int(seconds)


def describe(path):
    facts = os.lstat(path)
    kind = stat.filemode(facts.st_mode)[0].replace("-", "f")
    found = {"kind": kind, "mode": f"{stat.S_IMODE(facts.st_mode):o}", "owner": f"{facts.st_uid}:{facts.st_gid}"}
    if kind == "l":
        return {**found, "target": os.readlink(path)}
    # Reading a file or filling a folder moves these times too, so only one that was set on purpose counts.
    for name, seconds in (("atime", facts.st_atime), ("mtime", facts.st_mtime)):
        if (kind, name) == ("f", "mtime") or time_of(seconds) not in ("now", MADE_AT):
            found[name] = time_of(seconds)
    if kind == "f":
        with open(os.open(path, os.O_RDONLY | os.O_NOATIME), "rb") as file:
            content = file.read()
        found["content"] = content.decode("latin-1") if len(content) <= SHOWN_BYTES else hashlib.sha1(content).hexdigest()
        found["links"] = facts.st_nlink
    if kind in "fd" and (flags := flags_of(path)):
        found["flags"] = flags
    for name in os.listxattr(path):
        found[name.replace("system.posix_acl_", "acl_")] = attribute_text(name, os.getxattr(path, name))
    return found


def walk(folder, name):
    path = os.path.join(folder, name)
    if os.path.lexists(path):
        found = describe(path)
        yield name, found
        if found["kind"] == "d":
            descriptor = os.open(path, os.O_RDONLY | os.O_NOATIME)
            children = sorted(os.listdir(descriptor))
            os.close(descriptor)
            for child in children:
                yield from walk(folder, os.path.normpath(os.path.join(name, child)))


def read(case):
    state = dict(walk(case["folder"], "."))
    for name, script in case["probes"].items():
        state[f"probe:{name}"] = {"output": run_script(script, case["folder"]).stdout.decode("latin-1")}
    return state


if __name__ == "__main__":
    verb, cases_file, answer_file = sys.argv[1:]
    os.umask(0o022)
    with open(cases_file, encoding="utf-8") as cases, open(answer_file, "w", encoding="utf-8") as answer:
        json.dump([{"make": make, "read": read}[verb](case) for case in json.load(cases)], answer)
