from django.urls import include, path

from captioning.models import Captioner, Dataset, FeatureSet, System, TrainingSet
from dacap.pages import account, deleting, home, jobs, renaming
from dacap.pages.campaigns import creating
from dacap.pages.datasets import captioners, members, uploads
from dacap.pages.datasets import contents as datasets

_DATASET = [
    path("", datasets.overview, name="dataset"),
    path("videos/", datasets.videos, name="videos"),
    path("videos/<int:video>/", datasets.video, name="video"),
    path("videos/<int:video>/delete/", deleting.delete_video, name="delete-video"),
    path(
        "videos/<int:video>/references/delete/",
        deleting.delete_references,
        name="delete-references",
    ),
    path("references/delete/", deleting.delete_references, name="delete-references"),
    path("add/", uploads.upload, name="upload"),
    path("add/<slug:what>/", uploads.upload, name="upload"),
    path("captioners/", captioners.workbench, name="workbench"),
    path("members/", members.members, name="members"),
    path("campaign/", creating.new_campaign, name="new-campaign"),
    path("campaign/estimate/", creating.estimate, name="estimate"),
]
_PARTS = {
    "dataset": Dataset,
    "system": System,
    "feature-set": FeatureSet,
    "training-set": TrainingSet,
    "captioner": Captioner,
}

urlpatterns = [
    path("", home.home, name="home"),
    path("account/", account.account, name="account"),
    path("join/<slug:token>/", members.join, name="join"),
    path("datasets/<int:pk>/", include(_DATASET)),
    path("campaigns/<int:pk>/", include("dacap.pages.campaigns.urls")),
    path("", include("dacap.pages.tasks.urls")),
    path("systems/<int:pk>/captions.json", datasets.system_captions, name="system-captions"),
    path("captioners/<int:pk>/", captioners.captioner, name="captioner"),
    path("captioners/<int:pk>/curves.svg", captioners.curves, name="curves"),
    path("jobs/", jobs.job_list, name="jobs"),
    path("jobs/<int:pk>/", jobs.job, name="job"),
    path("jobs/<int:pk>/cancel/", jobs.cancel, name="cancel-job"),
    path("jobs/<int:pk>/resume/", jobs.resume, name="resume-job"),
    path("scores/<int:pk>/delete/", deleting.delete_scores, name="delete-scores"),
    *(
        path(f"{noun}s/<int:pk>/{verb}/", view, {"model": model}, f"{verb}-{noun}")
        for noun, model in _PARTS.items()
        for verb, view in (("rename", renaming.rename_part), ("delete", deleting.delete_part))
    ),
]
