from django.db import models

NAME_LENGTH = 200


class Split(models.TextChoices):
    TRAIN = "train"
    VALIDATE = "validate"
    TEST = "test"


class Dataset(models.Model):
    name = models.CharField(max_length=NAME_LENGTH, unique=True)
    # Drawn by the demo. Only such a dataset may have simulated assessors.
    simulated = models.BooleanField(default=False)
    # The `MetricOptions` last used, which say whose learned scores its tables show.
    metric_options = models.JSONField(default=dict, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ("name",)

    def __str__(self) -> str:
        return self.name


class Video(models.Model):
    """A video's id in a dataset. Its file, references and captions may each come later."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="videos")
    name = models.CharField(max_length=NAME_LENGTH)
    split = models.CharField(max_length=8, choices=Split, blank=True)
    # A playable MP4 under a random name in the default storage. It is never overwritten,
    # since campaigns keep showing it after the video is replaced.
    file = models.CharField(max_length=100, blank=True)
    url = models.TextField(blank=True)
    # SHA-256 of the file as it was given.
    digest = models.CharField(max_length=64, blank=True)
    seconds = models.FloatField(null=True, blank=True)

    class Meta:
        ordering = ("id",)
        constraints = (models.UniqueConstraint(fields=("dataset", "name"), name="one_video_id"),)

    def __str__(self) -> str:
        return self.name


class Reference(models.Model):
    video = models.ForeignKey(Video, models.CASCADE, related_name="references")
    text = models.TextField()

    class Meta:
        ordering = ("id",)

    def __str__(self) -> str:
        return self.text


class TrainingRecord(models.Model):
    """The videos that a captioner learned from. It outlives the captioner, as its captions do."""

    fingerprint = models.CharField(max_length=64, blank=True)
    dataset = models.ForeignKey(
        Dataset, models.SET_NULL, null=True, blank=True, related_name="training_records"
    )
    # Those that it was trained on, and those that chose its epoch: for each id, the file's
    # digest, the address or "". Null where it is not known.
    trained = models.JSONField(null=True, blank=True)
    selected = models.JSONField(null=True, blank=True)

    def __str__(self) -> str:
        return self.fingerprint

    @property
    def videos(self) -> dict[str, dict[str, str] | None]:
        """As a portable folder holds it."""
        return {"trained": self.trained, "selected": self.selected}


class System(models.Model):
    """A source of captions for one dataset."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="systems")
    name = models.CharField(max_length=NAME_LENGTH)
    # Where the captions came from: a file's name, or the captioner and its decoding.
    origin = models.TextField(blank=True)
    # For a prompted model: the recipe of its `Prompting`.
    settings = models.JSONField(default=dict, blank=True)
    # Empty for captions that were imported.
    training_record = models.ForeignKey(
        TrainingRecord, models.PROTECT, null=True, blank=True, related_name="systems"
    )
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        ordering = ("name",)
        constraints = (models.UniqueConstraint(fields=("dataset", "name"), name="one_system_name"),)

    def __str__(self) -> str:
        return self.name


class Caption(models.Model):
    system = models.ForeignKey(System, models.CASCADE, related_name="captions")
    video = models.ForeignKey(Video, models.CASCADE, related_name="captions")
    text = models.TextField()

    class Meta:
        constraints = (models.UniqueConstraint(fields=("system", "video"), name="one_caption"),)

    def __str__(self) -> str:
        return self.text
