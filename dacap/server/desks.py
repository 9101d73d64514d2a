"""Processes that answer all but ratings and files, so that those share no interpreter with them.

Web processes reach a desk on a loopback port that `dacap serve` holds open. Requests therefore wait
there while it starts, and it takes none without the key that `serve` gives only to its children.
"""

import asyncio
import logging
import multiprocessing
import pickle
import secrets
import socket
import sys
import threading
from multiprocessing.connection import Connection

from dacap.server.exchange import Reply, Request, answer

log = logging.getLogger(__name__)

THREADS = 8
KEY_SECONDS = 5
PATIENCE_SECONDS = 0.25
# A thread that has waited for the database gets the interpreter back this soon, not after 5 ms.
SWITCH_SECONDS = 0.0005
_ONE_AT_A_TIME = threading.Lock()
_KEY = bytes(multiprocessing.current_process().authkey)


class Desk:
    """A web process's way to one."""

    def __init__(self, port: int) -> None:
        self._port, self._free_threads = port, asyncio.Semaphore(THREADS)

    async def ask(self, request: Request) -> Reply:
        """Raises OSError if the process ends before it has answered."""
        async with self._free_threads:
            reader, writer = await asyncio.open_connection("127.0.0.1", self._port)
            try:
                writer.write(_KEY + pickle.dumps(request))
                reply: Reply = pickle.loads(await reader.read())
                return reply
            except (EOFError, pickle.UnpicklingError) as error:
                raise ConnectionResetError from error
            finally:
                writer.close()


def keep_desk(listener: socket.socket, orders: "Connection[None, None]") -> None:
    """Answer until a message comes on `orders`, or it closes."""
    sys.setswitchinterval(SWITCH_SECONDS)
    for _ in range(THREADS):
        threading.Thread(target=_answer_on, args=(listener,), daemon=True).start()
    orders.poll(None)


def _answer_on(listener: socket.socket) -> None:
    while True:
        try:
            caller, _ = listener.accept()
            with caller, caller.makefile("rwb") as stream:
                caller.settimeout(KEY_SECONDS)
                if secrets.compare_digest(stream.read(len(_KEY)), _KEY):
                    caller.settimeout(None)
                    pickle.dump(_answer_alone(pickle.load(stream)), stream)
        except Exception:
            log.exception("A request was not answered")


def _answer_alone(request: Request) -> Reply:
    """Unless another request is slow. Threads that share the interpreter finish no sooner, and one
    that is writing would keep ratings waiting three times as long."""
    alone = _ONE_AT_A_TIME.acquire(timeout=PATIENCE_SECONDS)
    try:
        return answer(request)
    finally:
        if alone:
            _ONE_AT_A_TIME.release()
