from django.apps import AppConfig


class AssessmentConfig(AppConfig):
    name = "assessment"

    def ready(self) -> None:
        import assessment.crowds.halting  # noqa: F401  (it listens for campaigns that stop)
