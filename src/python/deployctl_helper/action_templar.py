"""Has every templar of an action plugin render through deployctl, also one that the plugin makes itself."""

import os
from collections.abc import Mapping
from typing import Any

from ansible.errors import AnsibleUndefinedVariable
from ansible.template import Templar

from .action_requests import request, variables_of
from .values import HAS_TRUST_MODEL, encode

SYNTAX = [
    *(f"{tag}_{side}_string" for tag in ("variable", "block", "comment") for side in ("start", "end")),
    "trim_blocks",
    "lstrip_blocks",
    "newline_sequence",
]
# The positional parameters of `template`, which are the same in every version.
PARAMETERS = ("convert_bare", "preserve_trailing_newlines", "escape_backslashes", "fail_on_undefined", "overrides")


def search_path(templar: Any) -> list[str]:
    environment = templar._engine.environment if HAS_TRUST_MODEL else templar.environment
    given = environment.loader.searchpath
    folders = [given] if isinstance(given, (str, os.PathLike)) else given
    return [os.path.abspath(os.fsdecode(each)) for each in folders if isinstance(each, (str, bytes, os.PathLike))]


def evaluate(templar: Any, how: str, value: Any, local: Mapping[str, Any] | None = None, **details: Any) -> Any:
    variables = templar.available_variables
    variables = variables | local if local else variables
    return request("render", how=how, value=encode(value, True), variables=variables_of(variables), **details)


def template(self: Any, variable: Any, *positional: Any, **named: Any) -> Any:
    options = {**dict(zip(PARAMETERS, positional, strict=False)), **named}
    settings = self._overrides if HAS_TRUST_MODEL else self.environment
    is_bare = options.get("convert_bare") and isinstance(variable, str) and "{" not in variable
    if is_bare and ("|" in variable or variable.replace("[", ".").split(".")[0] in self.available_variables):
        return evaluate(self, "expression", variable)
    try:
        return evaluate(
            self,
            "template",
            variable,
            syntax={**{name: getattr(settings, name) for name in SYNTAX}, **(options.get("overrides") or {})},
            searchPath=search_path(self),
            keepsFinalBreak=bool(options.get("preserve_trailing_newlines", True)),
            escapesBackslashes=bool(options.get("escape_backslashes", True)),
            convertsData=bool(options.get("convert_data", True)),
        )
    except AnsibleUndefinedVariable:
        if options.get("fail_on_undefined") is False:
            return variable
        raise


def do_template(self: Any, data: Any, *positional: Any, **named: Any) -> Any:
    return template(self, data, False, *positional, **{"convert_data": False, **named})


def evaluate_expression(self: Any, expression: str, *, local_variables: Any = None, **_options: Any) -> Any:
    return evaluate(self, "expression", expression, local_variables)


def resolve_variable_expression(self: Any, expression: str, *, local_variables: Any = None) -> Any:
    return evaluate(self, "variable", expression, local_variables)


def evaluate_conditional(self: Any, conditional: Any) -> Any:
    return evaluate(self, "condition", conditional)


def install() -> None:
    newer = [evaluate_expression, resolve_variable_expression, evaluate_conditional] if HAS_TRUST_MODEL else []
    methods: list[Any] = [template, do_template, *newer]
    for method in methods:
        setattr(Templar, method.__name__, method)
