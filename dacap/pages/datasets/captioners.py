"""From features to a captioner's own captions, each step a background job."""

from typing import Any

from django import forms
from django.db.models import OuterRef, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

from captioning.captioners.options import OPTIONS, TrainingOptions
from captioning.captioners.training import refuse_foreign_name
from captioning.datasets.browsing import how_many
from captioning.datasets.queries import checked_name
from captioning.jobs import start_job
from captioning.models import Captioner, Dataset, TrainingSet, VideoFeatures
from captioning.networks.settings import MAX_BEAM
from captioning.video.settings import DEFAULT_BACKBONE, DEFAULT_FRAMES
from dacap.accounts.access import own_name, visible
from dacap.pages.datasets.asking import Prompt
from dacap.pages.forms import SPLITS, ActionForm, name_field, number_field, page, tick_field
from dacap.pages.jobs import recent_jobs

# A list that gains what a job makes while the page is open.
GROWING = forms.Select({"data-part": True})


class JobForm(ActionForm[Dataset]):
    """Its `do` is the kind of job, and its fields are the job's arguments."""

    def perform(self) -> HttpResponse:
        return redirect("job", start_job(self.do, self.subject, **self.given()).pk)


class Extract(JobForm):
    do, button = "extract", "Extract features"
    folded = ("motion", "every", "split")
    backbone = forms.CharField(
        initial=DEFAULT_BACKBONE,
        help_text="A Hugging Face name, a folder on the server, or “pixels” (no download).",
    )
    frames = number_field("Frames a video", initial=DEFAULT_FRAMES, most=10_000)
    motion = forms.CharField(label="Motion backbone", required=False)
    every = number_field("One frame in every", "In place of a fixed number of frames.")
    split = forms.ChoiceField(choices=SPLITS, initial="all")


class Prune(JobForm):
    do, button = "prune", "Prune references"
    folded = ("name", "seed")
    strategy = forms.ChoiceField(
        choices=TrainingSet.Strategy.choices,
        help_text="Homogeneous drops outliers; diverse, near-duplicates. Random is the control.",
    )
    name = name_field("Name", "Empty: the strategy's name.", required=False)
    seed = number_field("Seed", "For the random strategy.", initial=0, least=0)


class Train(JobForm):
    do, button = "train", "Train"

    def prepare(self) -> None:
        self.add_options(OPTIONS.values())
        self.order_fields(["name", "model", "backbone"])
        features = list(self.subject.feature_sets.values_list("name", "name"))
        pruned = self.subject.training_sets.values_list("name", "name")
        for name, choices in (
            ("backbone", features or [("", "None yet")]),
            ("training_set", [("", "All references"), *pruned]),
        ):
            self.fields[name] = forms.ChoiceField(
                label=OPTIONS[name].label, choices=choices, required=False, widget=GROWING
            )

    def given(self) -> dict[str, Any]:
        given = super().given()
        given["name"] = own_name(self.request.user, Captioner, given["name"])
        # What the job would refuse is refused here, while it can still be mended.
        refuse_foreign_name(self.subject, checked_name(given["name"], "captioner"))
        TrainingOptions(**given).settings()
        return given


class Generate(JobForm):
    do, button = "caption", "Caption videos"
    folded = ("beam", "name", "replace")
    captioner = forms.ChoiceField(widget=GROWING)
    split = forms.ChoiceField(choices=[("", "Test, or all if unsplit"), *SPLITS], required=False)
    beam = number_field("Beam", "1 is greedy.", initial=1, most=MAX_BEAM)
    name = name_field("System's name", "Empty: the captioner's.", required=False)
    replace = tick_field(
        "Discard the captions of a system that has the same name",
        "All of them, in every split, unless this captioner made them with this beam.",
    )

    def prepare(self) -> None:
        usable = Captioner.objects.filter(Q(dataset=self.subject) | ~Q(folder=""))
        names = list(visible(self.request.user, usable).values_list("name", "name"))
        self.offer("captioner", names or [("", "Train one first")])


def workbench(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = get_object_or_404(Dataset, pk=pk)
    arrays = how_many(VideoFeatures.objects.filter(feature_set=OuterRef("pk")))
    context = {
        "dataset": dataset,
        "feature_sets": dataset.feature_sets.annotate(video_count=arrays),
        "training_sets": dataset.training_sets.defer("left_out"),
        # Any captioner can caption this dataset, whatever it learned from.
        "captioners": visible(request.user, Captioner.objects.select_related("dataset")),
        **recent_jobs(dataset.jobs),
    }
    offered = (form(request, dataset) for form in (Prompt, Extract, Prune, Train, Generate))
    return page(request, "datasets/captioners.html", context, *offered)


@require_safe
def captioner(request: HttpRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(Captioner, pk=pk)
    return render(request, "captioners/captioner.html", {"captioner": found})


@require_safe
@cache_control(private=True, max_age=60)
def curves(request: HttpRequest, pk: int) -> HttpResponse:
    from dacap.pages.datasets.curves import curves_figure

    return HttpResponse(curves_figure(get_object_or_404(Captioner, pk=pk)), "image/svg+xml")
