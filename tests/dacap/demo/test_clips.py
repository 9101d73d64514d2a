import numpy as np
import pytest

from captioning.video.convert import VideoInfo, make_playable
from captioning.video.extraction import Extractor, FeatureSettings
from dacap.demo.clips import DrawnClip, draw_clips, truthfulness


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    return draw_clips(tmp_path_factory.mktemp("clips"), 50, seed=1)


def test_clips_are_playable_as_drawn(clips, tmp_path):
    assert make_playable(clips[0].path, tmp_path / "a.mp4") == VideoInfo(2, 480, 270, False, False)


def test_a_seed_gives_the_same_files_and_sentences(clips, tmp_path):
    for again, first in zip(draw_clips(tmp_path, 2, seed=1), clips, strict=False):
        assert (again.name, again.references) == (first.name, first.references)
        assert again.path.read_bytes() == first.path.read_bytes()


def test_references_vary_and_are_wholly_true_of_their_own_clip_alone(clips):
    for clip in clips:
        assert len(set(clip.references)) == 6
        for text in clip.references:
            assert [other for other in clips if truthfulness(other, text) == 1] == [clip]


@pytest.mark.parametrize(
    ("caption", "expected"),
    [
        ("A RED star, rising over the sea.", 1),
        ("a red star", 0.5),
        ("a blue star floats up above the waves", 0.65),
        ("a red blue star", 0.15),
        ("a green square is falling over a meadow", 0),
        ("", 0),
    ],
)
def test_truthfulness(tmp_path, caption, expected):
    clip = DrawnClip("a", tmp_path, "red", "star", "up", "sea", ())
    assert truthfulness(clip, caption) == pytest.approx(expected)


def test_every_fact_can_be_read_from_pixel_features_averaged_over_frames(clips):
    extract = Extractor(FeatureSettings("pixels", frames=4))
    features = np.array([extract(clip.path).mean(axis=0) for clip in clips], np.float64)
    train, test = features[:38], features[38:]
    ridge = test @ train.T @ np.linalg.inv(train @ train.T + 0.1 * np.eye(len(train)))
    for fact in ("colour", "shape", "motion", "background"):
        _, truth = np.unique([getattr(clip, fact) for clip in clips], return_inverse=True)
        guesses = (ridge @ np.eye(truth.max() + 1)[truth[:38]]).argmax(axis=1)
        assert guesses.tolist() == truth[38:].tolist(), fact
