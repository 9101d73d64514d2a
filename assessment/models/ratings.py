import secrets

from django.db import models
from django.utils import timezone

from assessment.models.campaigns import Campaign, Hit, Item, new_token


def new_pseudonym() -> str:
    # The letter keeps spreadsheets from reading it as a number.
    return f"A{secrets.token_hex(5)}"


def new_code() -> str:
    return "".join(secrets.choice("BCDFGHJKMNPQRSTVWXZ") for _ in range(10))


class Standing(models.TextChoices):
    KEPT = "kept"
    DROPPED = "dropped"
    UNDECIDED = "undecided"


class Assessor(models.Model):
    """A person in one campaign, known to their ratings by a pseudonym alone."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="assessors")
    pseudonym = models.CharField(max_length=40, default=new_pseudonym)
    # The secret of their personal link.
    token = models.CharField(max_length=32, unique=True, default=new_token)
    # How they came: "open", "invitation", "simulated", or a crowd's name.
    source = models.CharField(max_length=40)
    created_at = models.DateTimeField(auto_now_add=True)

    consent_version = models.CharField(max_length=16, blank=True)
    consented_at = models.DateTimeField(null=True, blank=True)
    declined_at = models.DateTimeField(null=True, blank=True)

    # The filter's verdict under the campaign's method, as of their last reviewed HIT.
    standing = models.CharField(max_length=10, choices=Standing, default=Standing.UNDECIDED)
    overrule = models.BooleanField(null=True, blank=True)
    overrule_reason = models.TextField(blank=True)

    class Meta:
        ordering = ("id",)
        constraints = (
            models.UniqueConstraint(fields=("campaign", "pseudonym"), name="one_pseudonym"),
        )

    def __str__(self) -> str:
        return self.pseudonym


class PanelId(models.Model):
    """Who an assessor is on a crowd platform. No export reads this table."""

    assessor = models.OneToOneField(Assessor, models.CASCADE, related_name="panel_id")
    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="panel_ids")
    source = models.CharField(max_length=40)
    value = models.CharField(max_length=200)

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=("campaign", "source", "value"), name="one_panel_id"),
        )

    def __str__(self) -> str:
        return self.value


class Assignment(models.Model):
    """One assessor's go at one HIT."""

    assessor = models.ForeignKey(Assessor, models.CASCADE, related_name="assignments")
    hit = models.ForeignKey(Hit, models.CASCADE, related_name="assignments")
    token = models.CharField(max_length=32, unique=True, default=new_token)
    code = models.CharField(max_length=10, default=new_code)
    # Screens are answered whole and in order, so this is also the number of the last one.
    answered = models.PositiveSmallIntegerField(default=0)
    claimed_at = models.DateTimeField(default=timezone.now)
    # Each answer moves this on. Past it, the HIT is offered to others too.
    expires_at = models.DateTimeField()
    finished_at = models.DateTimeField(null=True, blank=True)
    # Whether the assessor's standing takes this HIT into account.
    reviewed = models.BooleanField(default=False)
    # The terms on which it was taken, which later settings leave alone.
    reward = models.DecimalField(max_digits=8, decimal_places=2, null=True, blank=True)
    # True where the pay was given only afterwards, and so may not be what was offered.
    reward_assumed = models.BooleanField(default=False)
    min_watch = models.FloatField(null=True, blank=True)
    bonus = models.DecimalField(max_digits=8, decimal_places=2, default=0)
    # Finished under version 0.1.0, which gave a code however many videos were reported.
    earned_regardless = models.BooleanField(default=False)

    class Meta:
        ordering = ("id",)
        constraints = (models.UniqueConstraint(fields=("assessor", "hit"), name="one_go_at_a_hit"),)
        indexes = (
            models.Index(
                fields=("finished_at",), condition=models.Q(reviewed=False), name="unreviewed"
            ),
        )

    def __str__(self) -> str:
        return f"{self.assessor} on {self.hit}"


class Rating(models.Model):
    assignment = models.ForeignKey(
        Assignment, models.CASCADE, related_name="ratings", db_index=False
    )
    item = models.ForeignKey(Item, models.PROTECT, related_name="ratings")
    # Its place among the campaign's questions, from 0. What is not a score is the same on each.
    question = models.PositiveSmallIntegerField(default=0)
    # Where the slider was, whatever the question's direction.
    # Empty where the assessor reported that the video would not play.
    score = models.PositiveSmallIntegerField(null=True)
    seconds_played = models.FloatField(null=True)
    seconds_on_screen = models.FloatField(null=True)
    too_fast = models.BooleanField(default=False)
    # How often the assessor changed it. A late copy of an earlier request cannot undo a change.
    changes = models.PositiveSmallIntegerField(default=0)
    saved_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=("assignment", "item", "question"), name="one_answer"),
            models.CheckConstraint(condition=models.Q(score__lte=100), name="score_to_100"),
        )
        indexes = (
            models.Index(fields=("assignment",), condition=models.Q(score=None), name="reports"),
        )

    def __str__(self) -> str:
        return str(self.score)


class Mark(models.Model):
    """Words that an assessor marked as false, in code points of the item's caption."""

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="marks")
    item = models.ForeignKey(Item, models.PROTECT, related_name="marks")
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    severity = models.CharField(max_length=5)

    def __str__(self) -> str:
        return f"{self.start}–{self.end}, {self.severity}"
