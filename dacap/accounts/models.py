from django.conf import settings
from django.db import models

from captioning.models import Dataset
from captioning.models.data import NAME_LENGTH


class Role(models.TextChoices):
    """Each may do all that the one before may."""

    VIEWER = "viewer"
    EDITOR = "editor"
    OWNER = "owner"

    def includes(self, other: str) -> bool:
        return Role.values.index(self) >= Role.values.index(other)

    @property
    def with_article(self) -> str:
        return f"{'a' if self == Role.VIEWER else 'an'} {self}"


class Member(models.Model):
    """A researcher's role in a dataset, and so in its campaigns, jobs and captioners."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="members")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=6, choices=Role)
    joined_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ("id",)
        constraints = (models.UniqueConstraint(fields=("dataset", "user"), name="one_member"),)

    def __str__(self) -> str:
        return self.user.username


class JoinLink(models.Model):
    """An invitation that makes one person a member, and then goes."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="join_links")
    role = models.CharField(max_length=6, choices=Role)
    # Whom it is meant for, as a reminder.
    note = models.CharField(max_length=NAME_LENGTH, blank=True)
    # Of its secret. Were that kept, an owner could copy another's link and return after removal.
    digest = models.CharField(max_length=64, unique=True)
    # Empty for a link from the terminal.
    made_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True)
    expires_at = models.DateTimeField()

    class Meta:
        ordering = ("id",)

    def __str__(self) -> str:
        return f"link {self.pk}"
