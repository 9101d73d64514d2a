"""Command-line flags for declared options."""

from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, BooleanOptionalAction
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from captioning.errors import UserError
from captioning.formats.captions import FieldChoice
from captioning.formats.files.json_files import parse_json
from captioning.formats.files.text import read_text
from captioning.support.options import Option

UNSET = "none"
METAVARS = {int: "N", list: "A,B", dict: "FILE", str: "NAME"}


def add_flags(parser: ArgumentParser, options: Iterable[Option]) -> None:
    """A flag that is not given is left out, so that the declared default serves."""
    for option in options:
        flag = option.flag or f"--{option.name.replace('_', '-')}"
        text = f"{option.label}. {option.help}".strip()
        details: dict[str, Any]
        if option.kind is bool and option.default:
            details, text = {"action": "store_false"}, f"Do not {text[0].lower()}{text[1:]}"
        elif option.kind is bool:
            details = {"action": BooleanOptionalAction}
        elif option.pairs:
            details = {"type": assignment, "action": "append", "metavar": "NAME=VALUE"}
        elif option.choices:
            details = {"choices": list(option.choices)}
        else:
            metavar = "|".join([*option.presets, "FILE"]) if option.presets else None
            metavar = metavar or METAVARS.get(option.kind, "X")
            details = {"type": partial(_parse, option), "metavar": metavar}
        if option.kind is not bool and option.default is not None:
            text += f" Default: {option.default}."
        details |= {"dest": option.name, "required": option.required}
        parser.add_argument(flag, default=SUPPRESS, help=text, **details)


def given(parsed: Mapping[str, Any], options: Iterable[Option]) -> dict[str, Any]:
    """The values of those flags that were given."""
    return {one.name: _value(one, parsed[one.name]) for one in options if one.name in parsed}


def _value(option: Option, parsed: Any) -> Any:
    if option.presets and parsed not in option.presets:
        if not Path(parsed).exists():
            presets = ", ".join(option.presets)
            raise UserError(
                f"{parsed!r} is not {presets} or a file, so --{option.name} cannot take it."
            )
        return read_document(Path(parsed))
    if option.kind is dict:
        return dict(parsed) if option.pairs else read_object(parsed)
    return parsed


def assignment(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise ArgumentTypeError(f"{text!r} is not NAME=VALUE")
    return name.strip().replace("-", "_"), value.strip()


def add_field_flags(parser: ArgumentParser, text: str, prefix: str = "") -> None:
    """The flags that say which of a file's fields hold the id and `text`."""
    add = parser.add_argument
    add(f"--{prefix}id-field", metavar="PATH", help=f"the field with the video's id for {text}")
    add(
        f"--{prefix}text-field",
        metavar="PATH",
        help=f"the field with {text}. A path is dotted: filtered_resps.0",
    )
    add(
        f"--{prefix}doc-ids",
        type=Path,
        metavar="FILE",
        help="a file that maps lmms-eval's doc_id to videos",
    )


def chosen_fields(parsed: Mapping[str, Any], prefix: str = "") -> FieldChoice:
    start = prefix.replace("-", "_")
    return FieldChoice(
        id_field=parsed[f"{start}id_field"],
        text_field=parsed[f"{start}text_field"],
        doc_ids=parsed[f"{start}doc_ids"],
    )


def read_document(path: Path) -> Any:
    """JSON, or JSON Lines as a list."""
    values = [value for _, value in parse_json(path.name, read_text(path))]
    return values[0] if len(values) == 1 else values


def read_object(path: Path) -> dict[str, Any]:
    match parse_json(path.name, read_text(path)):
        case [(_, dict(values))]:
            return values
    raise UserError(f"{path.name} should hold one JSON object, with a text for each key.")


def _parse(option: Option, text: str) -> Any:
    if option.kind is list:
        return [name for name in text.split(",") if name.strip()]
    if not option.is_number:
        return Path(text) if option.kind is dict else text
    if option.optional and text == UNSET:
        return None
    try:
        return option.kind(text)
    except (ValueError, ArithmeticError):
        whole = "whole " if option.kind is int else ""
        raise ArgumentTypeError(f"{text!r} is not a {whole}number") from None
