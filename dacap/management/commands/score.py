from argparse import ArgumentParser
from typing import Any

from assessment.method.design import Method
from dacap.management.command import DacapCommand


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


class Command(DacapCommand):
    help = (
        "Rank systems from a ratings file: dacap's own (assessor, hit, system, video, kind, "
        "score), Appraise's export, or TRECVID's per-caption scores. Needs no database."
    )
    needs_home = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("ratings", metavar="RATINGS", help="a CSV, TSV, .xlsx or .gz file")
        parser.add_argument(
            "--method",
            choices=[method.value for method in Method],
            default="guarded",
            help="guarded (the default), or classic, the published protocol",
        )
        parser.add_argument("--keep-all", action="store_true", help="turn the filter off")
        parser.add_argument(
            "--panel-only", action="store_true", help="test what these assessors prefer, not people"
        )
        parser.add_argument(
            "--overrule",
            nargs=3,
            action="append",
            default=[],
            metavar=("ASSESSOR", "keep|drop", "REASON"),
            help="decide on an assessor yourself; the signature shows the reason",
        )
        for flag, text in (
            ("--out-of-competition", "show a system, such as a human run, outside the ranking"),
            ("--withdraw", "leave a system out of the result; the signature records it"),
        ):
            parser.add_argument(flag, action="append", default=[], metavar="SYSTEM", help=text)
        for flag, text in (
            ("--questions", "the columns of a wide file that are questions, if that is unclear"),
            ("--reverse", "the questions on which a lower score is better"),
        ):
            parser.add_argument(flag, type=_names, default=[], metavar="A,B", help=text)
        parser.add_argument(
            "--headline",
            metavar="QUESTION",
            help="rest the headline on this question, chosen beforehand, and not the overall score",
        )
        parser.add_argument(
            "--margin",
            type=float,
            metavar="Z",
            help="also test for being no worse, or the same, within this gap, chosen beforehand",
        )
        parser.add_argument("--languages", metavar="eng-deu", help="one pair of an Appraise export")
        parser.add_argument("--assessors", action="store_true", help="list every verdict")
        parser.add_argument("--json", action="store_true", help="print everything, as JSON")

    def handle(self, *args: Any, **options: Any) -> None:
        from assessment.formats.ratings import score_file
        from assessment.method.signature import Overrule, Role

        overrules = {name: Overrule.from_words(*words) for name, *words in options["overrule"]}
        result = score_file(
            options["ratings"],
            options["method"],
            options["keep_all"],
            overrules,
            options["languages"],
            options["panel_only"],
            dict.fromkeys(options["out_of_competition"], Role.OUT_OF_COMPETITION)
            | dict.fromkeys(options["withdraw"], Role.WITHDRAWN),
            options["questions"],
            options["reverse"],
            options["headline"],
            options["margin"],
        )
        if options["json"]:
            self.print_json(result.to_dict())
        else:
            from assessment.results.reports.text import render_result

            self.stdout.write(render_result(result, everyone=options["assessors"]))
