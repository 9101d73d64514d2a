"""The process that answers researchers, so that their pages share no interpreter with ratings.

Web processes reach it on a loopback port that `dacap serve` holds open. Requests therefore wait
there while it starts, and it takes none without the key that `serve` gives only to its children.
"""

import asyncio
import logging
import multiprocessing
import os
import pickle
import secrets
import socket
import threading
from multiprocessing.connection import Connection

from dacap.server.exchange import Reply, Request, answer

log = logging.getLogger(__name__)

THREADS = 8
KEY_SECONDS = 5
_KEY = bytes(multiprocessing.current_process().authkey)
_free_threads = asyncio.Semaphore(THREADS)


async def ask(port: int, request: Request) -> Reply:
    """Raises OSError if that process ends before it has answered."""
    async with _free_threads:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        try:
            writer.write(_KEY + pickle.dumps(request))
            reply: Reply = pickle.loads(await reader.read())
            return reply
        except (EOFError, pickle.UnpicklingError) as error:
            raise ConnectionResetError from error
        finally:
            writer.close()


def answer_researchers(listener: socket.socket, orders: "Connection[None, None]") -> None:
    """Answer until a message comes on `orders`."""
    if hasattr(os, "nice"):
        # After assessors, and before jobs.
        os.nice(5)
    for _ in range(THREADS):
        threading.Thread(target=_answer_on, args=(listener,), daemon=True).start()
    orders.recv()


def _answer_on(listener: socket.socket) -> None:
    while True:
        try:
            caller, _ = listener.accept()
            with caller, caller.makefile("rwb") as stream:
                caller.settimeout(KEY_SECONDS)
                if secrets.compare_digest(stream.read(len(_KEY)), _KEY):
                    caller.settimeout(None)
                    pickle.dump(answer(pickle.load(stream)), stream)
        except Exception:
            log.exception("A researcher's request was not answered")
