"""Releasing a campaign's result to its teams and to the public. Later ratings do not move it."""

from assessment.models import Campaign
from assessment.results.findings import campaign_findings
from assessment.results.reports.leaderboard import Board
from assessment.results.reports.standings import standings_of
from captioning.datasets.queries import checked_name
from captioning.errors import UserError
from dacap.tasks.models import Release, Team


def release_results(
    campaign: Campaign,
    reports: bool = True,
    leaderboard: bool = False,
    pseudonyms: bool | None = None,
    title: str = "",
) -> Release:
    """Release the result as it stands, in place of an earlier one and at the same address.

    The title and the choice of pseudonyms stay as they were unless they are given.
    """
    if not (reports or leaderboard):
        raise UserError("Release the teams' reports, the leaderboard, or both.")
    standings, before = standings_of(campaign, campaign_findings(campaign)), release_of(campaign)
    terms = {
        "title": checked_name(title or (before.title if before else campaign.name), "leaderboard"),
        "reports": reports,
        "leaderboard": leaderboard,
        "pseudonyms": bool(before and before.pseudonyms) if pseudonyms is None else pseudonyms,
        "standings": standings,
        "revision": campaign.revision,
    }
    return Release.objects.update_or_create(campaign=campaign, defaults=terms)[0]


def take_down(campaign: Campaign) -> None:
    Release.objects.filter(campaign=campaign).delete()


def release_of(campaign: Campaign) -> Release | None:
    return Release.objects.filter(campaign=campaign).first()


def board_of(release: Release) -> Board:
    return Board(release.campaign, release.standings, release.pseudonyms, release.title)


def reports_for(team: Team) -> dict[int, Board]:
    """The released boards that have the team's run, newest first, by their release's id."""
    releases = Release.objects.filter(campaign__dataset=team.task.dataset, reports=True)
    boards = {one.pk: board_of(one) for one in releases.order_by("-released_at")}
    return {key: board for key, board in boards.items() if team.system in board.entries}
