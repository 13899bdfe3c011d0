import ast
from pathlib import Path
from typing import Any

from ansible.plugins.cache import BaseFileCacheModule

DOCUMENTATION = """
name: literal
short_description: Facts as Python literals
description: Facts as Python literals
options:
  _uri: {description: The folder, type: path, ini: [{key: fact_caching_connection, section: defaults}]}
  _prefix: {description: Before each name}
  _timeout: {description: In seconds, type: integer, default: 0}
"""


class CacheModule(BaseFileCacheModule):
    def _load(self, filepath: str) -> Any:
        return ast.literal_eval(Path(filepath).read_text())

    def _dump(self, value: Any, filepath: str) -> None:
        Path(filepath).write_text(repr(value))
