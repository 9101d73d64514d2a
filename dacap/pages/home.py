from django.db.models import OuterRef
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from captioning.datasets.browsing import how_many
from captioning.models import Dataset, Job, System, Video
from dacap.accounts.access import may_start_datasets, visible
from dacap.accounts.members import start_dataset
from dacap.pages.campaigns.overview import listed_campaigns
from dacap.pages.forms import ActionForm, name_field, page
from dacap.pages.jobs import recent_jobs


class NewDataset(ActionForm[None]):
    do, button = "dataset", "Create dataset"
    name = name_field("Name of the new dataset")

    def perform(self) -> HttpResponse:
        return redirect("dataset", start_dataset(self.request.user, self.cleaned_data["name"]).pk)


def home(request: HttpRequest) -> HttpResponse:
    datasets = visible(request.user, Dataset.objects.all()).annotate(
        video_count=how_many(Video.objects.filter(dataset=OuterRef("pk"))),
        system_count=how_many(System.objects.filter(dataset=OuterRef("pk"))),
    )
    context = {
        "datasets": datasets,
        "campaigns": visible(request.user, listed_campaigns()),
        "may_start": may_start_datasets(request.user),
        **recent_jobs(visible(request.user, Job.objects.all())),
    }
    return page(request, "home.html", context, NewDataset(request, None))
