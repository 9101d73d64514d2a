"""The worker. Each job gets a process, which frees its memory and may crash without harm.

huey's consumer is not used. It serves one queue, and when told to stop it either waits for the job
or abandons it, where this hands it back. Its periodic tasks come once a minute, through the very
queue whose losses the sweep makes good.
"""

import logging
import signal
import threading
import time
from collections.abc import Sequence
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess

from django.conf import settings
from django.db import DatabaseError, close_old_connections, connections
from django.db.models.functions import Now
from django.utils.module_loading import import_string

from captioning.jobs import queues
from captioning.jobs.kinds import CPU
from captioning.jobs.states import claim, is_ready, of_run, release, stale
from captioning.models import Job, JobState
from captioning.support.scratch import sweep_scratch
from captioning.support.subprocesses import start_child

log = logging.getLogger(__name__)

POLL_SECONDS = 0.25
SWEEP_SECONDS = 3
CHORE_SECONDS = 15
HEARTBEAT_SECONDS = 2
# How long a cancelled job may go on without reporting progress, before it is killed.
CANCEL_SECONDS = 10


def run_worker(names: Sequence[str], orders: "Connection[None, None] | None" = None) -> None:
    """Run a job at a time from each queue, until SIGINT, SIGTERM or a message on `orders`."""
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    threads = [threading.Thread(target=work_on, args=(name, stop)) for name in names]
    if CPU in names:
        threads.append(threading.Thread(target=do_chores, args=(stop,)))
    for thread in threads:
        thread.start()
    # Windows delivers no signal to a thread that waits without a time limit.
    while any(thread.is_alive() for thread in threads):
        time.sleep(POLL_SECONDS)
        if orders and orders.poll():
            stop.set()


def work_on(queue: str, stop: threading.Event) -> None:
    sweep_at = 0.0
    while not stop.is_set():
        try:
            if (pk := queues.take(queue)) is not None:
                close_old_connections()
                if run := claim(pk):
                    supervise(run, stop)
                    sweep_at = 0
            elif time.monotonic() >= sweep_at:
                close_old_connections()
                sweep(queue)
                sweep_at = time.monotonic() + SWEEP_SECONDS
            else:
                stop.wait(POLL_SECONDS)
        except Exception as error:
            log.error("The %s worker will try again: %s: %s", queue, type(error).__name__, error)
            stop.wait(SWEEP_SECONDS)
    connections.close_all()


def do_chores(stop: threading.Event) -> None:
    """Those of the setting CHORES. They have a thread, so that no long job delays them."""
    while not stop.wait(CHORE_SECONDS):
        for chore in settings.CHORES:
            try:
                close_old_connections()
                import_string(chore)()
            except Exception as error:
                log.error("%s will be tried again: %s: %s", chore, type(error).__name__, error)
    connections.close_all()


def sweep(queue: str) -> None:
    """With the queue empty, put back what it has lost and what dead workers were doing."""
    if stale(queue).exists():
        release(stale(queue), "Its worker stopped answering.", crashed=True)
    for job in Job.objects.filter(queue=queue, state=JobState.QUEUED).order_by("pk"):
        if is_ready(job):
            queues.announce(job)


def supervise(run: str, stop: threading.Event) -> None:
    child = start_child("captioning.jobs.running.perform_in_child", run)
    try:
        _keep_alive(run, child, stop)
    finally:
        child.kill()
        child.join()
        sweep_scratch()
    # After a job that ended by itself, these find no row.
    if stop.is_set():
        release(of_run(run), "Its worker was stopped.", crashed=False)
    else:
        release(of_run(run), _cause(child.exitcode), crashed=True)


def _keep_alive(run: str, child: BaseProcess, stop: threading.Event) -> None:
    beat_at = wanted_at = time.monotonic()
    while child.is_alive() and not stop.is_set():
        child.join(POLL_SECONDS)
        if time.monotonic() - beat_at < HEARTBEAT_SECONDS:
            continue
        beat_at = time.monotonic()
        try:
            of_run(run).update(heartbeat=Now())
            if of_run(run).filter(state=JobState.RUNNING).exists():
                wanted_at = beat_at
            elif beat_at - wanted_at > CANCEL_SECONDS:
                return
        except DatabaseError as error:
            # Hours of training should outlast a restart of the database.
            log.error("A heartbeat was not stored: %s", error)
            connections.close_all()


def _cause(exit_code: int | None) -> str:
    if exit_code == -9:
        return "Its process was killed, which often means that memory ran out."
    return f"Its process ended with status {exit_code}; the worker's log may say why."
