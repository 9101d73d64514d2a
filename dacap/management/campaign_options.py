"""The options of the commands that act on a campaign."""

from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, BooleanOptionalAction
from collections.abc import Callable
from decimal import Decimal, InvalidOperation
from pathlib import Path

from dacap.management.command import positive, seed


def action_adder(parser: ArgumentParser) -> Callable[..., ArgumentParser]:
    """A function that adds an action, given its name and its help text."""
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")

    def action(name: str, text: str, on_campaign: bool = True) -> ArgumentParser:
        options = actions.add_parser(name, help=text, description=text)
        if on_campaign:
            options.add_argument("name", metavar="NAME", help="the campaign")
        return options

    return action


def add_actions(parser: ArgumentParser) -> None:
    action = action_adder(parser)
    _add_create_options(action("create", "build HITs and print the link for assessors"))
    extend = action("extend", "state the cost of more of the same seeded sample, and add it")
    extend.add_argument("--videos", type=positive, required=True, help="how many videos to add")
    extend.add_argument("--yes", action="store_true", help="state the cost, but do not ask")
    action("rename", "give it another name").add_argument("new", metavar="NEW")
    action("pay", "print whom to pay as CSV, with unfinished work").add_argument(
        "search", nargs="?", default="", help="a name, id or completion code to look for"
    )
    action("list", "name every campaign", on_campaign=False)
    action("status", "show progress, and how many more people are needed")
    action("items", "print every HIT's items as CSV")
    action("ratings", "print the finished HITs' ratings as CSV").add_argument(
        "--unfinished", action="store_true", help="include unfinished HITs, which results leave out"
    )
    action("invite", "print a personal link for each person").add_argument(
        "people", nargs="+", metavar="PERSON", help="a name or address, kept apart from ratings"
    )
    _add_settings(action("set", "change how HITs are offered and what assessors read"))
    action("open", "offer HITs again")
    action("pause", "stop offering HITs for now")
    action("close", "end the campaign")

    overrule = action("overrule", "keep or drop an assessor whatever the filter says")
    overrule.add_argument("assessor", help="a pseudonym or panel id")
    overrule.add_argument("decision", choices=["keep", "drop", "undo"])
    overrule.add_argument("--reason", default="", help="shown in the result's signature")

    erase = action("erase", "remove an assessor's ratings, consent and id for good")
    erase.add_argument("assessor", help="a pseudonym or panel id")
    for options in (erase, action("delete", "delete a campaign, or archive one with ratings")):
        options.add_argument("--yes", action="store_true", help="do not ask first")


def add_reading_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--method", choices=["guarded", "classic"], help="default: the campaign's own"
    )
    parser.add_argument(
        "--metrics",
        default="bleu,rouge,cider,meteor",
        help="to compute where they are not yet stored; sts downloads a model",
    )


def _add_create_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--dataset", required=True)
    add("--systems", help="names with commas between (default: all)")
    add("--method", choices=["guarded", "classic"], default="guarded")
    add("--seed", type=seed, default=0)
    add("--split", help="train, validate, test or all (default: test, where there is one)")
    add("--videos", type=positive, metavar="N", help="rate a sample of this size")
    add("--ratings", type=positive, default=1, metavar="K", help="kept assessors for each HIT")
    add("--min-watch", type=float, metavar="SECONDS", help="default: the whole video")
    add("--anchor", metavar="SYSTEM", help="its captions stand in for references in the controls")
    add("--hit-size", type=positive, metavar="N", help="items in a HIT (default: up to 100)")
    add("--controls", type=positive, metavar="N", help="controls of each kind in a HIT")
    add("--sound", action="store_true", help="play videos with their sound")
    add("--as-given", action="store_true", help="show capitals and full stops as they are")
    add("--reward", type=money, help="pay for one HIT, to work out the hourly pay")
    add("--hits-per-assessor", type=positive, metavar="N")
    add("--panel-only", action="store_true", help="test what these assessors prefer, not people")
    add("--texts", type=Path, metavar="FILE", help="JSON that replaces what assessors read")


def _add_settings(parser: ArgumentParser) -> None:
    parser.argument_default = SUPPRESS
    add = parser.add_argument
    add("--ratings", dest="assessors_per_hit", type=positive, metavar="K")
    add("--attempts", dest="attempts_per_hit", type=positive, help="the cap for each HIT")
    add("--hits-per-assessor", type=positive, metavar="N")
    add("--idle-minutes", type=positive, help="after which a HIT is offered to someone else")
    add("--open-claims", type=positive, help="unfinished HITs that the open link may hold")
    add("--min-watch", type=float, metavar="SECONDS")
    add("--reward", type=money)
    add("--texts", type=Path, metavar="FILE")
    add("--panel-only", action=BooleanOptionalAction)


def money(text: str) -> Decimal:
    try:
        return Decimal(text)
    except InvalidOperation as error:
        raise ArgumentTypeError(f"{text!r} is not an amount such as 2.50") from error
