from django.apps import AppConfig


class DacapConfig(AppConfig):
    name = "dacap"

    def ready(self) -> None:
        import dacap.home.checks  # noqa: F401
