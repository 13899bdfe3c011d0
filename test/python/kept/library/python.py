"""Runs the Python in its `code` argument, and returns what that leaves in `value`."""

import os

from ansible.module_utils.basic import AnsibleModule

module = AnsibleModule({"code": {}, "data": {"type": "raw"}}, supports_check_mode=True)
value = None
exec(module.params["code"])  # noqa: S102
module.exit_json(value=value, parent=os.getppid())
