"""What node-prep.yml does on a converged host, as a pyinfra deploy."""

import json
import re
from io import StringIO
from pathlib import Path

from jinja2 import Environment
from pyinfra import host, inventory
from pyinfra.facts.files import File, FileContents
from pyinfra.facts.hardware import Memory
from pyinfra.facts.server import Command, Kernel
from pyinfra.operations import files, server

BASE = "/opt/bench"
VIP = "10.77.200.1"
TEMPLATES = Path(__file__).parent / "templates"
DIRECTORIES = ["manifests", "pki", "pki/etcd", "conf.d", "bin", "volumes", "log", "state"]
KERNEL_SETTINGS = {
    "net.ipv4.ip_forward": 1,
    "net.bridge.bridge-nf-call-iptables": 1,
    "fs.inotify.max_user_instances": 8192,
    "vm.overcommit_memory": 1,
    "kernel.panic": 10,
}


def write(path, text, mode):
    return files.put(src=StringIO(text), dest=f"{BASE}/{path}", mode=mode)


def render(name, **variables):
    environment = Environment(trim_blocks=True, keep_trailing_newline=True)
    environment.filters["to_json"] = json.dumps
    return environment.from_string((TEMPLATES / name).read_text()).render(inventory_hostname=host.name, **variables)


assert host.get_fact(Kernel) == "Linux"
host.get_fact(Memory)
names = [each.name for each in inventory]
addresses = {each.name: {"node_ip": each.data.ssh_hostname} for each in inventory}
node_ip, node_index = host.data.ssh_hostname, names.index(host.name)

for directory in DIRECTORIES:
    files.directory(path=f"{BASE}/{directory}", mode="755")
for number in range(10):
    files.directory(path=f"{BASE}/volumes/vol{number:02}", user="ops", mode="750")
for key, value in KERNEL_SETTINGS.items():
    files.line(path=f"{BASE}/conf.d/sysctl.conf", line=f"^{re.escape(key)} = .*", replace=f"{key} = {value}")

written = [write("conf.d/peers", render("peers.j2", groups={"nodes": names}, hostvars=addresses), "644")]
for item in ["vip", "store", "proxy"]:
    manifest = render("pod.yaml.j2", item=item, node_ip=node_ip, node_index=node_index, vip=VIP)
    written.append(write(f"manifests/{item}.yaml", manifest, "600"))
identity = {"name": host.name, "ip": node_ip, "index": node_index}
write("conf.d/node.json", json.dumps(identity, indent=4, sort_keys=True) + "\n", "644")
write("bin/health", "#!/bin/sh\necho healthy\n", "755")
files.link(path=f"{BASE}/bin/ready", target=f"{BASE}/bin/health")
files.block(
    path=f"{BASE}/conf.d/hosts",
    content=[f"{VIP} api.cluster.test", f"{node_ip} {host.name}"],
    marker="# {mark} ANSIBLE MANAGED BLOCK",
)

if not host.get_fact(File, path=f"{BASE}/pki/token"):
    server.shell(commands=f"echo {host.name} | sha256sum > {BASE}/pki/token")
host.get_fact(FileContents, path=f"{BASE}/pki/token")
assert host.get_fact(Command, command=f"{BASE}/bin/ready") == "healthy"
assert host.get_fact(Command, command=f"ls {BASE}/manifests | wc -l") == "3"
files.file(path=f"{BASE}/manifests/old.yaml", present=False)
server.shell(commands=f"touch {BASE}/state/reloaded", _if=lambda: any(each.did_change() for each in written))
