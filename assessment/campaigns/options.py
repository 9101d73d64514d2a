"""Every option of a campaign. The command, the forms, the API and the estimate all read this.

One that has a field of its name on `Campaign` is stored there. `dacap plan` reads this with no
database, so it imports no models.
"""

import math
from dataclasses import dataclass
from decimal import Decimal
from typing import Annotated

from assessment.method.design import (
    FEWEST_CONTROL_SCREENS,
    FEWEST_CONTROLS,
    FEWEST_PLANTED,
    MOST_PER_SCREEN,
    MOST_ROUNDS,
    USUAL_OVERLAP,
    USUAL_ROUNDS,
    Method,
    shared_hits,
)
from assessment.method.questions import MOST_QUESTIONS, OVERALL, Question, choose_questions
from captioning.errors import UserError, name_some
from captioning.formats.records.names import SPLIT_NAMES
from captioning.support.options import Option, check_options, options_of

METHODS = {
    Method.GUARDED.value: (
        "Guarded: also catches assessors who never watch, and corrects for many tests"
    ),
    Method.CLASSIC.value: "Classic: as published for TRECVID, for comparison with earlier papers",
}
QUESTIONS = {
    OVERALL: "Overall: does it describe what happens?",
    "detailed": "Detailed: is it true, and is it complete?",
}
UNTIL = {
    "best": "In rounds, once the best system is known",
    "ranking": "In rounds, once the whole ranking is known",
}
CONTROLS_FOR = {
    "auto": "Whichever suits the length",
    "sentences": "Single sentences",
    "descriptions": "Long descriptions",
}
MISSING = {"drop": "Leave them out for all", "empty": "Rate an empty caption"}


@dataclass(frozen=True)
class CampaignOptions:
    systems: Annotated[list[str] | None, Option("Systems", "By default, all.")] = None
    split: Annotated[
        str | None, Option("Split", "By default test, where there is one.", choices=SPLIT_NAMES)
    ] = None
    videos: Annotated[
        int | None, Option("Videos to rate", "A random sample, which can grow later. Default: all.")
    ] = None
    ratings: Annotated[
        int,
        Option(
            "Ratings for each caption",
            "By different kept assessors.",
            most=1000,
            changeable=True,
            stored_as="assessors_per_hit",
        ),
    ] = 1
    per_screen: Annotated[
        int,
        Option(
            "Captions a screen",
            "Several share one viewing, which costs less. One is the published protocol.",
            most=MOST_PER_SCREEN,
        ),
    ] = 1
    reward: Annotated[
        Decimal | None,
        Option(
            "Pay for one HIT",
            "In any currency. Cost and hourly pay are worked out from it.",
            least=0,
            most=10_000,
            changeable=True,
        ),
    ] = None
    currency: Annotated[
        str | None,
        Option("Currency", "Such as GBP, for the methods paragraph.", changeable=True),
    ] = None
    hits_per_assessor: Annotated[
        int | None,
        Option(
            "Most HITs for one assessor",
            "More people show smaller gaps. Raise it for a few colleagues. If none, no limit.",
            most=100_000,
            changeable=True,
        ),
    ] = None
    method: Annotated[str, Option("Method", choices=METHODS)] = Method.GUARDED.value
    missing: Annotated[
        str, Option("Videos that a system lacks", choices=MISSING, advanced=True)
    ] = "drop"
    strip_reasoning: Annotated[
        bool, Option("Strip reasoning tags, and rate the answers alone", advanced=True)
    ] = False
    assessors: Annotated[
        int | None,
        Option(
            "People in a small panel",
            "They share the HITs, and all do a few, which shows how far they agree.",
            most=1000,
            advanced=True,
            changeable=True,
            stored_as="panel_size",
        ),
    ] = None
    overlap: Annotated[
        float,
        Option(
            "Percent that the whole panel rates",
            "Of the HITs, rounded up.",
            least=0,
            most=100,
            advanced=True,
        ),
    ] = 100 * USUAL_OVERLAP
    min_watch: Annotated[
        float | None,
        Option(
            "Seconds to watch",
            "Before a rating can be given. Default: the whole video.",
            least=0,
            most=86_400,
            unit=" seconds",
            advanced=True,
            changeable=True,
        ),
    ] = None
    hit_size: Annotated[
        int | None,
        Option(
            "Items in a HIT",
            "Captions, controls included: by default up to 100, in 30 minutes. With several a "
            "screen, it is rounded down to whole screens, and the default is the cheapest length.",
            most=10_000,
            advanced=True,
        ),
    ] = None
    controls: Annotated[
        int | None,
        Option(
            "Controls of each kind",
            f"At least {FEWEST_CONTROLS}, and by default up to 10. With several captions a screen, "
            f"these are screens, and at least {FEWEST_CONTROL_SCREENS}. For descriptions, they are "
            f"the texts with planted sentences, and at least {FEWEST_PLANTED}.",
            most=1000,
            advanced=True,
        ),
    ] = None
    attempts_per_hit: Annotated[
        int | None,
        Option(
            "Most attempts at a HIT",
            "Caps the cost when assessors are dropped. Default: twice the ratings, and two.",
            most=10_000,
            flag="--attempts",
            advanced=True,
            changeable=True,
        ),
    ] = None
    idle_minutes: Annotated[
        int,
        Option(
            "Idle minutes",
            "After these, a HIT goes to someone else too.",
            most=100_000,
            advanced=True,
            changeable=True,
        ),
    ] = 30
    open_claims: Annotated[
        int,
        Option(
            "HITs under way by the open link",
            "The most at any one time.",
            most=100_000,
            advanced=True,
            changeable=True,
        ),
    ] = 50
    seed: Annotated[
        int, Option("Seed", "Decides the sample and the layout.", least=0, advanced=True)
    ] = 0
    anchor: Annotated[
        str | None,
        Option("Anchor", "A system that stands in for references in the controls.", advanced=True),
    ] = None
    sound: Annotated[bool, Option("Play videos with their sound", advanced=True)] = False
    uniform_text: Annotated[
        bool,
        Option(
            "Show captions alike: a capital, a full stop and no markup",
            flag="--as-given",
            advanced=True,
        ),
    ] = True
    panel_only: Annotated[
        bool,
        Option(
            "This panel only",
            "Test what these assessors prefer, and not what people in general would.",
            advanced=True,
            changeable=True,
        ),
    ] = False
    texts: Annotated[
        dict[str, str] | None,
        Option("Texts", "Replacements for what assessors read, by key.", changeable=True),
    ] = None
    questions: Annotated[
        str | list[dict[str, str]],
        Option(
            "Questions",
            f"overall; detailed, for accuracy and coverage; or up to {MOST_QUESTIONS} of your own.",
            presets=QUESTIONS,
        ),
    ] = OVERALL
    mark_errors: Annotated[
        bool, Option("Mark errors", "Assessors mark the false words before they score.")
    ] = False
    headline: Annotated[
        str | None,
        Option(
            "Question for the headline",
            "Of several, the one that decides which system is best. Default: their mean.",
            advanced=True,
        ),
    ] = None
    controls_for: Annotated[
        str, Option("Controls made for", choices=CONTROLS_FOR, advanced=True)
    ] = "auto"
    until: Annotated[
        str | None,
        Option(
            "When to stop",
            "It rates no more than its videos in any case.",
            choices=UNTIL,
            unset="When all the videos are rated",
        ),
    ] = None
    rounds: Annotated[
        int,
        Option("Rounds", "The most, if it stops early.", least=2, most=MOST_ROUNDS, advanced=True),
    ] = USUAL_ROUNDS
    margin: Annotated[
        float | None,
        Option(
            "Margin",
            'A gap in z that is too small to matter. It allows "no worse" and "the same".',
            least=0.001,
            most=10,
            advanced=True,
        ),
    ] = None
    only_differences: Annotated[
        bool,
        Option(
            "Rate only the videos where systems differ",
            "Gaps are scaled back to all the videos.",
            advanced=True,
        ),
    ] = False
    budget: Annotated[
        Decimal | None,
        Option(
            "Budget",
            "No HIT is offered that would take the pay past it. A platform's fee comes on top.",
            least=0,
            most=10**9,
            advanced=True,
            changeable=True,
        ),
    ] = None

    def __post_init__(self) -> None:
        check_options(self)
        if self.until and self.method == Method.CLASSIC:
            raise UserError("The classic tests cannot allow for rounds. Choose guarded.")
        names = [question.name for question in self.asked]
        if self.headline and self.headline not in (OVERALL, *names):
            raise UserError(f"No question is named {self.headline!r}, only {name_some(names, 8)}.")

    @property
    def asked(self) -> tuple[Question, ...]:
        return choose_questions(self.questions)[0]

    @property
    def cap(self) -> int:
        """The attempts that a HIT may take."""
        return self.attempts_per_hit or 2 * self.ratings + 2

    def shared_among(self, hits: int) -> int:
        """How many of these HITs the whole panel does."""
        return shared_hits(hits, self.ratings, self.assessors, self.overlap / 100)

    def attempts_for(self, hits: int) -> int:
        """Those by kept assessors that it takes to complete so many HITs."""
        panel = self.assessors or 0
        attempts = hits * self.ratings + self.shared_among(hits) * (panel - self.ratings)
        if panel and panel < self.ratings:
            raise UserError(f"{self.ratings:,} ratings a caption take more people than {panel:,}.")
        if panel and (self.hits_per_assessor or attempts) * panel < attempts:
            raise UserError(
                f"A panel of {panel:,} has {attempts:,} HITs to do. Allow each of them "
                f"{math.ceil(attempts / panel):,} or more (--hits-per-assessor)."
            )
        return attempts


OPTIONS = options_of(CampaignOptions)
