from typing import Any

from jinja2 import pass_context


@pass_context
def peek(context: Any, host: str, name: str) -> Any:
    return context["hostvars"][host].get(name)


class FilterModule:
    def filters(self) -> dict[str, Any]:
        return {"peek": peek}
