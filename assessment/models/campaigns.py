import hashlib
import json
import secrets
from dataclasses import replace

from django.db import models
from django.utils import timezone

from assessment.method.design import Design, Method
from assessment.method.questions import USUAL, Question, asks_of_coverage
from assessment.method.text.display import shown
from captioning.models import Dataset
from captioning.models.data import NAME_LENGTH


def new_token() -> str:
    return secrets.token_hex(16)


class State(models.TextChoices):
    OPEN = "open"
    PAUSED = "paused"
    CLOSED = "closed"
    ARCHIVED = "archived"


ENDED = (State.CLOSED, State.ARCHIVED)


class Campaign(models.Model):
    name = models.CharField(max_length=NAME_LENGTH, unique=True)
    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="campaigns")
    simulated = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)
    token = models.CharField(max_length=32, unique=True, default=new_token)

    # What the HITs were built from. None of it changes afterwards.
    method = models.CharField(max_length=10)
    seed = models.PositiveIntegerField()
    split = models.CharField(max_length=8)
    systems = models.JSONField()
    anchor = models.CharField(max_length=NAME_LENGTH, blank=True)
    system_items = models.PositiveSmallIntegerField()
    controls = models.PositiveSmallIntegerField()
    per_screen = models.PositiveSmallIntegerField(default=1)
    # The fields of each `Question`. Empty for the usual one, whose wording is among the texts.
    questions = models.JSONField(default=list)
    # The question that the headline rests on. Empty for the overall score.
    headline = models.CharField(max_length=40, blank=True)
    mark_errors = models.BooleanField(default=False)
    # Whether it has the controls for long descriptions.
    long_text = models.BooleanField(default=False)
    # For a campaign in rounds: its goal, and its greatest size.
    until = models.CharField(max_length=10, blank=True)
    rounds = models.PositiveSmallIntegerField(default=6)
    most_videos = models.PositiveIntegerField(null=True, blank=True)
    margin = models.FloatField(null=True, blank=True)
    # Where it rates only differences: the videos on which all agree, which then have no rank.
    agreed_videos = models.PositiveIntegerField(null=True, blank=True)
    strip_reasoning = models.BooleanField(default=False)
    uniform_text = models.BooleanField(default=True)
    sound = models.BooleanField(default=False)
    notes = models.JSONField(default=list)

    # The system items and controls of each extension or round whose HITs differ from the first,
    # and then the captions a screen, if those differ too.
    later_designs = models.JSONField(default=list)
    # The first `videos` clips, by rank, have HITs.
    videos = models.PositiveIntegerField(default=0)

    # How HITs are offered. `campaigns.options` has their bounds and help.
    assessors_per_hit = models.PositiveSmallIntegerField(default=1)
    attempts_per_hit = models.PositiveSmallIntegerField(default=4)
    hits_per_assessor = models.PositiveIntegerField(null=True, blank=True)
    idle_minutes = models.PositiveIntegerField(default=30)
    # Unfinished HITs that people from the open link may hold at one time.
    open_claims = models.PositiveIntegerField(default=50)
    # Seconds to play before Next turns on. Empty means the whole video.
    min_watch = models.FloatField(null=True, blank=True)
    reward = models.DecimalField(max_digits=8, decimal_places=2, null=True, blank=True)
    budget = models.DecimalField(max_digits=12, decimal_places=2, null=True, blank=True)
    currency = models.CharField(max_length=10, blank=True)
    # So many people do each shared HIT.
    panel_size = models.PositiveSmallIntegerField(null=True, blank=True)
    # Whether the tests speak for these assessors alone, and not for people in general.
    panel_only = models.BooleanField(default=False)
    # Replacements for what assessors read, by key.
    texts = models.JSONField(default=dict, blank=True)
    # What was asked before it was reworded, oldest first: the texts, and `until` when.
    earlier_wordings = models.JSONField(default=list)

    # How results are shown: by system, another name and a `Role`; and the metrics in the table.
    labels = models.JSONField(default=dict)
    roles = models.JSONField(default=dict)
    columns = models.JSONField(null=True)

    state = models.CharField(max_length=8, choices=State, default=State.OPEN)
    pause_reason = models.TextField(blank=True)
    # Why a platform may still be sending people to a campaign that is not open.
    recruiting_alarm = models.TextField(blank=True)
    opened_at = models.DateTimeField(auto_now_add=True)
    # Whether it went out as a batch or a platform's study, where dacap cannot see all the work.
    handed_out = models.BooleanField(default=False)
    erased_assessors = models.PositiveIntegerField(default=0)
    # Replaced whenever a result could change, so that it can key the cache.
    revision = models.CharField(max_length=32, default=new_token)

    class Meta:
        ordering = ("-id",)

    def __str__(self) -> str:
        return self.name

    @property
    def design(self) -> Design:
        return self.designs[0]

    @property
    def designs(self) -> list[Design]:
        """The first, then any that extensions or rounds brought."""
        text = self.long_text, self.long_text and asks_of_coverage(self.asked)
        return [
            Design(Method(self.method), items, each, (*slots, self.per_screen)[0], *text)
            for items, each, *slots in [(self.system_items, self.controls), *self.later_designs]
        ]

    @property
    def asked(self) -> tuple[Question, ...]:
        own = {key: self.texts[key] for key in ("statement", "low", "high") if key in self.texts}
        return tuple(Question(**one) for one in self.questions) or (replace(USUAL, **own),)

    @property
    def stores_shown(self) -> bool:
        """Whether its items hold their text as it is shown, so that offsets can point into it."""
        return self.long_text or self.mark_errors

    def display(self, stored: str) -> str:
        return stored if self.stores_shown else shown(stored, self.uniform_text)

    @property
    def shown_systems(self) -> dict[str, str]:
        """For each system, the name that results and exports give it."""
        return {system: self.labels.get(system, system) for system in self.systems}

    def needed(self, shared: bool) -> int:
        """The kept assessors that a HIT needs."""
        return max(self.assessors_per_hit, shared * (self.panel_size or 0))

    def cap(self, shared: bool) -> int:
        """The attempts that a HIT may take."""
        return self.attempts_per_hit + self.needed(shared) - self.assessors_per_hit

    def fingerprint(self, *parts: object) -> str:
        """A one-way hash of the parts, salted so that it differs between campaigns."""
        return hashlib.sha256(json.dumps([self.token, *parts]).encode()).hexdigest()


class Clip(models.Model):
    """A campaign's own copy of a video of its split, so that later imports change no result."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="clips")
    name = models.CharField(max_length=NAME_LENGTH)
    # Place in the seeded sample, from 0. Empty for a video that cannot be shown.
    rank = models.PositiveIntegerField(null=True)
    file = models.CharField(max_length=100, blank=True)
    url = models.TextField(blank=True)
    seconds = models.FloatField(null=True)
    references = models.JSONField()
    captions = models.JSONField()

    class Meta:
        ordering = ("id",)
        constraints = (models.UniqueConstraint(fields=("campaign", "name"), name="one_clip"),)

    def __str__(self) -> str:
        return self.name


class Round(models.Model):
    """A campaign has these if it runs in rounds, or once a system has joined it late."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="held_rounds")
    number = models.PositiveSmallIntegerField()
    systems = models.JSONField()
    videos = models.PositiveIntegerField()
    opened_at = models.DateTimeField(default=timezone.now)
    # For a round that places late systems, its `Joining`.
    joining = models.JSONField(null=True)
    # Whether someone who could work has found no HIT in it.
    waited_for = models.BooleanField(default=False)

    # Set once, when the round is over: the `Rounds` after its look, and the result as it stood.
    ended_at = models.DateTimeField(null=True)
    course = models.JSONField(null=True)
    result = models.JSONField(null=True)

    class Meta:
        ordering = ("number",)
        constraints = (models.UniqueConstraint(fields=("campaign", "number"), name="one_round"),)

    def __str__(self) -> str:
        return f"round {self.number}"


class Hit(models.Model):
    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="hits")
    number = models.PositiveIntegerField()
    round = models.PositiveSmallIntegerField(default=1)
    # In items, and in screens of one video each.
    size = models.PositiveSmallIntegerField()
    screens = models.PositiveSmallIntegerField()
    # Whether the whole panel does it, so that their agreement can be measured.
    shared = models.BooleanField(default=False)
    # Reviewed or erased attempts, and those by kept assessors. `tallies.recount` keeps them true.
    finished = models.PositiveIntegerField(default=0)
    kept = models.PositiveIntegerField(default=0)

    class Meta:
        ordering = ("number",)
        constraints = (models.UniqueConstraint(fields=("campaign", "number"), name="one_hit"),)
        indexes = (models.Index(fields=("campaign", "kept", "number"), name="neediest_hits"),)

    def __str__(self) -> str:
        return f"HIT {self.number}"


class Item(models.Model):
    hit = models.ForeignKey(Hit, models.CASCADE, related_name="items", db_index=False)
    # All from 1: its place among the HIT's items, its screen's number, and its place on that.
    position = models.PositiveSmallIntegerField()
    screen = models.PositiveSmallIntegerField()
    slot = models.PositiveSmallIntegerField(default=1)
    kind = models.CharField(max_length=10)
    clip = models.ForeignKey(Clip, models.CASCADE, related_name="items")
    # `Campaign.display` gives it as it is shown.
    caption = models.TextField()
    # The start and end, in the caption, of each false sentence that was put there.
    planted = models.JSONField(default=list)
    # The systems credited. Empty for controls other than repeats.
    systems = models.JSONField()

    class Meta:
        constraints = (models.UniqueConstraint(fields=("hit", "position"), name="one_item"),)
        indexes = (models.Index(fields=("hit", "screen"), name="screen_items"),)

    def __str__(self) -> str:
        return self.caption
