from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from dacap.management.command import DacapCommand, positive, seed
from dacap.management.flags import add_field_flags, chosen_fields


class Command(DacapCommand):
    help = (
        "Score captions against references with BLEU, METEOR, ROUGE-L, CIDEr and STS, and hold "
        "those against people's scores. Needs no database."
    )
    needs_home = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("captions", nargs="+", type=Path, metavar="CAPTIONS", help="files, or a folder of them")
        add("--references", required=True, type=Path, metavar="FILE")
        add_field_flags(parser, "the caption")
        add_field_flags(parser, "the reference", "references-")
        add(
            "--metrics",
            default="bleu,meteor,rouge,cider",
            help="default: %(default)s. meteor needs Java; sts downloads a model",
        )
        add("--split", choices=["train", "validate", "test"], help="of the references file")
        add(
            "--tokenizer",
            choices=["dacap", "stanford"],
            default="dacap",
            help="stanford needs Java, and gives pycocoevalcap's last digit",
        )
        add("--sts-model", metavar="MODEL", help="a sentence model's name or folder")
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
            help="ratings, or TRECVID's per-caption scores, to correlate each metric with",
        )
        add("--method", choices=["guarded", "classic"], default="guarded", help="for --human")
        add("--keep-all", action="store_true", help="for --human: turn the filter off")
        add("--per-video", type=Path, metavar="FILE.csv", help="save each caption's scores")
        add("--json", action="store_true", help="print everything, as JSON")

    def handle(self, *args: Any, **options: Any) -> None:
        from captioning.metrics import sts
        from captioning.metrics.analysis import tables
        from captioning.metrics.files import read_imported, score_files

        if options["human"]:
            from assessment.formats.ratings import score_file

            # Read first, so that a mistake in it does not wait for METEOR.
            people = score_file(options["human"], options["method"], options["keep_all"])
        scored = score_files(
            options["captions"],
            options["references"],
            options["metrics"].split(","),
            split=options["split"],
            imported=read_imported(
                options["scores"], options["scores_metric"], options["scores_system"]
            ),
            tokenizer=options["tokenizer"],
            sts_model=options["sts_model"] or sts.DEFAULT,
            progress=self.progress,
            caption_fields=chosen_fields(options),
            reference_fields=chosen_fields(options, "references-"),
        )
        self.note(*scored.notes)
        document, sections = scored.to_dict(), [tables.render_scores(scored.systems)]
        if options["intervals"]:
            from captioning.metrics.analysis.bootstrap import bootstrap

            uncertainty = bootstrap(scored.systems, options["resamples"], options["seed"])
            self.note(*uncertainty.warnings)
            document["bootstrap"] = uncertainty.to_dict()
            sections.append(tables.render_uncertainty(uncertainty))
        if options["human"]:
            from assessment.method.ranking.metric_correlation import trust_in_metrics

            trust = trust_in_metrics(people, scored.systems)
            self.note(*(trust.warnings if people.systems else [people.headline]))
            document["trust"] = {"signature": people.signature, **trust.to_dict()}
            sections.append(tables.render_trust(trust))
        if options["json"]:
            self.print_json(document)
        else:
            self.stdout.write("\n\n".join([*sections, f"Signature: {document['signature']}"]))
        if options["per_video"]:
            options["per_video"].write_bytes(tables.per_video_csv(scored.systems).encode())
