"""Starts itself again under another interpreter, as modules do that need the system's packages."""

import sys

from ansible.module_utils.basic import AnsibleModule
from ansible.module_utils.common import respawn
from ansible.module_utils.greeting import WORD

module = AnsibleModule({"interpreter": {}})
if not respawn.has_respawned():
    respawn.respawn_module(module.params["interpreter"])
module.exit_json(interpreter=sys.executable, word=WORD)
