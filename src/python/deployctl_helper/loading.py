"""Ansible's loaders, for plugins and for files."""

import base64
from typing import Any

import ansible.plugins.loader
from ansible.errors import AnsibleError
from ansible.parsing import vault
from ansible.parsing.dataloader import DataLoader

from .channel import Message, channel

# The passwords stay in deployctl. Ansible only wants to see that there is one.
PLACEHOLDER_SECRETS = [("default", vault.VaultSecret(b"held by deployctl"))]


def start(_request: Message) -> None:
    ansible.plugins.loader.init_plugin_loader()
    own_decrypt = vault.VaultLib.decrypt_and_get_vault_id

    def decrypt_and_get_vault_id(self: Any, text: Any, *positional: Any, **named: Any) -> Any:
        # A plugin may have passwords of its own.
        if PLACEHOLDER_SECRETS[0] not in (self.secrets or []):
            return own_decrypt(self, text, *positional, **named)
        return decrypt(text), None, None

    vault.VaultLib.decrypt_and_get_vault_id = decrypt_and_get_vault_id
    if hasattr(vault, "VaultSecretsContext"):
        vault.VaultSecretsContext.initialize(vault.VaultSecretsContext(PLACEHOLDER_SECRETS))


def decrypt(text: str | bytes) -> bytes:
    answer = channel.ask({"ask": "decrypt", "text": text.decode() if isinstance(text, bytes) else text})
    if "value" not in answer:
        raise AnsibleError(answer["error"] if answer else "This kind of plugin cannot read the vault.")
    return base64.b64decode(answer["value"])


def plugin_loader(kind: str, request: Message) -> Any:
    loader = getattr(ansible.plugins.loader, f"{kind}_loader")
    for folder in request.get("folders", []):
        loader.add_directory(folder)
    return loader


def plugin_class(kind: str, request: Message) -> Any:
    found = plugin_loader(kind, request).get(request["name"], class_only=True)
    if found is None:
        raise AnsibleError("it was not found, or its file does not define the plugin's class")
    return found


def file_loader(playbook_folder: str) -> Any:
    files = DataLoader()
    files.set_basedir(playbook_folder)
    files.set_vault_secrets(PLACEHOLDER_SECRETS)
    return files
