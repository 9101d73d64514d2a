import time
from threading import Barrier

import httpx
import pytest

from captioning.errors import UserError
from captioning.prompted import endpoint
from captioning.prompted.asking import Asker, at_most
from captioning.prompted.settings import Ask, Prompting, Reply
from captioning.video.footage import Footage
from tests.captioning.prompted.stand_in import KEY, completion, error
from tests.captioning.tiny_models import colour_of

ASKS = [Ask(str(number), None) for number in range(12)]


@pytest.fixture
def ask(chat):
    asker = Asker(confirm=lambda due: None)

    def replies(asks=ASKS[:1], progress=lambda *_: None, **options):
        prompting = Prompting("m", **{"endpoint": chat.url} | options)
        given = asker.replies(prompting, asks, progress)
        return [given[one] for one in asks]

    return replies


def in_turn(*responses):
    waiting = iter(responses)
    return lambda request: next(waiting)


def test_frames_go_as_images_with_the_decoding_asked_for(chat, ask, coloured):
    options = {"frames": 3, "frame_size": 48, "max_tokens": 9, "temperature": 1, "top_p": 0.5}
    red = Ask("Describe it.", Footage.of(coloured / "red.mp4"))
    assert ask([red], seed=7, **options) == [Reply("A grey picture.")]
    [request] = chat.requests
    assert [(colour_of(p), p.size) for p in request.pictures] == [("red", (48, 32))] * 3
    shades = [picture.getpixel((0, 0))[0] for picture in request.pictures]
    assert shades == sorted(set(shades))
    del request.body["messages"]
    assert request.body == {
        "model": "m",
        "max_tokens": 9,
        "temperature": 1,
        "top_p": 0.5,
        "seed": 7,
    }


def test_requests_are_concurrent_and_each_reply_finds_its_own(chat, ask):
    together = Barrier(4, timeout=20)
    chat.answer = lambda request: [together.wait(), request.text][1]
    assert [reply.text for reply in ask(ASKS, at_once=4)] == [one.prompt for one in ASKS]


def test_the_number_is_stated_first_and_nothing_is_paid_for_twice(chat):
    told = []
    asker = Asker(confirm=lambda due: told.append((due.requests, len(chat.requests))))
    asker.replies(Prompting("m", endpoint=chat.url), ASKS[:5] * 2)
    asker.replies(Prompting("m", endpoint=f"{chat.url}/chat/completions/", at_once=2), ASKS)
    asker.replies(Prompting("other", endpoint=chat.url), ASKS[:1])
    assert (told, chat.paid) == ([(5, 0), (7, 5), (1, 12)], 13)


@pytest.mark.parametrize("asker", [Asker(), Asker(confirm=at_most(11))])
def test_nothing_is_sent_unless_agreed_to(chat, asker):
    with pytest.raises(UserError, match="not agreed to: This sends 12 requests to m at http"):
        asker.replies(Prompting("m", endpoint=chat.url), ASKS)
    assert not chat.requests


def test_a_stop_keeps_the_replies_that_were_under_way(chat, ask):
    def stop(stage, done, total):
        raise KeyboardInterrupt

    chat.answer = lambda request: [time.sleep(0.1 * (request.text != "0")), "yes"][1]
    with pytest.raises(KeyboardInterrupt):
        ask(ASKS, stop, at_once=4)
    assert chat.paid <= 4
    ask(ASKS)
    assert chat.paid == 12


def test_passing_faults_are_tried_again_when_the_server_says(chat, ask):
    chat.answer = in_turn(
        error(429, headers={"Retry-After": 1}),
        error(503, headers={"retry-after-ms": 200}),
        error(408, headers={"Retry-After": "Wed, 21 Oct 2015 07:28:00 GMT"}),
        None,
        "At last.",
    )
    started = time.monotonic()
    assert ask() == [Reply("At last.")]
    assert time.monotonic() - started >= 1.2


@pytest.mark.parametrize(
    ("response", "tries", "message"),
    [
        (error(500), 6, "answered 500: It failed \\(6 attempts"),
        (error(429, "No credit", code="insufficient_quota"), 1, "answered 429: No credit"),
        (error(429, headers={"Retry-After": 86400}), 1, "wait of 86,400 seconds, and answered 429"),
        (error(404, "No such model"), 1, "No such model \\(check the model's name"),
        ((200, "<html>", {}), 1, "sent no chat completion"),
    ],
)
def test_a_lasting_fault_ends_the_run_and_loses_nothing(chat, ask, response, tries, message):
    chat.answer = lambda request: response if request.text == "2" else "yes"
    with pytest.raises(UserError, match=message):
        ask(ASKS, at_once=1)
    assert len(chat.requests) == 2 + tries
    chat.answer, chat.requests = (lambda request: "yes"), []
    ask(ASKS)
    assert len(chat.requests) == 10


def test_a_request_that_may_still_be_running_is_not_sent_again(chat, ask, monkeypatch):
    monkeypatch.setattr(endpoint, "TIMEOUT", httpx.Timeout(10, read=0.3))
    chat.answer = lambda request: time.sleep(0.6)
    with pytest.raises(UserError, match="gave no reply within"):
        ask()
    assert len(chat.requests) == 1


@pytest.mark.parametrize(
    "lost", [(*completion("Paid for.")[:2], {"Content-Length": 9999}), error(504), error(524)]
)
def test_a_reply_that_was_lost_on_the_way_is_not_bought_again_unasked(chat, ask, lost):
    chat.answer = in_turn(lost, "Whole.")
    first, second = ask(ASKS[:2], at_once=1)
    assert "may be charged for" in first.failure
    assert (second, len(chat.requests)) == (Reply("Whole."), 2)


def test_a_refused_request_fails_alone_and_an_empty_reply_is_not_bought_again(chat, ask):
    chat.answer = in_turn(error(400, "Filtered"), completion(None, "length"), "Now.")
    refused, empty = ask(ASKS[:2], at_once=1)
    assert (refused.failure[-23:], empty) == ("answered 400: Filtered.", Reply("", True))
    assert ask(ASKS[:2]) == [Reply("Now."), empty]


def test_the_limit_takes_its_other_name_where_the_first_is_refused(chat, ask):
    refusal = error(400, code="unsupported_parameter", param="max_tokens")
    chat.answer = lambda request: refusal if "max_tokens" in request.body else "yes"
    assert ask(ASKS[:3], at_once=1) == [Reply("yes")] * 3
    assert [one.body.get("max_completion_tokens") for one in chat.requests] == [None, *[512] * 3]


def test_an_error_never_shows_the_key(ask, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "a-wrong-key")
    with pytest.raises(UserError, match=r"provided: Bearer \[key\] \(the key is read from OPENAI"):
        ask()


@pytest.mark.parametrize("before", [190, 480])
def test_a_shortened_error_shows_no_part_of_the_key(chat, ask, before):
    chat.answer = lambda request: (200, "x" * before + KEY, {})
    with pytest.raises(UserError) as raised:
        ask()
    assert "xnot" not in str(raised.value)


def test_a_server_sends_its_key_only_where_its_owner_said(monkeypatch):
    sent = {}

    def send(client, request, **_):
        sent[request.url.host] = request.headers.get("Authorization")
        return httpx.Response(200, json=completion("yes")[1])

    monkeypatch.setattr(httpx.Client, "send", send)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_BASE_URL", "https://ours.invalid/v1")
    for host in ("ours.invalid", "other.invalid"):
        asker = Asker(confirm=at_most(1), owns_key=False)
        asker.replies(Prompting("m", endpoint=f"https://{host}/v1"), ASKS[:1])
    assert sent == {"ours.invalid": f"Bearer {KEY}", "other.invalid": None}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"endpoint": "localhost:8000"}, "an address such as"),
        ({"endpoint": "http://localhost:port"}, "an address such as"),
        ({"endpoint": "http://me:secret@localhost/v1"}, "cannot hold a password"),
        ({"endpoint": "http://localhost/v1?key=secret"}, "cannot hold a password"),
        ({"endpoint": "http://localhost/v1", "beam": 2}, "no beam search"),
        ({"prompt": " "}, "can be empty"),
        ({"frames": 0}, "Frames must be 1 or more"),
    ],
)
def test_bad_settings_are_refused(options, message):
    with pytest.raises(UserError, match=message):
        Prompting("m", **options)
