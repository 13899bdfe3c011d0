"""ARA's actions use the client of its callback, which under Ansible is in the process that they are forked from."""

import contextlib
import functools
import io
import sys
import time
from typing import Any

from ansible.errors import AnsibleError

from .loading import plugin_class

PATIENCE_SECONDS = 120
PAUSE_SECONDS = 0.2


def connect(play_uuid: str) -> Any:
    """Gives the client, which must be kept alive, once the callback has recorded the play."""
    clients = sys.modules.get("ara.clients.utils")
    if clients is None:
        return None
    # The callback's own process makes the tables.
    vars(clients)["get_client"] = functools.partial(clients.get_client, run_sql_migrations=False)
    callback = plugin_class("callback", {"name": "ara_default"})()
    callback.set_options()
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        # Until there are tables, the answer is no JSON.
        with contextlib.suppress(ValueError), contextlib.redirect_stderr(io.StringIO()):
            if callback.client.get(f"/api/v1/plays?uuid={play_uuid}")["count"]:
                return callback.client
        time.sleep(PAUSE_SECONDS)
    raise AnsibleError("ARA's callback has not recorded this play.")
