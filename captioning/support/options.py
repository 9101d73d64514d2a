"""Options that are declared once, and from which commands, forms and the API take their fields.

A declaration is a dataclass with fields such as `name: Annotated[type, Option(...)] = default`.
A field with a plain type is taken to have `Option()`.
"""

from collections.abc import Mapping
from dataclasses import MISSING, dataclass, field, fields, replace
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, get_args, get_origin, get_type_hints

from captioning.errors import UserError

LARGEST = 2**31 - 1


@dataclass(frozen=True)
class Option:
    label: str = ""
    help: str = ""
    least: float = 1
    most: float = LARGEST
    unit: str = ""
    # Each value, with what a page shows for it.
    choices: Mapping[str, str] = field(default_factory=dict)
    # On the command line, where that is not the name. One that is on by default turns it off.
    flag: str = ""
    # Whether a mapping is typed as name=value pairs, and not read from a file.
    pairs: bool = False
    # What a page shows for making none of those choices, if it is to offer that.
    unset: str = ""
    # Names that stand for a JSON document, which can be given instead: on the command line, as a
    # file. Each has what a page shows for it.
    presets: Mapping[str, str] = field(default_factory=dict)
    # Whether a page keeps it behind "More options".
    advanced: bool = False
    # Whether it can be changed afterwards, and its name then, where that differs.
    changeable: bool = False
    stored_as: str = ""

    # These come from the field that it annotates.
    name: str = ""
    kind: type = str
    optional: bool = False
    required: bool = False
    default: Any = None

    def check(self, value: Any) -> None:
        if value is None or (self.optional and value == ""):
            return
        if self.choices and value not in self.choices:
            choices = " or ".join(self.choices)
            raise UserError(f"There is no {self.label.lower()} {value!r}. Choose {choices}.")
        if self.is_number and not self.is_within(value):
            raise UserError(
                f"{self.title} must be {self.least:,}{self.unit} or more, and at most "
                f"{self.most:,}, not {value}."
            )

    def is_within(self, value: Any) -> bool:
        try:
            return self.least <= float(value) <= self.most
        except (TypeError, ValueError, OverflowError):
            return False

    @property
    def title(self) -> str:
        return self.stored_as.replace("_", " ").capitalize()

    @property
    def is_number(self) -> bool:
        return self.kind not in (bool, str, list, dict)


@cache
def options_of(declaration: type) -> dict[str, Option]:
    """By name, in the order declared."""
    hints, options = get_type_hints(declaration, include_extras=True), {}
    for own in fields(declaration):
        hint = hints[own.name]
        kind, option = get_args(hint) if get_origin(hint) is Annotated else (hint, Option())
        kinds = get_args(kind) if get_origin(kind) is UnionType else (kind,)
        options[own.name] = replace(
            option,
            name=own.name,
            kind=get_origin(kinds[0]) or kinds[0],
            optional=NoneType in kinds,
            required=own.default is MISSING,
            default=None if own.default is MISSING else own.default,
            stored_as=option.stored_as or own.name,
        )
    return options


def check_options(chosen: Any) -> None:
    declaration: type = type(chosen)
    for name, option in options_of(declaration).items():
        option.check(getattr(chosen, name))
