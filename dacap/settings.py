"""Django's settings, from the environment. Importing them writes nothing."""

import os
from pathlib import Path
from typing import Any

from django.utils.functional import lazy

from captioning import limits
from captioning.version import VERSION
from dacap.home import address
from dacap.home.database import database_from
from dacap.home.folder import home, secret_key, served_address

HOME = home()
_PACKAGE = Path(__file__).resolve().parent
# A wheel carries templates/ and static/ inside the package; a checkout has them beside it.
_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent

SECRET_KEY = os.environ.get("DACAP_SECRET_KEY") or lazy(secret_key, str)()
DEBUG = False
PUBLIC_URL = os.environ.get("DACAP_PUBLIC_URL", "").strip().rstrip("/").lower()
LOCAL_URL = served_address()
LOOPBACK_HOSTS = address.LOOPBACK_HOSTS
globals().update(address.settings_for(PUBLIC_URL, os.environ.get("DACAP_ALLOWED_HOSTS", "")))
# Personal links must not reach the hosts of outside videos. "no-referrer" would break forms.
SECURE_REFERRER_POLICY = "same-origin"
DATA_UPLOAD_MAX_NUMBER_FILES = limits.UPLOAD_FILES

INSTALLED_APPS = [
    "dacap",
    "dacap.accounts",
    "dacap.tasks",
    "assessment",
    "captioning",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "rest_framework",
    "rest_framework.authtoken",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]
MIDDLEWARE = [
    "dacap.server.middleware.gate",
    "django.middleware.security.SecurityMiddleware",
    "assessment.site.shortcut.save_ratings",
    "dacap.server.middleware.plain_loopback",
    "dacap.server.middleware.content_policy",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "dacap.server.middleware.size_limit",
    "dacap.server.rate_limits.SignInMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "dacap.accounts.guard.GuardMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
ROOT_URLCONF = "dacap.urls"
FORM_RENDERER = "django.forms.renderers.TemplatesSetting"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

DATABASES = {"default": database_from(os.environ.get("DATABASE_URL", ""), HOME)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

CACHES = {
    "default": {
        "BACKEND": "dacap.home.cache.UncompressedCache",
        "LOCATION": HOME / "cache",
    }
}
REDIS_URL = os.environ.get("DACAP_REDIS_URL", "")
# Kinds of job beyond captioning's own: a name, and the fields of a captioning.jobs.kinds.Kind.
JOB_KINDS: dict[str, dict[str, Any]] = {
    "campaign-layout": {"function": "assessment.results.metric_jobs.build_campaign"},
    "campaign-metrics": {"function": "assessment.results.metric_jobs.score_campaign"},
}
# Functions that the worker of the cpu queue calls every few seconds.
CHORES = ["assessment.crowds.tending.tend_rounds", "dacap.home.tidying.tidy_up"]

MEDIA_ROOT = HOME / "files"
S3_BUCKET = os.environ.get("DACAP_S3_BUCKET", "")
if S3_BUCKET:
    _S3_ENDPOINT = os.environ.get("DACAP_S3_ENDPOINT") or None
    STORAGES = {
        "default": {
            "BACKEND": "storages.backends.s3.S3Storage",
            "OPTIONS": {
                "bucket_name": S3_BUCKET,
                "endpoint_url": _S3_ENDPOINT,
                # Otherwise boto3 signs for AWS's global host, which many regions do not answer.
                "addressing_style": None if _S3_ENDPOINT else "virtual",
                "signature_version": "s3v4",
                "file_overwrite": False,
                # Larger downloads wait on disk, not in memory.
                "max_memory_size": 16 * limits.MEGABYTE,
            },
        },
        "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
    }
STATIC_URL = "/static/"
STATICFILES_DIRS = [_ASSETS / "static"]
WHITENOISE_USE_FINDERS = True

LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "/"
LOGOUT_REDIRECT_URL = "login"
# By its first path, which sessions hold: under another, everyone would be signed out.
AUTHENTICATION_BACKENDS = ["dacap.throttle.ThrottledBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "UserAttributeSimilarity")
]
TIME_ZONE = "UTC"
USE_I18N = False

# There is no access log: it would hold assessors' addresses and personal links.
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"timed": {"format": "%(asctime)s %(levelname)s %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "timed"}},
    "loggers": {
        name: {"handlers": ["stderr"], "level": "ERROR"}
        for name in ("django", "dacap", "assessment", "captioning")
    },
}

REST_FRAMEWORK: dict[str, Any] = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "rest_framework.authentication.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["dacap.accounts.guard.Allowed"],
    "DEFAULT_FILTER_BACKENDS": ["dacap.accounts.guard.Visible"],
    "DEFAULT_PARSER_CLASSES": [
        "dacap.api.parsing.DepthSafeJSONParser",
        "rest_framework.parsers.FormParser",
        "rest_framework.parsers.MultiPartParser",
    ],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "DEFAULT_PAGINATION_CLASS": "dacap.api.paging.Pages",
    "EXCEPTION_HANDLER": "dacap.api.base.handle_exception",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "dacap",
    "DESCRIPTION": "Send the token from your account page as `Authorization: Token KEY`.",
    "VERSION": VERSION,
    "COMPONENT_SPLIT_REQUEST": True,
    "SERVE_PERMISSIONS": REST_FRAMEWORK["DEFAULT_PERMISSION_CLASSES"],
    "SERVE_INCLUDE_SCHEMA": False,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "POSTPROCESSING_HOOKS": [],
}
