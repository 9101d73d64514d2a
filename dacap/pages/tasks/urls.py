from django.urls import include, path

from dacap.pages.tasks import organiser, releases, team

_ORGANISER = [
    path("", organiser.teams, name="teams"),
    path("campaign/", organiser.rate_runs, name="rate-runs"),
    path("delete/", organiser.delete_task, name="delete-task"),
    path("<int:team>/", organiser.team, name="team"),
    path("<int:team>/runs/<int:number>.json", organiser.download_run, name="run"),
    path("<int:team>/delete/", organiser.delete_team, name="delete-team"),
]
_TEAM = [
    path("", team.home, name="team-link"),
    path("videos.csv", team.videos, name="team-videos"),
    path("runs/<int:number>.json", team.own_run, name="team-run"),
    path("reports/<int:number>/", team.report, name="team-report"),
]

urlpatterns = [
    path("datasets/<int:pk>/teams/", include(_ORGANISER)),
    path("campaigns/<int:pk>/release/", releases.release, name="release"),
    path("t/<slug:token>/", include(_TEAM)),
    path("leaderboard/<slug:token>/", releases.leaderboard, name="leaderboard"),
    path("leaderboard/<slug:token>/<str:name>", releases.leaderboard, name="leaderboard"),
]
