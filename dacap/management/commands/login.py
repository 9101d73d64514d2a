from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from dacap.accounts.signin import LINK_MINUTES, sign_in_link
from dacap.management.command import DacapCommand


class Command(DacapCommand):
    help = f"Print a link that signs a researcher in, once, within {LINK_MINUTES} minutes."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "name", nargs="?", help="a new name becomes an administrator (default: the oldest one)"
        )
        parser.add_argument(
            "--base-url",
            default=settings.PUBLIC_URL or settings.LOCAL_URL,
            help="where the server is (default: DACAP_PUBLIC_URL, or where it was last served)",
        )

    def handle(self, **options: Any) -> None:
        self.stdout.write(sign_in_link(options["name"], options["base_url"]))
