"""Keeping the home within bounds. The worker does this, and so does each command that uses it."""

import logging
import time

from django.conf import settings

from captioning import limits
from captioning.jobs.uploads import discard_abandoned
from captioning.models import Answer, StoredScore
from captioning.support.cache import prune_cache
from captioning.support.scratch import sweep_scratch

log = logging.getLogger(__name__)

EVERY_SECONDS = 3600


def tidy_up() -> None:
    """Does nothing if it was done within the hour. A fault is logged, since nobody asked for it."""
    stamp = settings.HOME / "tidied"
    if stamp.exists() and time.time() - stamp.stat().st_mtime < EVERY_SECONDS:
        return
    try:
        sweep_scratch()
        prune_cache(limits.CACHE_BYTES)
        stamp.touch()
        StoredScore.objects.prune("statistics", limits.STORED_SCORE_BYTES)
        Answer.objects.prune("value", limits.ANSWER_BYTES)
        discard_abandoned()
    except Exception as error:
        log.error("Tidying the home will be tried again: %s: %s", type(error).__name__, error)
