"""What a team does with its link. No message here rests on references or on another team's run."""

import hashlib
import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Unpack

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import QuerySet

from assessment.models import State
from assessment.results.metric_jobs import LAYOUT
from captioning import limits
from captioning.datasets.importing import store_captions
from captioning.datasets.media import video_url
from captioning.datasets.queries import HAS_REFERENCES, PLAYABLE, videos_in
from captioning.errors import UserError, count, name_some
from captioning.formats.captions import FieldChoice, read_captions
from captioning.formats.files.spreadsheet import write_csv
from captioning.formats.suspects import find_suspects
from captioning.formats.systems import shift_warnings
from captioning.models import Video
from captioning.models.jobs import UNFINISHED
from dacap.tasks.models import Run, Task, Team

RUN_BYTES = 64 * limits.MEGABYTE
RUN = "The run"


def expected_videos(task: Task) -> QuerySet[Video]:
    return videos_in(task.dataset, task.split).filter(PLAYABLE | HAS_REFERENCES)


def videos_csv(task: Task, base: str) -> str:
    rows = expected_videos(task).values_list("name", "file", "url")
    return write_csv(
        ["video", "url"],
        [(name, base.rstrip("/") * bool(file) + video_url(file, url)) for name, file, url in rows],
    )


def is_rated(team: Team) -> bool:
    """Also while a job builds the campaign, since that may have read the run already."""
    dataset = team.task.dataset
    rated = dataset.campaigns.exclude(state=State.ARCHIVED).values_list("systems", flat=True)
    jobs = dataset.jobs.filter(kind=LAYOUT, state__in=UNFINISHED)
    awaited = (job.arguments["options"].get("systems") or [team.system] for job in jobs)
    has_system = dataset.systems.filter(name=team.system).exists()
    return any(team.system in systems for systems in chain(rated, awaited if has_system else ()))


def submit_run(
    team: Team, file: "UploadedFile[bytes]", primary: bool = False, **choice: Unpack[FieldChoice]
) -> Run:
    """Store a whole run, or say what is wrong with it. A team's first run is its primary one.

    A file that is sent again gets its first receipt, so a request can safely be repeated.
    """
    _refuse_late(team)
    limits.check_size(str(file.name), file.size or 0, RUN_BYTES)
    content = file.read()
    # The name tells the format, and must be one that any file system takes.
    name = "".join(c if c.isalnum() or c in ".-_ " else "_" for c in str(file.name))[-60:]
    with tempfile.TemporaryDirectory() as scratch:
        (path := Path(scratch, name)).write_bytes(content)
        try:
            captions, notes = _read(team.task, path, choice)
        except UserError as error:
            message = re.sub(r"--(id|text)-field", r"\1_field", str(error))
            raise UserError(message.replace(str(path), name)) from None
    digest = hashlib.sha256(content).hexdigest()
    with _held(team):
        same = (run for run in team.runs.filter(sha256=digest) if run.captions == captions)
        if not (run := next(same, None)):
            if team.runs.count() >= team.task.most_runs:
                most = count(team.task.most_runs, "run")
                raise UserError(f"A team may have {most}. Remove one to make room for this.")
            team.runs_sent += 1
            team.save(update_fields=["runs_sent"])
            run = team.runs.create(
                number=team.runs_sent,
                file=name,
                sha256=digest,
                captions=captions,
                videos=len(captions),
                notes=notes,
            )
        if primary or not (team.runs.filter(primary=True).exists() or is_rated(team)):
            _make_primary(team, run)
    return run


def _read(task: Task, path: Path, choice: FieldChoice) -> tuple[dict[str, str], list[str]]:
    videos: Sequence[str] = list(expected_videos(task).values_list("name", flat=True))
    read = read_captions(path, RUN, known=videos, **choice)
    given = read.systems[RUN]
    faults = shift_warnings(path.name, given, read.fields, videos)
    extra = sorted(given.keys() - set(videos))
    unknown = [f"The task has no video for {count(len(extra), 'id')}: {name_some(extra)}."]
    if lacking := [video for video in videos if video not in given]:
        faults.append(
            f"{path.name} lacks {len(lacking):,} of the {count(len(videos), 'video')}: "
            f"{name_some(lacking, 10)}."
        )
    captions = {video: given[video] for video in videos if video in given}
    if not faults and not any(captions.values()):
        faults.append(f"Every caption in {path.name} is empty.")
    if faults:
        raise UserError(" ".join([*faults, *unknown * bool(extra), "Nothing was stored."]))
    left_out = [f"{unknown[0]} Those were left out."] * bool(extra)
    # With the references, this would tell a team which of its captions equal one.
    suspects = find_suspects(RUN, captions).warnings
    notes = [note for note in read.notes if f"{RUN} has an empty caption" not in note]
    return captions, [*left_out, *notes, *suspects]


def mark_primary(team: Team, number: int) -> Run:
    with _held(team):
        _refuse_late(team)
        _make_primary(team, run := find_run(team, number))
    return run


def remove_run(team: Team, number: int) -> None:
    with _held(team):
        _refuse_late(team)
        if (run := find_run(team, number)).primary:
            _refuse_once_rated(team)
            if team.runs.count() > 1:
                raise UserError("That is your primary run. Mark another as primary first.")
            team.task.dataset.systems.filter(name=team.system).delete()
        run.delete()


def find_run(team: Team, number: int) -> Run:
    if not (run := team.runs.filter(number=number).first()):
        raise UserError(f"{team.name} has no run {number}.")
    return run


def enter_primary(run: Run) -> None:
    """Make it the team's system in the dataset, where metrics and campaigns find it."""
    team = run.team
    # Storing a caption would bring back a video that the organiser has deleted since.
    videos = set(team.task.dataset.videos.values_list("name", flat=True))
    captions = {video: text for video, text in run.captions.items() if video in videos}
    store_captions(team.task.dataset, team.system, captions, f"{run} ({run.file})", True)


def _make_primary(team: Team, run: Run) -> None:
    if not run.primary:
        _refuse_once_rated(team)
        team.runs.update(primary=False)
        run.primary = True
        run.save(update_fields=["primary"])
        enter_primary(run)


@contextmanager
def _held(team: Team) -> Iterator[None]:
    """One change at a time, so that two uploads cannot both take a team's last place."""
    with transaction.atomic():
        team.refresh_from_db(from_queryset=Team.objects.select_for_update())
        yield


def _refuse_late(team: Team) -> None:
    if not team.in_time:
        raise UserError(
            f"The deadline passed on {team.deadline:%d %B %Y at %H:%M} UTC. "
            "The organiser can give your team more time."
        )


def _refuse_once_rated(team: Team) -> None:
    if is_rated(team):
        raise UserError("Your primary run has gone to be rated, so it can no longer change.")
