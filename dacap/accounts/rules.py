"""Who may do what: one rule for each route, by its name. `guard` refuses a route that has none."""

from dataclasses import dataclass

from django.db.models import Model

from assessment.models import Campaign
from captioning.models import (
    Captioner,
    Dataset,
    FeatureSet,
    ImportedScore,
    Job,
    System,
    TrainingSet,
)
from dacap.accounts.checks import (
    Check,
    any_owner,
    by_value,
    editor,
    editor_of,
    editor_with_captioner,
    in_body,
    owner,
    researcher,
    resumer,
    viewer,
)
from dacap.accounts.models import Role


@dataclass(frozen=True)
class Rule:
    # What the first number in the address is the id of. Outsiders are told that it is not there.
    about: type[Model] | None
    # For GET, HEAD and OPTIONS, and for every other method.
    read: Check
    write: Check


def _each(about: type[Model] | None, read: Check, write: Check, names: str) -> dict[str, Rule]:
    return dict.fromkeys(names.split(), Rule(about, read, write))


def _api(group: str, about: type[Model], read: Check, write: Check, names: str) -> dict[str, Rule]:
    return _each(about, read, write, " ".join(f"api-{group}-{name}" for name in names.split()))


# These need no account. All but the first line's need a secret in their address.
PUBLIC = {
    *("healthz", "login", "api-schema"),
    *("login-link", "join", "stored-video", "leaderboard"),
    *(
        f"rating-{end}"
        for end in ("open", "crowd", "personal", "state", "consent", "claim", "save")
    ),
    *(f"team-{end}" for end in ("link", "videos", "run", "report")),
    *(f"api-team{end}" for end in ("", "-runs", "-run", "-primary", "-report")),
}
# Django's admin guards its own pages, and holds only accounts.
GUARDS_ITSELF = "admin"

_GENERAL = {
    **_each(None, researcher, researcher, "account password logout api-docs"),
    # Their lists hold only what `access.visible` lets through.
    **_each(None, researcher, researcher, "jobs api-jobs-list api-captioners-list"),
    **_each(None, researcher, any_owner, "home api-datasets-list"),
    **_each(None, researcher, in_body(Role.OWNER), "api-campaigns-list"),
    **_each(None, researcher, in_body(Role.VIEWER), "api-campaigns-plan api-campaigns-estimate"),
}
_DATASETS = {
    **_each(Dataset, viewer, editor, "dataset videos video workbench"),
    **_each(Dataset, viewer, by_value("do", owner, leave=viewer), "members"),
    **_each(Dataset, editor, editor, "upload delete-video delete-references"),
    **_each(Dataset, owner, owner, "rename-dataset delete-dataset new-campaign estimate"),
    **_api("datasets", Dataset, viewer, owner, "detail deletion contents metrics"),
    **_api("datasets", Dataset, editor, editor, "uploads reread confirm removals split resplit"),
    **_api("datasets", Dataset, editor, editor, "start-extract start-prune start-train"),
    **_api("datasets", Dataset, editor, editor, "start-prompt start-metrics"),
    **_api("datasets", Dataset, editor, editor_with_captioner, "start-caption"),
    **_api("videos", Dataset, viewer, editor, "list detail"),
    **_api("systems", Dataset, viewer, editor, "list detail deletion"),
    **_api("features", Dataset, viewer, editor, "list detail deletion"),
    **_api("training-sets", Dataset, viewer, editor, "list detail deletion"),
    **_api("members", Dataset, viewer, owner, "list detail"),
    **_api("links", Dataset, owner, owner, "list detail"),
}
_PARTS = {
    **_each(System, viewer, editor, "system-captions"),
    **_each(System, editor, editor, "rename-system delete-system"),
    **_each(FeatureSet, editor, editor, "rename-feature-set delete-feature-set"),
    **_each(TrainingSet, editor, editor, "rename-training-set delete-training-set"),
    **_each(ImportedScore, editor, editor, "delete-scores"),
    **_each(Captioner, viewer, editor, "captioner curves"),
    **_each(Captioner, editor, editor, "rename-captioner delete-captioner"),
    **_api("captioners", Captioner, viewer, editor, "detail deletion"),
    **_each(Job, viewer, editor, "job cancel-job api-jobs-detail api-jobs-cancel"),
    **_each(Job, editor, resumer, "resume-job api-jobs-resume"),
}
# A team's link can replace a system's captions, so a viewer is not shown it.
_TASKS = {
    **_each(Dataset, editor, by_value("do", owner, terms=editor, teams=editor), "teams"),
    **_each(Dataset, editor, editor, "team run delete-team delete-task"),
    **_each(Dataset, owner, owner, "rate-runs api-task-campaign api-task-late"),
    **_each(Dataset, viewer, editor, "api-task"),
    **_api("teams", Dataset, editor, editor, "list detail run"),
    **_each(Campaign, viewer, owner, "release api-release"),
}
_STEERING = by_value("do", owner, state=by_value("state", owner, paused=editor))
_SETTING = by_value("do", owner, systems=editor, questions=editor, texts=editor, rename=editor)
_CAMPAIGNS = {
    **_each(Campaign, viewer, editor, "results examples marks figure download round controls"),
    **_each(Campaign, viewer, owner, "rating-try"),
    **_each(Campaign, viewer, _STEERING, "campaign"),
    **_each(Campaign, editor, _SETTING, "campaign-settings"),
    **_api("campaigns", Campaign, viewer, editor_of("name", "texts"), "detail"),
    **_api("campaigns", Campaign, viewer, editor, "results captions marks exports progress rounds"),
    **_api("campaigns", Campaign, viewer, editor, "earlier-result reported controls deletion"),
    **_api("campaigns", Campaign, editor, editor, "systems questions columns replace pause"),
    **_api("campaigns", Campaign, editor, editor, "start-metrics"),
    # What opens, grows or pays for work.
    **_each(Campaign, owner, owner, "prolific mturk delete-campaign"),
    **_api("campaigns", Campaign, owner, owner, "open close extend add unadd"),
    **_api("campaigns", Campaign, owner, owner, "mturk-batch mturk-results prolific"),
    **_api("campaigns-prolific", Campaign, owner, owner, "draft attach publish stop resume"),
    **_api("campaigns-prolific", Campaign, owner, owner, "submissions approve bonus"),
    # What tells who assessors are, or holds their links and codes.
    **_each(Campaign, owner, owner, "recruit invitations pay pay-file"),
    **_each(Campaign, owner, owner, "assessors assessor erase-assessor"),
    **_api("campaigns", Campaign, owner, owner, "invitations panels pay codes"),
    **_api("assessors", Campaign, owner, owner, "list detail overrule scores"),
}
RULES = _GENERAL | _DATASETS | _PARTS | _TASKS | _CAMPAIGNS
