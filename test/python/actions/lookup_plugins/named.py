from typing import Any

from ansible.plugins.lookup import LookupBase


class LookupModule(LookupBase):
    def run(self, terms: Any, variables: Any = None) -> list[Any]:
        return [self._templar.template(variables[term]) for term in terms]
