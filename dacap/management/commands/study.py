from argparse import ArgumentParser
from typing import Any

from assessment.crowds.links import open_link
from assessment.method.design import Method
from captioning.datasets.queries import find_dataset
from captioning.metrics import sts
from captioning.metrics.analysis.tables import render_scores, render_uncertainty
from captioning.models import Split
from captioning.networks.settings import DEFAULT_SEED, MODELS, PRESETS
from dacap.management.command import DacapCommand, positive, seed
from dacap.management.commands.train import assignment
from dacap.studies.training_data import Study, run_study


class Command(DacapCommand):
    help = (
        "Run the study of Smeaton et al.: prune three ways, train ALL, HOM, DIV and RAND, print "
        "their metrics, and build a campaign where there are videos. Run again, it resumes."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("dataset")
        add("--name", help="starts the four systems' names (default: DATASET-MODEL)")
        add("--model", choices=MODELS, default="s2vt")
        add("--test-dataset", metavar="DATASET", help="caption this one instead")
        add("--split", choices=[*Split.values, "all"], help="to caption (default: test)")
        add("--epochs", type=positive, help="of ALL; the others train for as many steps")
        add("--seed", type=seed, default=DEFAULT_SEED)
        add("--preset", choices=PRESETS, default="laptop", help="paper: as published")
        add("--backbone", help="whose features, where the dataset has several")
        add(
            "--set",
            type=assignment,
            action="append",
            default=[],
            metavar="NAME=VALUE",
            help="change a setting, as in `dacap train`",
        )
        add("--sts-model", default=sts.DEFAULT, help="for pruning (default: %(default)s)")
        add("--metrics", default="bleu,meteor,rouge,cider", help="default: %(default)s")
        add("--method", choices=list(map(str, Method)), default="guarded", help="of the campaign")
        add("--videos", type=positive, metavar="N", help="rate a sample (default: all)")
        add(
            "--replace",
            action="store_true",
            help="discard an earlier study's captioners and captions",
        )
        add("--json", action="store_true", help="print everything, as JSON")

    def handle(self, *args: Any, **options: Any) -> None:
        other = options["test_dataset"]
        study = run_study(
            find_dataset(options["dataset"]),
            test_dataset=find_dataset(other) if other else None,
            options=dict(options["set"]),
            sentence_model=options["sts_model"],
            metrics=options["metrics"].split(","),
            progress=self.progress,
            **{name: options[name] for name in _PASSED_AS_GIVEN},
        )
        self.note(*study.notes)
        if options["json"]:
            self.print_json(study.to_dict())
        else:
            self.stdout.write(_render(study))


_PASSED_AS_GIVEN = (
    *("name", "model", "split", "epochs", "seed", "preset", "backbone"),
    *("method", "videos", "replace"),
)


def _render(study: Study) -> str:
    trained = f"Trained for {study.steps:,} steps each: {', '.join(study.systems)}"
    sections = ["\n".join([*(made.summary for made in study.training_sets), trained])]
    if study.uncertainty:
        sections += [
            render_scores(study.scores),
            render_uncertainty(study.uncertainty),
            "The intervals allow for the choice of test videos, not for the training seed.\n"
            f"Signature: {study.scores[study.systems[0]].signature}",
        ]
    if study.campaign:
        sections.append(
            f"Campaign {study.campaign.name}. Link for assessors, while `dacap serve` runs: "
            f"{open_link(study.campaign)}"
        )
    return "\n\n".join(sections)
