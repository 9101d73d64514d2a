from django.urls import include, path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView
from rest_framework.routers import SimpleRouter

from dacap.api.campaigns.assessors import AssessorViews
from dacap.api.campaigns.views import CampaignViews
from dacap.api.datasets import contents, members
from dacap.api.datasets.views import DatasetViews
from dacap.api.jobs import JobViews
from dacap.api.tasks import organiser

router = SimpleRouter(use_regex_path=False)
for prefix, views in {
    "datasets": DatasetViews,
    "datasets/<int:dataset_id>/videos": contents.VideoViews,
    "datasets/<int:dataset_id>/systems": contents.SystemViews,
    "datasets/<int:dataset_id>/features": contents.FeatureSetViews,
    "datasets/<int:dataset_id>/training-sets": contents.TrainingSetViews,
    "datasets/<int:dataset_id>/teams": organiser.TeamViews,
    "datasets/<int:dataset_id>/members": members.MemberViews,
    "datasets/<int:dataset_id>/links": members.LinkViews,
    "captioners": contents.CaptionerViews,
    "jobs": JobViews,
    "campaigns": CampaignViews,
    "campaigns/<int:campaign_id>/assessors": AssessorViews,
}.items():
    router.register(prefix, views, f"api-{prefix.rpartition('/')[2]}")

urlpatterns = [
    path("schema/", SpectacularAPIView.as_view(), name="api-schema"),
    path("docs/", SpectacularSwaggerSplitView.as_view(url_name="api-schema"), name="api-docs"),
    path("team/<slug:token>/", include("dacap.api.tasks.team")),
    *organiser.urlpatterns,
    *router.urls,
]
