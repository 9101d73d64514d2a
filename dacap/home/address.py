"""The settings that follow from the public address."""

from typing import Any
from urllib.parse import SplitResult, urlsplit

LOOPBACK_HOSTS = ("127.0.0.1", "localhost", "[::1]")


def origin_parts(url: str) -> SplitResult | None:
    """Its parts, if it is a scheme and a host and no more."""
    try:
        parts = urlsplit(url)
        parts.port  # noqa: B018  (raises for a port that is no number)
    except ValueError:
        return None
    bare = url == f"{parts.scheme}://{parts.netloc}" and "@" not in url
    return parts if bare and parts.hostname and parts.scheme in ("http", "https") else None


def settings_for(public_url: str, other_hosts: str) -> dict[str, Any]:
    hosts = [*LOOPBACK_HOSTS, *other_hosts.replace(",", " ").split()]
    if not (public := origin_parts(public_url)):
        return {"ALLOWED_HOSTS": hosts}
    host = f"[{public.hostname}]" if "[" in public.netloc else public.hostname
    found = {"ALLOWED_HOSTS": [*hosts, host], "CSRF_TRUSTED_ORIGINS": [public_url]}
    if public.scheme == "http":
        return found
    return found | {
        "SECURE_PROXY_SSL_HEADER": ("HTTP_X_FORWARDED_PROTO", "https"),
        "SECURE_SSL_REDIRECT": True,
        "SECURE_SSL_HOST": public.netloc,
        "SESSION_COOKIE_SECURE": True,
        "CSRF_COOKIE_SECURE": True,
        # Preload lists require a year, so with a month the host is never put on one for good.
        "SECURE_HSTS_SECONDS": 30 * 24 * 3600,
        "SECURE_HSTS_INCLUDE_SUBDOMAINS": True,
        "SECURE_HSTS_PRELOAD": True,
    }
