from typing import Any

from django.apps import AppConfig


class AssessmentConfig(AppConfig):
    name = "assessment"

    def ready(self) -> None:
        import assessment.crowds.halting  # noqa: F401  (it listens for campaigns that stop)
        from assessment.collection.states import round_may_be_over

        round_may_be_over.connect(_advance)


def _advance(campaign: Any, waiting: bool = False, **_: object) -> None:
    # Scoring is slow to import, and most commands need none of it.
    from assessment.campaigns.rounds import advance

    advance(campaign, waiting)
