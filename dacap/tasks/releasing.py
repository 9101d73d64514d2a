"""Releasing a campaign's result to its teams and to the public. Later ratings do not move it."""

from typing import Any

from django.db.models import Q

from assessment.models import Campaign
from assessment.models.campaigns import new_token
from assessment.results.findings import campaign_findings
from assessment.results.reports.leaderboard import Board
from assessment.results.reports.standings import standings_of
from captioning.datasets.queries import checked_name
from captioning.errors import UserError
from dacap.tasks.models import Release, Team


def release_results(
    campaign: Campaign,
    reports: bool | None = None,
    leaderboard: bool | None = None,
    pseudonyms: bool | None = None,
    title: str = "",
) -> Release:
    """Release the result as it stands, in place of an earlier one and at the same address.

    Each term stays as it was unless it is given.
    """
    given = {"reports": reports, "leaderboard": leaderboard, "pseudonyms": pseudonyms}
    terms = terms_of(campaign)
    terms.update({name: on for name, on in given.items() if on is not None})
    if not (terms["reports"] or terms["leaderboard"]):
        raise UserError("Release the teams' reports, the leaderboard, or both.")
    terms |= {
        "title": checked_name(title or terms["title"], "leaderboard"),
        "standings": standings_of(campaign, campaign_findings(campaign)),
        "revision": campaign.revision,
    }
    return Release.objects.update_or_create(campaign=campaign, defaults=terms)[0]


def terms_of(campaign: Campaign) -> dict[str, Any]:
    """What a release takes where it is told nothing else."""
    last = Release.objects.filter(campaign=campaign).first()
    return {
        "title": last.title if last else campaign.name,
        "reports": not (last and last.leaderboard) or last.reports,
        "leaderboard": bool(last and last.leaderboard),
        "pseudonyms": bool(last and last.pseudonyms),
    }


def take_down(campaign: Campaign) -> None:
    """Its address ends. Its row stays, lest the next release show names in place of pseudonyms."""
    Release.objects.filter(campaign=campaign).update(
        reports=False, leaderboard=False, standings={}, token=new_token()
    )


def release_of(campaign: Campaign) -> Release | None:
    return Release.objects.filter(Q(reports=True) | Q(leaderboard=True), campaign=campaign).first()


def board_of(release: Release) -> Board:
    return Board(release.campaign, release.standings, release.pseudonyms, release.title)


def reports_for(team: Team) -> dict[int, Board]:
    """The released boards that have the team's run, newest first, by their release's id."""
    releases = Release.objects.filter(campaign__dataset=team.task.dataset, reports=True)
    boards = {one.pk: board_of(one) for one in releases.order_by("-released_at")}
    return {key: board for key, board in boards.items() if team.system in board.entries}
