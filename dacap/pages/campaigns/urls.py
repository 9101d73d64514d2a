from django.urls import path

from dacap.pages import deleting
from dacap.pages.campaigns import (
    assessors,
    controls,
    payroll,
    platforms,
    recruiting,
    results,
    rounds,
)
from dacap.pages.campaigns import overview as campaigns
from dacap.pages.campaigns import settings as campaign_settings

urlpatterns = [
    path("", campaigns.progress, name="campaign"),
    path("controls/", controls.controls, name="controls"),
    path("rounds/<int:number>/", rounds.earlier_result, name="round"),
    path("recruit/", recruiting.recruit, name="recruit"),
    path("recruit/invitations.csv", recruiting.invitations, name="invitations"),
    path("recruit/prolific/", platforms.prolific, name="prolific"),
    path("recruit/mturk/", platforms.mturk, name="mturk"),
    path("assessors/", assessors.assessor_list, name="assessors"),
    path("assessors/<int:assessor>/", assessors.assessor, name="assessor"),
    path("assessors/<int:assessor>/erase/", deleting.erase_assessor, name="erase-assessor"),
    path("pay/", payroll.pay, name="pay"),
    path("pay/pay.csv", payroll.download, name="pay-file"),
    path("results/", results.results, name="results"),
    path("results/captions/", results.examples, name="examples"),
    path("results/marks/", results.marks, name="marks"),
    path("results/figures/<slug:name>.svg", results.figure, name="figure"),
    path("results/files/<str:name>", results.download, name="download"),
    path("settings/", campaign_settings.settings, name="campaign-settings"),
    path("delete/", deleting.delete_campaign, name="delete-campaign"),
]
