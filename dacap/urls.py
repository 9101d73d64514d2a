from django.contrib import admin
from django.urls import include, path

from dacap.server.health import healthz

handler400 = "dacap.server.refusals.bad_request"
handler404 = "dacap.server.refusals.not_found"
handler500 = "dacap.server.health.server_error"

urlpatterns = [
    path("healthz", healthz, name="healthz"),
    path("", include("dacap.accounts.signin")),
    path("admin/", admin.site.urls),
    path("", include("captioning.datasets.media")),
    path("", include("assessment.site.urls")),
    path("api/", include("dacap.api.urls")),
    path("", include("dacap.pages.urls")),
]
