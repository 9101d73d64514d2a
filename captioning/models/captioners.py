from django.db import models

from captioning.models.data import NAME_LENGTH, Dataset, TrainingRecord


class Captioner(models.Model):
    """A network that dacap trains. Its captions of a dataset are a system of the same name."""

    name = models.CharField(max_length=NAME_LENGTH, unique=True)
    # What it learned from. It can caption other datasets, so it outlives this one.
    dataset = models.ForeignKey(Dataset, models.SET_NULL, null=True, related_name="captioners")
    training_set = models.CharField(max_length=NAME_LENGTH, blank=True)
    features = models.TextField()
    settings = models.JSONField()
    # A digest of the settings and the data. A checkpoint resumes only under the same one.
    fingerprint = models.CharField(max_length=64)
    training_record = models.ForeignKey(
        TrainingRecord, models.PROTECT, null=True, blank=True, related_name="captioners"
    )

    epochs = models.PositiveIntegerField()
    # For each finished epoch: epoch, step, loss and Overall; and with a validate split,
    # validation_loss, BLEU-4, METEOR, ROUGE-L, CIDEr and length. An unknown value is null.
    curves = models.JSONField(default=list)
    best_epoch = models.PositiveIntegerField(null=True, blank=True)
    tagger_map = models.FloatField(null=True, blank=True)
    notes = models.JSONField(default=list)

    # In the default storage: the last checkpoint while it trains, then the portable folder.
    checkpoint = models.CharField(max_length=100, blank=True)
    folder = models.CharField(max_length=100, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ("name",)

    def __str__(self) -> str:
        return self.name

    @property
    def model(self) -> str:
        return str(self.settings["model"])

    @property
    def finished(self) -> bool:
        return bool(self.folder)

    @property
    def storage_prefix(self) -> str:
        return f"captioners/{self.pk}"
