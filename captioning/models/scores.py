from django.db import models
from django.utils import timezone

from captioning.models.data import NAME_LENGTH, Dataset
from captioning.models.kept import KeptRows


class StoredScore(models.Model):
    """One system's scores on one group of metrics.

    The key is a digest of the captions, references and settings. So a row is never stale, and it
    serves a dataset and any campaign's copy of it alike.
    """

    key = models.CharField(max_length=64, primary_key=True)
    corpus = models.JSONField()
    unavailable = models.JSONField()
    notes = models.JSONField()
    # The statistics for each video, in order of id, as an .npz file.
    statistics = models.BinaryField()
    used_on = models.DateField(default=timezone.localdate)

    objects = KeptRows["StoredScore"]()

    def __str__(self) -> str:
        return self.key


class ImportedScore(models.Model):
    """An outside metric's scores for one system's captions, past and present."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="imported_scores")
    # A name, since a campaign keeps a system's captions after the system is gone.
    system = models.CharField(max_length=NAME_LENGTH)
    metric = models.CharField(max_length=NAME_LENGTH)
    # Sorted 64-bit digests of (video, caption), and a 64-bit float for each.
    digests = models.BinaryField()
    scores = models.BinaryField()

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=("dataset", "system", "metric"), name="one_import"),
        )

    def __str__(self) -> str:
        return f"{self.metric} of {self.system}"
