from argparse import ArgumentParser
from dataclasses import replace
from typing import Any

from assessment.campaigns.options import OPTIONS as CAMPAIGN
from assessment.crowds.links import open_link
from captioning.captioners.options import OPTIONS as TRAINING
from captioning.datasets.queries import find_dataset
from captioning.metrics import sts
from captioning.metrics.analysis.tables import render_scores, render_uncertainty
from captioning.models import Split
from captioning.networks.settings import SETTINGS
from dacap.management.command import DacapCommand
from dacap.management.flags import add_flags, given
from dacap.studies.training_data import Study, run_study

# A study makes its own training sets, and these mean something else for four captioners.
_OWN = {
    "model": SETTINGS["model"],
    "name": replace(
        TRAINING["name"], help="Starts the systems' names. Default: DATASET-MODEL.", required=False
    ),
    "epochs": replace(TRAINING["epochs"], help="Of ALL. The others train for as many steps."),
    "replace": replace(
        TRAINING["replace"], label="Discard an earlier study's captioners and captions"
    ),
}
OPTIONS = [option for option in (TRAINING | _OWN).values() if option.name != "training_set"]
OPTIONS += [replace(CAMPAIGN["method"], help="Of the campaign."), CAMPAIGN["videos"]]


class Command(DacapCommand):
    help = (
        "Run the study of Smeaton et al.: prune three ways, train ALL, HOM, DIV and RAND, print "
        "their metrics, and build a campaign where there are videos. Run again, it resumes."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("dataset")
        add_flags(parser, OPTIONS)
        add("--test-dataset", metavar="DATASET", help="caption this one instead")
        add("--split", choices=[*Split.values, "all"], help="to caption (default: test)")
        add("--sts-model", default=sts.DEFAULT, help="for pruning (default: %(default)s)")
        add("--metrics", default="bleu,meteor,rouge,cider", help="default: %(default)s")
        add("--json", action="store_true", help="print everything, as JSON")

    def handle(self, *args: Any, **options: Any) -> None:
        other = options["test_dataset"]
        study = run_study(
            find_dataset(options["dataset"]),
            test_dataset=find_dataset(other) if other else None,
            split=options["split"],
            sentence_model=options["sts_model"],
            metrics=options["metrics"].split(","),
            progress=self.progress,
            **given(options, OPTIONS),
        )
        self.note(*study.notes)
        if options["json"]:
            self.print_json(study.to_dict())
        else:
            self.stdout.write(_render(study))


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
