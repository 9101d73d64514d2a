"""A campaign's HITs as a batch: a CSV with a row for each, and the template that it fills."""

import hashlib
import shutil
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

from django.core.files.storage import default_storage

from assessment.campaigns.administration import mark_handed_out
from assessment.campaigns.costs import hits_to_come
from assessment.collection.content import hit_content
from assessment.collection.tallies import can_afford
from assessment.collection.verdicts import review_finished_hits
from assessment.crowds.addresses import checked_base, is_private
from assessment.crowds.links import public_url
from assessment.crowds.mturk.template import batch_template, inert_json, item_columns
from assessment.models import Campaign, Hit, State
from captioning.errors import UserError, count
from captioning.formats.files.archives import zipped
from captioning.formats.files.spreadsheet import write_csv

# MTurk's limit on a filled template, and Turkle's default limit on an empty one.
LARGEST_PAGE = 65_535


@dataclass(frozen=True)
class Batch:
    files: dict[str, str]
    hits: int
    # How many people every one of these HITs still needs.
    assignments: int
    # Names in the storage, which are also paths below the base address.
    stored_videos: list[str]
    notes: list[str]

    @property
    def sentence(self) -> str:
        return f"{count(self.hits, 'HIT')}. Ask for {count(self.assignments, 'assignment')} each."


def campaign_digest(campaign: Campaign, *parts: object) -> str:
    """A one-way hash of the parts, salted so that it differs between campaigns."""
    return hashlib.sha256(inert_json([campaign.token, *parts]).encode()).hexdigest()


def hit_key(campaign: Campaign, hit: Hit) -> str:
    # The letter keeps spreadsheets from reading it as a number.
    return f"H{campaign_digest(campaign, hit.number)[:16]}"


def make_batch(campaign: Campaign, base_url: str = "", everything: bool = False) -> Batch:
    """The HITs that still need assessors. Workers fetch stored videos from `base_url`."""
    base = checked_base(base_url or public_url(""))
    review_finished_hits(campaign)

    def lack(hit: Hit) -> int:
        wanted, cap = campaign.needed(hit.shared), campaign.cap(hit.shared)
        return wanted if everything else min(wanted - hit.kept, cap - hit.finished)

    hits = [hit for hit in campaign.hits.all() if lack(hit) > 0]
    if not hits:
        raise UserError(f"No HIT of {campaign} needs more assessors. Export all, or extend it.")
    asked = (campaign.reward or Decimal()) * len(hits) * min(map(lack, hits))
    if not everything and not can_afford(campaign, asked):
        raise UserError(f"This batch would pay {asked:,.2f}, which the budget has no room for.")
    columns = item_columns(campaign)
    videos: set[str] = set()

    def placed(item: dict[str, Any]) -> dict[str, Any]:
        videos.add(video := item["video"])
        return item | {"video": _address(video, base)}

    rows = []
    for hit in hits:
        content = hit_content(hit)
        items = [*map(placed, content["items"]), *[None] * (len(columns) - hit.screens)]
        practice = [placed(item) for item in content["practice"]]
        rows.append([hit_key(campaign, hit), *map(inert_json, [practice, *items])])
    longest_row = max(sum(map(len, row)) for row in rows)
    template = batch_template(campaign)
    if len(template) + longest_row > LARGEST_PAGE:
        template = batch_template(campaign, packed=True)
    lacks = set(map(lack, hits))
    notes = [
        *_notes_on_videos({_address(video, base) for video in videos}),
        *_notes_on_size(len(template), longest_row),
    ]
    if len(lacks) > 1:
        notes.append("Some of these HITs need more people than that. Export again after importing.")
    if hits_to_come(campaign):
        notes.append("This is one round. Import its results, and export again for the next.")
    if campaign.state != State.OPEN:
        notes.append(f"{campaign} is {campaign.state}. {campaign.pause_reason}".strip())
    mark_handed_out(campaign)
    return Batch(
        {"batch.csv": write_csv(["hit", "practice", *columns], rows), "template.html": template},
        len(hits),
        min(lacks),
        sorted(video[1:] for video in videos if video.startswith("/")),
        notes,
    )


def write_batch(batch: Batch, folder: Path, with_videos: bool = False) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in batch.files.items():
        (folder / name).write_text(text, encoding="ascii", newline="")
    for name in batch.stored_videos if with_videos else []:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with default_storage.open(name) as video, (folder / name).open("wb") as copy:
            shutil.copyfileobj(video, copy)


def zip_batch(batch: Batch) -> bytes:
    """The two files, and the notes that a download has no other place for."""
    notes = "".join(f"{line}\n" for line in (batch.sentence, *batch.notes))
    return zipped(batch.files | {"notes.txt": notes})


def _address(video: str, base: str) -> str:
    return base + video if video.startswith("/") else video


def _notes_on_videos(addresses: set[str]) -> list[str]:
    if private := sorted(filter(is_private, addresses)):
        return [
            f"Only your own machine or network can reach {count(len(private), 'video')}, such as "
            f"{private[0]}. For other workers, export again with dacap's public address "
            "(--base-url), or with that of a web host to which you upload them (--copy-videos)."
        ]
    if any(address.startswith("http:") for address in addresses):
        return ["Browsers refuse videos at http addresses on a platform that uses https."]
    return []


def _notes_on_size(template: int, longest_row: int) -> list[str]:
    if template > LARGEST_PAGE:
        return [
            f"The template has {template:,} bytes, and both platforms take {LARGEST_PAGE:,}. "
            "Shorten the campaign's texts, or raise Turkle's TURKLE_TEMPLATE_LIMIT."
        ]
    if template + longest_row > LARGEST_PAGE:
        return [
            f"A filled template has up to {template + longest_row:,} bytes. Turkle takes that, "
            f"but MTurk's limit is {LARGEST_PAGE:,}, so do not upload this batch there: its "
            "captions are too long. Use `dacap mturk publish`, which has no such limit, or a "
            "campaign with shorter HITs."
        ]
    return []
