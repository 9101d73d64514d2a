from argparse import ArgumentParser
from pathlib import Path
from typing import TYPE_CHECKING, Any

from captioning.errors import UserError
from captioning.metrics.learned.options import OPTIONS, MetricOptions, Question
from dacap.management.asking import asker_for
from dacap.management.command import DacapCommand, positive, seed
from dacap.management.flags import add_field_flags, add_flags, chosen_fields, given, read_document

if TYPE_CHECKING:
    from captioning.metrics.files import Scored

USUAL = "bleu,meteor,rouge,cider"


class Command(DacapCommand):
    help = (
        "Score captions against references or videos, and hold the metrics against people's "
        "scores. Only wmd, match, facts and judge use the database, to keep what they have done."
    )
    needs_home = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("captions", nargs="*", type=Path, metavar="CAPTIONS", help="files, or a folder of them")
        add("--references", type=Path, metavar="FILE")
        add("--videos", type=Path, metavar="FOLDER", help="the videos' files, for match")
        add_field_flags(parser, "the caption")
        add_field_flags(parser, "the reference", "references-")
        add(
            "--metrics",
            help=f"default: {USUAL}. meteor needs Java; sts, wmd, match and facts download a "
            "model; judge asks an endpoint",
        )
        add("--split", choices=["train", "validate", "test"], help="of the references file")
        add(
            "--tokenizer",
            choices=["dacap", "stanford"],
            default="dacap",
            help="stanford needs Java, and gives pycocoevalcap's last digit",
        )
        add("--sts-model", metavar="MODEL", help="a sentence model, for sts and wmd")
        add_flags(parser, OPTIONS.values())
        add("--questions", metavar="Q", help="the judge's: overall, detailed or a JSON file")
        add("--yes", action="store_true", help="do not ask before sending the judge's requests")
        add(
            "--scores",
            action="append",
            default=[],
            type=Path,
            metavar="FILE",
            help="another metric's score for each caption; may be repeated",
        )
        add("--scores-metric", metavar="NAME", help="for --scores, if the file does not name it")
        add("--scores-system", metavar="NAME", help="for --scores, if the file does not name it")
        add("--intervals", action="store_true", help="add bootstrap intervals and paired tests")
        add("--resamples", type=positive, default=1000, metavar="N", help="default: %(default)s")
        add("--seed", type=seed, default=0, metavar="N", help="of the resamples")
        add(
            "--human",
            type=Path,
            metavar="FILE",
            help="ratings, or a table of system,video,score, to hold each metric against",
        )
        add("--method", choices=["guarded", "classic"], default="guarded", help="for --human")
        add("--keep-all", action="store_true", help="for --human: turn the filter off")
        add("--per-video", type=Path, metavar="FILE.csv", help="save each caption's scores")
        add("--json", action="store_true", help="print everything, as JSON")

    def handle(self, *args: Any, **options: Any) -> None:
        from captioning.metrics.analysis import tables

        if options["human"]:
            from assessment.formats.people import read_people

            # Read first, so that a mistake in it does not wait for METEOR.
            people = read_people(options["human"], options["method"], options["keep_all"])
        scored = self.score(options)
        self.note(*scored.notes)
        document, sections = scored.to_dict(), [tables.render_scores(scored.systems)]
        if options["intervals"]:
            from captioning.metrics.analysis.bootstrap import bootstrap

            uncertainty = bootstrap(scored.systems, options["resamples"], options["seed"])
            self.note(*uncertainty.warnings)
            document["bootstrap"] = uncertainty.to_dict()
            sections.append(tables.render_uncertainty(uncertainty))
        if options["human"]:
            from captioning.metrics.analysis.correlation import correlate

            trust = correlate(scored.systems, people.captions, people.systems)
            self.note(*([people.why_none] if people.why_none else trust.warnings))
            document["trust"] = {"signature": people.signature, **trust.to_dict()}
            sections.append(tables.render_trust(trust))
        if options["json"]:
            self.print_json(document)
        else:
            self.stdout.write("\n\n".join([*sections, f"Signature: {document['signature']}"]))
        if options["per_video"]:
            options["per_video"].write_bytes(tables.per_video_csv(scored.systems).encode())

    def score(self, options: dict[str, Any]) -> "Scored":
        from captioning.metrics import sts
        from captioning.metrics.files import only_imported, read_imported, score_files
        from captioning.metrics.learned.scoring import LEARNED
        from captioning.metrics.settings import chosen_metrics

        imported = read_imported(
            options["scores"], options["scores_metric"], options["scores_system"]
        )
        named, references = options["metrics"], options["references"]
        if not options["captions"]:
            if named or references or not imported:
                raise UserError("Give files of captions, or only other metrics' --scores.")
            return only_imported(imported)
        if named is None and not (references or imported):
            raise UserError("Give --references, or --metrics match with --videos, or --scores.")
        metrics = chosen_metrics(
            (USUAL if named is None and references else named or "").split(",")
        )
        chosen = given(options, OPTIONS.values())
        if options["questions"]:
            chosen["questions"] = _questions(options["questions"])
        return score_files(
            options["captions"],
            references,
            metrics,
            split=options["split"],
            imported=imported,
            tokenizer=options["tokenizer"],
            sts_model=options["sts_model"] or sts.DEFAULT,
            progress=self.progress,
            caption_fields=chosen_fields(options),
            reference_fields=chosen_fields(options, "references-"),
            videos=options["videos"],
            options=MetricOptions(**chosen),
            asker=asker_for(self, options["yes"]) if LEARNED.keys() & metrics else None,
        )


def _questions(named: str) -> tuple[Question, ...]:
    from assessment.method.questions import PRESETS, choose_questions
    from assessment.method.ranking.metric_correlation import judge_questions

    if named in PRESETS or not Path(named).is_file():
        return judge_questions(choose_questions(named)[0])
    return judge_questions(choose_questions(read_document(Path(named)))[0])
