"""Storing the HITs of a results file, each once, however often the file is read."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from django.core.files.uploadedfile import UploadedFile

from assessment.collection.admission import Erased, admit
from assessment.collection.saving import record_hit
from assessment.collection.verdicts import review_finished_hits
from assessment.crowds.mturk.exporting import campaign_digest, hit_key
from assessment.crowds.mturk.rows import Cells, Work, read_rows, read_work
from assessment.models import Campaign, Hit
from assessment.models.locking import locked
from captioning.errors import UserError, count, name_some
from captioning.jobs.uploads import discard_uploads, keep_uploads, uploaded_paths


class Fate(Enum):
    STORED = auto()
    STORED_ANONYMOUSLY = auto()
    KNOWN = auto()
    REJECTED_SINCE = auto()
    REJECTED = auto()
    ERASED = auto()
    SECOND_GO = auto()
    FOREIGN = auto()


NOTES = {
    Fate.STORED_ANONYMOUSLY: "Done without signing in, so each counts as a person of its own",
    Fate.REJECTED_SINCE: "Rejected, but stored before (overrule the assessor to leave them out)",
    Fate.REJECTED: "Left out, since you rejected the work",
    Fate.ERASED: "Left out, since the assessor was erased",
    Fate.SECOND_GO: "Left out, since the person had already rated that HIT",
    Fate.FOREIGN: "Left out, since they belong to another campaign",
}


@dataclass(frozen=True)
class Imported:
    stored: int
    known: int
    # Rows that were left out on purpose, or that deserve a look.
    notes: list[str]
    # Rows that could not be read. The other rows are still stored.
    faults: list[str]

    @property
    def sentence(self) -> str:
        return f"Stored {count(self.stored, 'new HIT')}; {self.known:,} stored before."


def import_results(campaign: Campaign, path: Path, with_rejected: bool = False) -> Imported:
    hits = {hit_key(campaign, hit): hit for hit in campaign.hits.all()}
    rows, ending = _readable_rows(path)
    fates: dict[int, Fate] = {}
    faults = []
    for number, cells in rows:
        try:
            fates[number] = _take(campaign, hits, read_work(cells), with_rejected)
        except UserError as error:
            faults.append(f"{path.name}, row {number}: {error}")
    review_finished_hits(campaign)
    tally = Counter(fates.values())
    if tally[Fate.FOREIGN] == len(rows) > 0:
        raise UserError(f"No row of {path.name} belongs to {campaign}. Name the right campaign.")
    notes = [
        f"{note}: {'row' if tally[fate] == 1 else 'rows'} "
        f"{name_some((number for number in fates if fates[number] == fate), 20)}."
        for fate, note in NOTES.items()
        if tally[fate]
    ]
    stored = tally[Fate.STORED] + tally[Fate.STORED_ANONYMOUSLY]
    return Imported(stored, tally[Fate.KNOWN] + tally[Fate.REJECTED_SINCE], notes, faults + ending)


def import_upload(
    campaign: Campaign, file: "UploadedFile[bytes]", with_rejected: bool = False
) -> Imported:
    """The file holds workers' ids, so it is not kept."""
    uploads = keep_uploads([file])
    try:
        with uploaded_paths(uploads) as paths:
            return import_results(campaign, paths[0], with_rejected)
    finally:
        discard_uploads(uploads)


def _readable_rows(path: Path) -> tuple[list[tuple[int, Cells]], list[str]]:
    """The rows up to where a damaged file stops being a table, and what stopped it."""
    rows = []
    try:
        for row in read_rows(path):
            rows.append(row)
    except UserError as error:
        if not rows:
            raise
        return rows, [f"{error} No later row was read."]
    return rows, []


def _take(campaign: Campaign, hits: Mapping[str, Hit], work: Work, with_rejected: bool) -> Fate:
    if work.hit not in hits:
        return Fate.FOREIGN
    member = work.worker or f"anonymous-{work.reference}"
    person = campaign_digest(campaign, work.source, member)
    piece = campaign_digest(campaign, work.hit, work.reference)
    unwanted = work.rejected and not with_rejected
    with locked(campaign):
        erased = campaign.receipts.filter(assessor=None)
        if erased.filter(person=person).exists() or erased.filter(work=piece).exists():
            return Fate.ERASED
        if campaign.receipts.filter(work=piece).exists():
            return Fate.REJECTED_SINCE if unwanted else Fate.KNOWN
        if unwanted:
            return Fate.REJECTED
        try:
            assessor = admit(campaign, work.source, member)
        except Erased:
            return Fate.ERASED
        times = work.started, work.finished
        if not record_hit(assessor, hits[work.hit], work.answers, *times, work.terms):
            return Fate.SECOND_GO
        campaign.receipts.create(assessor=assessor, person=person, work=piece)
        if not assessor.consented_at or assessor.consented_at < work.consented_at:
            assessor.consent_version = work.consent_version
            assessor.consented_at = work.consented_at
            assessor.save(update_fields=["consent_version", "consented_at"])
    return Fate.STORED if work.worker else Fate.STORED_ANONYMOUSLY
