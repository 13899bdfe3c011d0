"""Chooses a port that is always the same for one service on one host."""

import hashlib

from ansible.plugins.action import ActionBase

ARGUMENTS = {
    "service": {"type": "str", "required": True},
    "first": {"type": "int", "default": 1024},
    "count": {"type": "int", "default": 100},
}


class ActionModule(ActionBase):
    def run(self, tmp=None, task_vars=None):
        result = super().run(tmp, task_vars)
        _, args = self.validate_argument_spec(ARGUMENTS)
        digest = hashlib.sha256(f"{task_vars['inventory_hostname']}/{args['service']}".encode()).hexdigest()
        return {**result, "changed": False, "port": args["first"] + int(digest, 16) % args["count"]}
