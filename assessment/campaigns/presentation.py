"""How a campaign's results name its systems and questions, and which metrics its table shows."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace

from django.utils import timezone

from assessment.collection.texts import wording_of
from assessment.method.questions import Questions, choose_questions
from assessment.method.signature import Role
from assessment.models import Campaign
from assessment.models.locking import locked, outdate_results
from captioning.datasets.queries import checked_name
from captioning.errors import UserError, name_some
from captioning.metrics.scores import BUILT_IN, LEARNED_COLUMNS


def present_system(
    campaign: Campaign, system: str, label: str | None = None, role: str | None = None
) -> None:
    """Change either. An empty label gives the system its own name again. No rating changes."""
    present_systems(
        campaign, {} if label is None else {system: label}, {} if role is None else {system: role}
    )


def present_systems(
    campaign: Campaign, labels: Mapping[str, str], roles: Mapping[str, str]
) -> None:
    """Several at once, so that two can swap names."""
    if unknown := [name for name in (*labels, *roles) if name not in campaign.systems]:
        raise UserError(
            f"{campaign} does not rate {unknown[0]!r}. It rates {name_some(campaign.systems, 20)}."
        )
    if strange := [role for role in roles.values() if role not in list(Role)]:
        raise UserError(f"A system's role is {' or '.join(Role)}, not {strange[0]!r}.")
    given = {
        system: checked_name(label, "system") if label.strip() else system
        for system, label in labels.items()
    }
    with locked(campaign):
        shown, roles = campaign.shown_systems | given, {**campaign.roles, **roles}
        if twice := [name for name, times in Counter(shown.values()).items() if times > 1]:
            raise UserError(f"Two systems would be named {twice[0]!r}.")
        roles = {system: str(role) for system, role in roles.items() if role != Role.COMPETING}
        if len(roles) == len(shown):
            raise UserError("At least one system must stay in the competition.")
        campaign.labels = {system: label for system, label in shown.items() if label != system}
        campaign.roles = roles
        campaign.save(update_fields=["labels", "roles"])
        outdate_results(campaign)


def reword_questions(campaign: Campaign, questions: Questions) -> None:
    """Change names, statements and end labels. What was asked before is kept on record."""
    if not campaign.questions:
        raise UserError("This campaign's one question is among its texts. Reword it there.")
    with locked(campaign):
        old, new = campaign.asked, choose_questions(questions)[0]
        if [(q.direction, q.measures) for q in new] != [(q.direction, q.measures) for q in old]:
            raise UserError(
                "Only names and wording can change: the HITs and ratings rest on the questions' "
                "number, order, direction and what they measure."
            )
        places = {question.name: place for place, question in enumerate(old)}
        if any(places.get(question.name, place) != place for place, question in enumerate(new)):
            raise UserError("Questions keep their order, so one cannot take another's name.")
        renamed = [q.name for q in new] != [*places]
        if renamed and campaign.held_rounds.exclude(course__isnull=True).exists():
            raise UserError("The rounds' record names the questions, so only wording can change.")
        if [replace(q, name="") for q in new] != [replace(q, name="") for q in old]:
            until = {"questions": campaign.questions, "until": timezone.now().isoformat()}
            campaign.earlier_wordings.append(wording_of(campaign) | until)
        campaign.questions = [*map(asdict, new)]
        campaign.headline = campaign.headline and new[places[campaign.headline]].name
        campaign.save(update_fields=["questions", "headline", "earlier_wordings"])
        outdate_results(campaign)


def possible_columns(campaign: Campaign) -> list[str]:
    imported = campaign.dataset.imported_scores.values_list("metric", flat=True)
    asked = campaign.asked
    judged = [f"Judge-{question.name}" for question in asked if len(asked) > 1]
    names = [*BUILT_IN, *LEARNED_COLUMNS, *judged, *sorted(set(imported)), "length"]
    return list(dict.fromkeys(names))


def choose_columns(campaign: Campaign, metrics: Sequence[str] | None) -> None:
    """The metrics that the results table shows, or with `None` all that have scores."""
    possible = possible_columns(campaign)
    known = {name.casefold(): name for name in possible}
    if unknown := [name for name in metrics or () if name.casefold() not in known]:
        raise UserError(f"There is no column {unknown[0]!r}. There are: {name_some(possible, 30)}.")
    # An imported "judge" may stand beside dacap's own "Judge".
    chosen = [name if name in possible else known[name.casefold()] for name in metrics or ()]
    campaign.columns = None if metrics is None else chosen
    campaign.save(update_fields=["columns"])
