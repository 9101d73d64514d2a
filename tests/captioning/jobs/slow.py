"""Settings with one more kind of job, which stops halfway for as long as a test wants."""

import os
import signal
import time

from dacap.settings import *  # noqa: F403

JOB_KINDS = {"slow": {"function": "tests.captioning.jobs.slow.two_steps", "queue": "gpu"}}


def two_steps(dataset, progress, crash=False):
    """It waits after its first step, unless it finds that step done by an earlier run."""
    from captioning.datasets.importing import Report

    if crash:
        os.kill(os.getpid(), signal.SIGKILL)
    _, new = dataset.videos.get_or_create(name="first")
    progress(str(os.getpid()), 1, 2)
    while new:
        time.sleep(0.05)
        progress(str(os.getpid()), 1, 2)
    dataset.videos.create(name="second")
    return Report("Both steps", ["Resumed."])
