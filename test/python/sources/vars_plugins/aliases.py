import os
from typing import Any

import ansible.template
from ansible.inventory.host import Host
from ansible.plugins.vars import BaseVarsPlugin

trust = getattr(ansible.template, "trust_as_template", str)
# What is decrypted for one answer and given in a later one is as secret.
sealed: dict[str, Any] = {}


class VarsModule(BaseVarsPlugin):
    def get_vars(self, loader: Any, path: str, entities: Any, cache: bool = True) -> dict[str, Any]:
        values: dict[str, Any] = {}
        for entity in entities:
            if isinstance(entity, Host):
                values.update(alias=trust("{{ inventory_hostname }}-alias"), rank="plugin for the host", tie="plugin")
                values.update(sealed, unmarked="{{ inventory_hostname }}")
            elif entity.name == "all":
                sealed.update(loader.load_from_file(os.path.join(path, "sealed.yml")))
                values.update(level="plugin for all")
        return values
