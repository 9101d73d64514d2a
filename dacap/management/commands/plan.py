from argparse import ArgumentParser
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING, Any

from assessment.campaigns.options import OPTIONS
from assessment.method.design import Method
from captioning.errors import UserError
from dacap.home.folder import prepare_home
from dacap.management.command import DacapCommand, positive
from dacap.management.flags import add_flags, given

if TYPE_CHECKING:
    from assessment.method.planning.sample_size import Plan

SHARED = [OPTIONS[name] for name in ("questions", "mark_errors", "until", "rounds")]


class Command(DacapCommand):
    help = "Size and price a study, from the gap worth detecting, the budget or the videos."
    needs_home = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        what = parser.add_mutually_exclusive_group(required=True).add_argument
        what("--systems", type=positive, metavar="N", help="how many to compare")
        what("--dataset", help="take the systems, lengths and videos from it")
        what("--pilot", metavar="CAMPAIGN", help="take those, the pace and the spread from it")
        add("--per-screen", type=positive, metavar="K", help="captions a screen, against 1")
        add_flags(parser, SHARED)
        add("--video-seconds", type=float, metavar="S", help="mean length (10)")
        add("--caption-words", type=float, metavar="N", help="mean length (10)")
        add("--hourly-pay", type=float, default=12, metavar="PAY", help="in any currency (12)")
        add("--gap", type=float, metavar="Z", help="the smallest gap in z worth detecting")
        add("--budget", type=float, help="the most to spend; with --videos, on more ratings")
        add("--videos", type=positive, metavar="N", help="how many there are to rate")
        add("--method", choices=[method.value for method in Method], default="guarded")
        add("--ratings", type=positive, default=1, metavar="K", help="for each caption (1)")
        add("--hits-each", type=positive, default=1, metavar="N", help="HITs an assessor does (1)")
        add("--assessors", type=positive, metavar="N", help="so many people share all the HITs")
        add("--overlap", type=float, default=10, metavar="PERCENT", help="that they all do (10)")
        add("--panel-only", action="store_true", help="test what they prefer, not people at large")
        add("--fee", type=float, default=0, metavar="PERCENT", help="the platform's, on top (0)")
        add("--dropped", type=float, default=10, metavar="PERCENT", help="HITs not kept (10)")
        add("--json", action="store_true", help="print the plan as JSON")

    def handle(self, *args: Any, **options: Any) -> None:
        from assessment.method.planning.sample_size import plan
        from assessment.results.reports.text import render_plan

        same = ("hourly_pay", "gap", "budget", "videos", "method", "ratings", "hits_each")
        chosen: dict[str, Any] = {key: options[key] for key in (*same, "assessors", "panel_only")}
        chosen |= {key: options[key] / 100 for key in ("fee", "dropped", "overlap")}
        lengths = ("video_seconds", "caption_words")
        chosen |= {
            key: options[key] for key in (*lengths, "per_screen") if options[key] is not None
        }
        chosen |= given(options, SHARED)
        planner = partial(plan, options["systems"], video_seconds=10, caption_words=10)
        if options["dataset"] or options["pilot"]:
            planner = _stored_planner(options["dataset"], options["pilot"])
        study = planner(**chosen)
        if options["json"]:
            self.print_json(asdict(study))
            return
        published = None
        if study.per_screen > 1:
            # One caption a screen may not reach the goal at all.
            with suppress(UserError):
                published = planner(**{**chosen, "per_screen": 1})
        self.stdout.write(render_plan(study, published))


def _stored_planner(dataset: str | None, pilot: str) -> "partial[Plan]":
    from assessment.campaigns.creating import find_campaign
    from assessment.campaigns.estimate import plan_for_dataset
    from assessment.results.pilot import plan_from_pilot
    from captioning.datasets.queries import find_dataset

    prepare_home()
    if dataset:
        return partial(plan_for_dataset, find_dataset(dataset))
    return partial(plan_from_pilot, find_campaign(pilot))
