from django.urls import path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView
from rest_framework.permissions import IsAuthenticated
from rest_framework.routers import SimpleRouter

from dacap.api.campaigns.assessors import AssessorViews
from dacap.api.campaigns.views import CampaignViews
from dacap.api.datasets import contents
from dacap.api.datasets.views import DatasetViews
from dacap.api.jobs import JobViews

router = SimpleRouter(use_regex_path=False)
for prefix, views in {
    "datasets": DatasetViews,
    "datasets/<int:dataset_id>/videos": contents.VideoViews,
    "datasets/<int:dataset_id>/systems": contents.SystemViews,
    "datasets/<int:dataset_id>/features": contents.FeatureSetViews,
    "datasets/<int:dataset_id>/training-sets": contents.TrainingSetViews,
    "captioners": contents.CaptionerViews,
    "jobs": JobViews,
    "campaigns": CampaignViews,
    "campaigns/<int:campaign_id>/assessors": AssessorViews,
}.items():
    router.register(prefix, views, f"api-{prefix.rpartition('/')[2]}")

browser = SpectacularSwaggerSplitView.as_view(
    url_name="api-schema", permission_classes=[IsAuthenticated]
)
urlpatterns = [
    path("schema/", SpectacularAPIView.as_view(), name="api-schema"),
    path("docs/", browser, name="api-docs"),
    *router.urls,
]
