"""Record what captioners learned from, and work it out for those that are already stored.

Such a captioner kept only a digest of each split's references and features. If the dataset still
gives that digest, its videos are known for certain. Otherwise they stay unknown.
"""

import hashlib
import json
import re
from collections import defaultdict
from typing import Any

import django.db.models.deletion
from django.core.files.storage import default_storage
from django.db import migrations, models

ORIGIN = re.compile(r"captioner (.+) \((?:S2VT|SCN) ([0-9a-f]{8}), (?:greedy|beam of \d+)\)")


def summaries_of(captioner: Any) -> Any:
    if not captioner.folder:
        return {}
    try:
        with default_storage.open(f"{captioner.folder}/captioner.json") as file:
            return json.load(file)["data"]
    except (FileNotFoundError, ValueError, KeyError):
        return {}


def references_of(apps: Any, captioner: Any, split: str) -> dict[str, list[str]]:
    from captioning.metrics.ngrams.tokenizer import tokenize
    from captioning.networks.models.vocabulary import words_only

    rows = apps.get_model("captioning", "Reference").objects.filter(
        video__dataset=captioner.dataset_id, video__split=split
    )
    references = defaultdict(list)
    for video, text in rows.order_by("id").values_list("video__name", "text"):
        references[video].append(text)
    pruned = captioner.dataset.training_sets.filter(name=captioner.training_set).first()
    for video, places in (pruned.left_out if pruned and split == "train" else {}).items():
        references[video] = [t for place, t in enumerate(references[video]) if place not in places]
    return {
        video: sorted(texts)
        for video, texts in sorted(references.items())
        if any(words_only(tokenize(text)) for text in texts)
    }


def proven_videos(apps: Any, captioner: Any, split: str, summary: Any) -> dict[str, str] | None:
    from captioning.captioners.feature_shards import read_rows

    if not (summary and captioner.dataset_id):
        return None
    references = references_of(apps, captioner, split)
    arrays = apps.get_model("captioning", "VideoFeatures").objects.filter(
        feature_set__dataset=captioner.dataset_id, feature_set__name=captioner.features
    )
    stored = {row.video.name: row for row in arrays.select_related("video")}
    if len(references) != summary["videos"] or references.keys() - stored.keys():
        return None
    rows = [stored[video] for video in references]
    digest, read = hashlib.sha256(json.dumps(references).encode()), read_rows(rows)
    for row in rows:
        digest.update(read[row.video_id].tobytes() if row.video_id in read else b"")
    if digest.hexdigest() != summary["sha256"]:
        return None
    return {row.video.name: row.video_digest or row.video.digest or row.video.url for row in rows}


def record_stored_captioners(apps: Any, schema_editor: Any) -> None:
    records = apps.get_model("captioning", "TrainingRecord").objects
    by_origin = {}
    for captioner in apps.get_model("captioning", "Captioner").objects.all():
        summaries = summaries_of(captioner)
        held_out = summaries.get("validate")
        compared_epochs = not held_out or held_out["videos"] > 1
        record = records.create(
            fingerprint=captioner.fingerprint,
            dataset=captioner.dataset,
            trained=proven_videos(apps, captioner, "train", summaries.get("train")),
            selected=proven_videos(apps, captioner, "validate", held_out)
            if compared_epochs
            else {},
        )
        captioner.training_record = by_origin[captioner.name, record.fingerprint[:8]] = record
        captioner.save(update_fields=["training_record"])
    for system in apps.get_model("captioning", "System").objects.all():
        if made := ORIGIN.fullmatch(system.origin):
            system.training_record = by_origin.get((made[1], made[2])) or records.create()
            system.save(update_fields=["training_record"])
    # PostgreSQL makes no index on a table whose checks are still deferred.
    if schema_editor.connection.vendor == "postgresql":
        schema_editor.connection.check_constraints()


def link(model_name: str, related_name: str) -> migrations.AddField:
    return migrations.AddField(
        model_name=model_name,
        name="training_record",
        field=models.ForeignKey(
            blank=True,
            null=True,
            on_delete=django.db.models.deletion.PROTECT,
            related_name=related_name,
            to="captioning.trainingrecord",
        ),
    )


class Migration(migrations.Migration):
    dependencies = [("captioning", "0001_initial")]

    operations = [
        migrations.CreateModel(
            name="TrainingRecord",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("fingerprint", models.CharField(blank=True, max_length=64)),
                ("trained", models.JSONField(blank=True, null=True)),
                ("selected", models.JSONField(blank=True, null=True)),
                (
                    "dataset",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="training_records",
                        to="captioning.dataset",
                    ),
                ),
            ],
        ),
        link("captioner", "captioners"),
        link("system", "systems"),
        migrations.RunPython(record_stored_captioners, migrations.RunPython.noop),
    ]
