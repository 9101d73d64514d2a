import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from captioning.datasets.media import video_url
from captioning.support.storage import random_name

CONTENT = bytes(range(100))


def stored(folder, suffix=".mp4"):
    return default_storage.save(random_name(folder, suffix), ContentFile(CONTENT))


def test_an_outside_address_is_kept_as_given():
    assert video_url("", "https://example.org/a b.mp4?x=1") == "https://example.org/a b.mp4?x=1"


def test_a_stranger_gets_a_stored_video_and_may_keep_it(client):
    response = client.get(video_url(stored("videos/1"), ""))
    assert (response.status_code, response.getvalue()) == (200, CONTENT)
    assert response["Content-Type"] == "video/mp4"
    assert response["Cache-Control"] == "private, max-age=31536000, immutable"


@pytest.mark.parametrize(
    ("wanted", "start", "end"),
    [("0-1", 0, 1), ("10-", 10, 99), ("-5", 95, 99), ("0-0", 0, 0), ("99-", 99, 99)],
)
def test_a_range_is_answered(client, wanted, start, end):
    response = client.get(f"/{stored('videos/1')}", headers={"Range": f"bytes={wanted}"})
    assert (response.status_code, response.getvalue()) == (206, CONTENT[start : end + 1])
    assert response["Content-Range"] == f"bytes {start}-{end}/100"
    assert response["Content-Length"] == str(end - start + 1)


def test_a_range_past_the_end_is_refused(client):
    response = client.get(f"/{stored('videos/1')}", headers={"Range": "bytes=100-"})
    assert response.status_code == 416


@pytest.mark.django_db
def test_nothing_else_in_the_storage_is_served(client):
    upload = stored("uploads/1")
    others = [
        upload,
        f"videos/1/../../{upload}",
        stored("videos/1", ".json"),
        random_name("videos/1", ".mp4"),
        "videos/1/",
    ]
    assert {client.get(f"/{name}").status_code for name in others} <= {302, 404}


def test_an_open_range_gets_a_piece_and_a_closed_one_all_of_it(client):
    name = default_storage.save(random_name("videos/1", ".mp4"), ContentFile(bytes(3 * 2**20)))
    replies = [client.get(f"/{name}", headers={"Range": f"bytes=0-{end}"}) for end in ("", 2**22)]
    assert [len(reply.getvalue()) for reply in replies] == [2 * 2**20, 3 * 2**20]
    assert replies[0]["Content-Range"] == "bytes 0-2097151/3145728"
