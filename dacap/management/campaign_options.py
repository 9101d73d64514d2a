"""The options of the commands that act on a campaign."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from dataclasses import replace
from decimal import Decimal, InvalidOperation
from pathlib import Path

from assessment.campaigns.administration import CHANGEABLE
from assessment.campaigns.options import OPTIONS
from assessment.method.signature import Role
from dacap.management.command import positive
from dacap.management.flags import UNSET, add_flags


def action_adder(parser: ArgumentParser) -> Callable[..., ArgumentParser]:
    """A function that adds an action, given its name and its help text."""
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")

    def action(name: str, text: str, on_campaign: bool = True) -> ArgumentParser:
        options = actions.add_parser(name, help=text, description=text)
        if on_campaign:
            options.add_argument("name", metavar="NAME", help="the campaign")
        return options

    return action


def add_on_dataset(action: Callable[..., ArgumentParser], name: str, text: str) -> ArgumentParser:
    """Add one that names a dataset in place of a campaign."""
    options = action(name, text, on_campaign=False)
    options.add_argument("dataset", metavar="DATASET")
    return options


def add_actions(parser: ArgumentParser) -> None:
    action = action_adder(parser)
    create = action("create", "build HITs and print the link for assessors")
    create.add_argument("--dataset", required=True)
    create.add_argument("--preview", action="store_true", help="check and price it; store nothing")
    add_flags(create, OPTIONS.values())
    extend = action("extend", "state the cost of more of the same seeded sample, and add it")
    extend.add_argument("--videos", type=positive, required=True, help="how many videos to add")
    extend.add_argument(
        "--hit-size",
        type=positive,
        metavar="N",
        help="captions, rounded down to whole screens (default: as the last HITs)",
    )
    extend.add_argument("--yes", action="store_true", help="state the cost, but do not ask")
    add = action("add", "state the cost of placing more systems in its table, and add them")
    add_flags(add, [replace(OPTIONS["systems"], help="Of the dataset.", required=True)])
    add_flags(add, [replace(OPTIONS["missing"], choices={"empty": ""}, default=None)])
    add.add_argument("--videos", type=positive, help="default: three quarters of those rated")
    add.add_argument("--yes", action="store_true", help="state the cost, but do not ask")
    action("unadd", "take the last added systems back, while nobody has begun to rate them")
    rounds = action("rounds", "show what each round rated, cost and settled")
    rounds.add_argument("--round", type=positive, metavar="N", help="the result as it stood then")
    rounds.add_argument("--json", action="store_true")
    action("rename", "give it another name").add_argument("new", metavar="NEW")
    action("pay", "print whom to pay as CSV, with unfinished work").add_argument(
        "search", nargs="?", default="", help="a name, id or completion code to look for"
    )
    action("list", "name every campaign", on_campaign=False)
    action("status", "show progress, and how many more people are needed")
    action("items", "print every HIT's items as CSV")
    action("controls", "print the hidden controls as CSV, to look over").add_argument(
        "--replace", nargs="+", metavar="ITEM", help="draw these again, such as h3i12"
    )
    action("questions", "print the questions as JSON, or reword them").add_argument(
        "file", nargs="?", type=Path, metavar="FILE", help="the same, with new names or wording"
    )
    for name, what in (("ratings", "ratings"), ("marks", "marked errors")):
        action(name, f"print the finished HITs' {what} as CSV").add_argument(
            "--unfinished",
            action="store_true",
            help="include unfinished HITs, which results leave out",
        )
    action("invite", "print a personal link for each person").add_argument(
        "people", nargs="+", metavar="PERSON", help="a name or address, kept apart from ratings"
    )
    changing = f"change how HITs are offered and what assessors read; `{UNSET}` unsets a number"
    add_flags(action("set", changing), CHANGEABLE.values())
    system = action("system", "rename a system in the results, or take it out of the competition")
    system.add_argument("system", metavar="SYSTEM", help="its name in the dataset")
    system.add_argument("--label", help="its name in the results and exports")
    system.add_argument("--role", choices=[role.value for role in Role])
    action("columns", "choose the metrics of the results table").add_argument(
        "metrics", nargs="*", metavar="METRIC", help="such as CIDEr; `all` brings back every one"
    )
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
        help="to compute where they are not yet stored; sts, wmd, match and facts download a model",
    )


def money(text: str) -> Decimal:
    try:
        return Decimal(text)
    except InvalidOperation as error:
        raise ArgumentTypeError(f"{text!r} is not an amount such as 2.50") from error
