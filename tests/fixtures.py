"""Small datasets and campaigns, made by the product's own functions."""

import itertools

import av
import numpy as np
import pytest

from assessment.campaigns.creating import create_campaign
from assessment.collection.admission import OPEN_LINK, admit
from assessment.collection.offering import claim_hit
from assessment.collection.saving import Answer, save_rating
from assessment.models import Assignment
from captioning.datasets.importing import store_captions, store_references
from captioning.datasets.importing_videos import video_folder
from captioning.models import Dataset
from captioning.support.storage import random_name, store_file

SCENES = list(
    itertools.product(
        ["carries", "paints", "throws", "washes", "drops", "finds", "sells"],
        ["basket", "ladder", "guitar", "kettle", "helmet", "pillow", "carpet", "bucket", "violin"],
        [
            "chef",
            "farmer",
            "pilot",
            "dancer",
            "nurse",
            "sailor",
            "clown",
            "tailor",
            "boxer",
            "diver",
        ],
    )
)
SCORES = {"good": 80, "fair": 55, "poor": 25, "reference": 92, "degraded": 50, "mismatch": 8}
CLIP_SECONDS = 0.4


@pytest.fixture(scope="session")
def tiny_video(tmp_path_factory):
    path = tmp_path_factory.mktemp("video") / "tiny.mp4"
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", rate=10)
        stream.width, stream.height, stream.pix_fmt = 64, 48, "yuv420p"
        for shade in range(4):
            frame = av.VideoFrame.from_ndarray(np.full((48, 64, 3), 60 * shade, np.uint8), "rgb24")
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


@pytest.fixture
def make_dataset(db, tiny_video):
    """A dataset whose videos v0, v1... all play one tiny file. Its systems: good, fair, poor."""

    def make(name="clips", videos=12, systems=("good", "fair", "poor"), simulated=False):
        dataset = Dataset.objects.create(name=name, simulated=simulated)
        scenes = {f"v{n}": SCENES[n * 101 % len(SCENES)] for n in range(videos)}
        references = {
            video: [f"a {who} {does} a {what} outside", f"the {who} slowly {does} one {what}"]
            for video, (does, what, who) in scenes.items()
        }
        store_references(dataset, references, {})
        for number, system in enumerate(systems):
            wordings = ["a {2} {0} a {1}", "someone {0} a {1}", "there is a {1}"]
            wording = wordings[number % 3] + " again" * (number // 3)
            captions = {video: wording.format(*scene) for video, scene in scenes.items()}
            store_captions(dataset, system, captions)
        file = store_file(tiny_video, random_name(video_folder(dataset), ".mp4"))
        dataset.videos.update(file=file, digest="0" * 64, seconds=CLIP_SECONDS)
        return dataset

    return make


@pytest.fixture
def make_campaign(make_dataset):
    """`make_campaign(videos=6, hit_size=24)` gives 3 of the shortest HITs; 12 videos, 1 of 54."""

    def make(name="study", videos=12, systems=("good", "fair", "poor"), **options):
        dataset = make_dataset(f"{name}-clips", videos, systems, options.pop("simulated", False))
        return create_campaign(name, dataset, **options)

    return make


def careful_score(item):
    """What an attentive assessor gives, with a little spread so that scores differ."""
    merit = SCORES.get(item.systems[0], 60) if item.systems else SCORES[item.kind]
    return merit + item.position % 7


def careless_score(item):
    return 20 if item.kind == "reference" else 70 + item.position % 7


def do_hit(campaign, scorer=careful_score, assessor=None):
    """Claim a HIT, as a new assessor unless one is given, and rate all of it."""
    assignment = claim_hit(assessor or admit(campaign, OPEN_LINK))
    assert isinstance(assignment, Assignment), assignment
    items = assignment.hit.items.order_by("position")
    for screen, own in itertools.groupby(items, lambda item: item.screen):
        scores = [scorer(item) for item in own]
        save_rating(
            assignment.token, screen, Answer(None if None in scores else scores, CLIP_SECONDS)
        )
    assignment.refresh_from_db()
    return assignment


@pytest.fixture
def one_thread():
    """Tiny networks gain nothing from threads, which spin for seconds on a busy machine."""
    import torch

    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)
