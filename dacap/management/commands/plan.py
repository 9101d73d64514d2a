from argparse import ArgumentParser
from dataclasses import asdict
from typing import Any

from assessment.method.design import Method
from dacap.management.command import DacapCommand, positive


class Command(DacapCommand):
    help = "Size and price a study, from the gap worth detecting, the budget or the videos."
    needs_home = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("--systems", type=positive, required=True, metavar="N", help="how many to compare")
        add("--video-seconds", type=float, default=10, metavar="S", help="mean length (10)")
        add("--caption-words", type=float, default=10, metavar="N", help="mean length (10)")
        add("--hourly-pay", type=float, default=12, metavar="PAY", help="in any currency (12)")
        goal = parser.add_mutually_exclusive_group(required=True).add_argument
        goal("--gap", type=float, metavar="Z", help="the smallest gap in z worth detecting")
        goal("--budget", type=float, help="the most to spend")
        goal("--videos", type=positive, metavar="N", help="how many there are to rate")
        add("--method", choices=[method.value for method in Method], default="guarded")
        add("--ratings", type=positive, default=1, metavar="K", help="for each caption (1)")
        add("--hits-each", type=positive, default=1, metavar="N", help="HITs an assessor does (1)")
        add("--assessors", type=positive, metavar="N", help="so many people share all the HITs")
        add("--panel-only", action="store_true", help="test what they prefer, not people at large")
        add("--fee", type=float, default=0, metavar="PERCENT", help="the platform's, on top (0)")
        add("--dropped", type=float, default=10, metavar="PERCENT", help="HITs not kept (10)")
        add("--json", action="store_true", help="print the plan as JSON")

    def handle(self, *args: Any, **options: Any) -> None:
        from assessment.method.planning.sample_size import plan
        from assessment.results.reports.text import render_plan

        study = plan(
            options["systems"],
            options["video_seconds"],
            options["caption_words"],
            options["hourly_pay"],
            gap=options["gap"],
            budget=options["budget"],
            videos=options["videos"],
            method=options["method"],
            ratings=options["ratings"],
            hits_each=options["hits_each"],
            assessors=options["assessors"],
            panel_only=options["panel_only"],
            fee=options["fee"] / 100,
            dropped=options["dropped"] / 100,
        )
        if options["json"]:
            self.print_json(asdict(study))
        else:
            self.stdout.write(render_plan(study))
