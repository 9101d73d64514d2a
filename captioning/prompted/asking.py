"""Replies to many prompts, each asked only once."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from captioning.errors import UserError, count
from captioning.networks.pretrained import folders_digest
from captioning.prompted.settings import Ask, Prompting, Reply
from captioning.support.memo import Memo, key_of
from captioning.support.progress import Progress, silent


@dataclass(frozen=True)
class Due:
    """The requests that an endpoint is about to be sent, and may charge for."""

    requests: int
    statement: str


NOTHING_DUE = Due(0, "This sends no requests.")


def refuse_any(due: Due) -> None:
    if due.requests:
        raise UserError(f"Nothing was sent, since this was not agreed to: {due.statement}")


def at_most(requests: int) -> Callable[[Due], None]:
    """For a job, whose number was agreed to when it was queued."""
    return lambda due: refuse_any(due) if due.requests > requests else None


@dataclass(frozen=True)
class Asker:
    """On whose behalf a model is asked."""

    memo: Memo = field(default_factory=Memo)
    # Told before anything is sent to an endpoint. It raises to say no.
    confirm: Callable[[Due], None] = refuse_any
    # Whether the key in the environment is the asker's own, to send anywhere. A server's is not.
    owns_key: bool = True

    def replies(
        self, prompting: Prompting, asks: Iterable[Ask], progress: Progress = silent
    ) -> dict[Ask, Reply]:
        """Each reply is kept as it comes, so the same call resumes one that was stopped."""
        how = prompting.recipe(), "" if prompting.endpoint else folders_digest(prompting.model)
        keys = {ask: key_of(how, ask.prompt, ask.footage and ask.footage.digest) for ask in asks}
        kept = self.memo.recall(keys.values())
        replies = {ask: Reply(*kept[key]) for ask, key in keys.items() if key in kept}
        wanted = [ask for ask in keys if ask not in replies]

        def keep(ask: Ask, reply: Reply) -> None:
            if not reply.failure:
                self.memo.keep({keys[ask]: [reply.text, reply.cut_off]})
            replies[ask] = reply

        def report() -> None:
            progress(f"Asking {prompting.model}", len(replies), len(keys))

        if prompting.endpoint:
            from captioning.prompted.endpoint import Client

            self.confirm(_due(prompting, wanted, len(replies)))
            Client(prompting, self.owns_key).ask(wanted, keep, report)
        elif wanted:
            from captioning.prompted.local import LocalModel

            report()
            LocalModel(prompting).ask(wanted, keep, report)
        return replies


def _due(prompting: Prompting, wanted: list[Ask], kept: int) -> Due:
    shown = any(ask.footage for ask in wanted)
    frames = f", each with {count(prompting.frames, 'frame')}" if shown else ""
    before = f" Kept from before: {count(kept, 'reply', 'replies')}." if kept else ""
    return Due(
        len(wanted),
        f"This sends {count(len(wanted), 'request')} to {prompting.model} at "
        f"{prompting.endpoint}{frames}.{before}",
    )


class _Stopped(Exception):
    pass


def requests_due(memo: Memo, work: Callable[[Asker], object]) -> Due:
    """What `work` would put to its asker's `confirm`. It is stopped there."""

    def stop(due: Due) -> None:
        raise _Stopped(due)

    try:
        work(Asker(memo, stop))
    except _Stopped as stopped:
        due: Due = stopped.args[0]
        return due
    return NOTHING_DUE
