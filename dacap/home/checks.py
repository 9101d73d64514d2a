"""Settings that cannot work, as system checks with a hint."""

from collections.abc import Iterator
from importlib.util import find_spec
from typing import Any

from django.conf import settings
from django.core.checks import Error, register

from captioning.errors import UserError
from dacap.home.address import origin_parts


def _problems() -> Iterator[Error]:
    if settings.PUBLIC_URL and not origin_parts(settings.PUBLIC_URL):
        yield Error(
            f"DACAP_PUBLIC_URL is {settings.PUBLIC_URL!r}.",
            hint="Give a scheme and a host with no path, such as https://ratings.example.org.",
            id="dacap.E001",
        )
    if settings.REDIS_URL and not settings.REDIS_URL.startswith(("redis://", "rediss://", "unix:")):
        yield Error(
            "DACAP_REDIS_URL is not a Redis address.",
            hint="It looks like redis://HOST:6379/0.",
            id="dacap.E002",
        )
    for variable, value, module, extra in (
        ("DACAP_REDIS_URL", settings.REDIS_URL, "redis", "redis"),
        ("DACAP_S3_BUCKET", settings.S3_BUCKET, "storages", "s3"),
    ):
        if value and not find_spec(module):
            yield Error(
                f"{variable} is set, but the package that it needs is missing.",
                hint=f"Run `pip install '.[{extra}]'` in dacap's source.",
                id="dacap.E003",
            )


@register()
def check_settings(**_: Any) -> list[Error]:
    return list(_problems())


def refuse_bad_settings() -> None:
    if problems := check_settings():
        raise UserError("\n".join(f"{problem.msg} {problem.hint}" for problem in problems))
