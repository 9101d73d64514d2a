from django.db import models

from captioning.models.data import Dataset, Video
from captioning.video.settings import FeatureSettings


class FeatureSet(models.Model):
    """A dataset's features under one choice of backbone and frames."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="feature_sets")
    # The settings in short, such as "pixels@8", unless it was renamed.
    name = models.TextField()
    stored_settings = models.JSONField()
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        ordering = ("name",)
        constraints = (models.UniqueConstraint(fields=("dataset", "name"), name="one_feature_set"),)

    def __str__(self) -> str:
        return self.name

    @property
    def settings(self) -> FeatureSettings:
        return FeatureSettings.from_dict(self.stored_settings)


class VideoFeatures(models.Model):
    """Where one video's array lies: `frames` × `dim` numbers from `start` in a stored shard."""

    feature_set = models.ForeignKey(FeatureSet, models.CASCADE, related_name="arrays")
    video = models.ForeignKey(Video, models.CASCADE, related_name="features")
    # What it was computed from: the video's content, and the backbone's if that is a folder.
    # Both are empty for imported features.
    video_digest = models.CharField(max_length=64, blank=True)
    weights_digest = models.CharField(max_length=64, blank=True)
    shard = models.CharField(max_length=100)
    start = models.PositiveBigIntegerField()
    frames = models.PositiveIntegerField()
    dim = models.PositiveIntegerField()

    class Meta:
        verbose_name_plural = "video features"
        constraints = (models.UniqueConstraint(fields=("feature_set", "video"), name="one_array"),)

    def __str__(self) -> str:
        return f"{self.frames} × {self.dim} in {self.shard}"
