from django.contrib import admin
from django.urls import include, path

from dacap.health import healthz

handler400 = "dacap.refusals.bad_request"
handler404 = "dacap.refusals.not_found"
handler500 = "dacap.health.server_error"

urlpatterns = [
    path("healthz", healthz, name="healthz"),
    path("", include("dacap.signin")),
    path("admin/", admin.site.urls),
    path("", include("captioning.media")),
    path("", include("assessment.site.urls")),
    path("api/", include("dacap.api.urls")),
    path("", include("dacap.pages.urls")),
]
