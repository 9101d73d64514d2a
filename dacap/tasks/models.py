from datetime import datetime
from typing import Any

from django.db import models
from django.db.models.signals import pre_save
from django.dispatch import receiver
from django.utils import timezone

from assessment.models import Campaign
from assessment.models.campaigns import new_token
from captioning.errors import UserError
from captioning.models import Dataset, System
from captioning.models.data import NAME_LENGTH


class Task(models.Model):
    """A dataset that takes runs from teams."""

    dataset = models.OneToOneField(Dataset, models.CASCADE, related_name="task")
    split = models.CharField(max_length=8)
    deadline = models.DateTimeField()
    most_runs = models.PositiveSmallIntegerField()

    def __str__(self) -> str:
        return self.dataset.name


class Team(models.Model):
    task = models.ForeignKey(Task, models.CASCADE, related_name="teams")
    name = models.CharField(max_length=NAME_LENGTH)
    # The name of its primary run among the dataset's systems. It stays once a campaign has it.
    system = models.CharField(max_length=NAME_LENGTH)
    token = models.CharField(max_length=32, unique=True, default=new_token)
    # A later deadline of its own.
    extension = models.DateTimeField(null=True, blank=True)
    # Counts removed runs too, so that no receipt's number is given twice.
    runs_sent = models.PositiveIntegerField(default=0)

    class Meta:
        ordering = ("name",)
        constraints = (
            models.UniqueConstraint(fields=("task", "name"), name="one_team_name"),
            models.UniqueConstraint(fields=("task", "system"), name="one_team_system"),
        )

    def __str__(self) -> str:
        return self.name

    @property
    def deadline(self) -> datetime:
        return max(self.task.deadline, self.extension or self.task.deadline)

    @property
    def in_time(self) -> bool:
        return timezone.now() <= self.deadline


@receiver(pre_save, sender=System)
def _keep_a_teams_system(instance: System, **signal: Any) -> None:
    """A team finds its system by name, and would otherwise lose it or be given another's."""
    if "name" in (signal["update_fields"] or ()):
        old = System.objects.filter(pk=instance.pk).exclude(name=instance.name).values("name")
        teams = Team.objects.filter(task__dataset=instance.dataset_id, runs__primary=True)
        if team := teams.filter(system__in=old).first():
            raise UserError(f"This is the primary run of the team {team}. Rename the team instead.")


class Run(models.Model):
    team = models.ForeignKey(Team, models.CASCADE, related_name="runs")
    number = models.PositiveIntegerField()
    file = models.TextField()
    # Of the file as it was sent.
    sha256 = models.CharField(max_length=64)
    received_at = models.DateTimeField(default=timezone.now)
    captions = models.JSONField()
    videos = models.PositiveIntegerField()
    notes = models.JSONField(default=list)
    primary = models.BooleanField(default=False)

    class Meta:
        ordering = ("number",)
        constraints = (
            models.UniqueConstraint(fields=("team", "number"), name="one_run"),
            models.UniqueConstraint(
                fields=("team",), condition=models.Q(primary=True), name="one_primary_run"
            ),
        )

    def __str__(self) -> str:
        return f"run {self.number} of {self.team}"


class Release(models.Model):
    """A campaign's standings as they were when an owner released them, and to whom."""

    campaign = models.OneToOneField(Campaign, models.CASCADE, related_name="release")
    token = models.CharField(max_length=32, unique=True, default=new_token)
    title = models.CharField(max_length=NAME_LENGTH)
    reports = models.BooleanField()
    leaderboard = models.BooleanField()
    pseudonyms = models.BooleanField()
    standings = models.JSONField()
    # The campaign's, at that time.
    revision = models.CharField(max_length=32)
    released_at = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return self.title
