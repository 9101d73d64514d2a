import h5py
import numpy as np
import pytest

from captioning.errors import UserError
from captioning.formats.feature_files import read_features

TABLE = np.arange(24, dtype=np.float16).reshape(2, 3, 4)


@pytest.fixture
def read(tmp_path):
    def features(arrays):
        with h5py.File(tmp_path / "features.hdf5", "w") as file:
            file.update(arrays)
        return dict(read_features(tmp_path / "features.hdf5"))

    return features


@pytest.mark.parametrize(
    "arrays",
    [
        {"7": TABLE[0], "8": TABLE[1]},
        {"7.mp4": TABLE[0, ..., None, None], "8.mp4": TABLE[1, ..., None, None]},
        {"train/7": TABLE[0], "test/8": TABLE[1]},
        {"7/c3d_features": TABLE[0], "8/c3d_features": TABLE[1]},
        {"feats": TABLE, "ids": [7, 8]},
        {"feats": TABLE, "ids": [[7.0], [8.0]]},
        {"features": TABLE[::-1], "video_ids": [b"8", b"7"], "lengths": [3, 3]},
    ],
)
def test_each_usual_layout_gives_the_same_features(read, arrays):
    np.testing.assert_equal(read(arrays), {"7": TABLE[0], "8": TABLE[1]})


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"feats": TABLE}, "one array, feats, but no ids"),
        ({"feats": TABLE[0]}, "one array, feats, but no ids"),
        ({"feats": TABLE, "ids": [1, 2, 3]}, "a row for each of its 3 ids, and has 0"),
        ({"rgb": TABLE, "flow": TABLE, "ids": [1, 2]}, "and has 2. Its arrays are flow, rgb"),
        ({f"{v}/{kind}": TABLE[0] for v in "78" for kind in "ab"}, "several arrays for a video"),
        ({"7": TABLE[0], "8": "a text"}, "No array of numbers"),
        ({"7": h5py.ExternalLink("other.h5", "7")}, "7 points elsewhere"),
        ({"7": h5py.Empty("f")}, "7 holds nothing"),
        ({}, "holds no features"),
    ],
)
def test_a_doubtful_layout_is_refused(read, arrays, message):
    with pytest.raises(UserError, match=message):
        read(arrays)


def test_a_damaged_file_is_refused(read, tmp_path):
    read({"7": TABLE[0]})
    path = tmp_path / "features.hdf5"
    path.write_bytes(path.read_bytes()[:900])
    with pytest.raises(UserError, match="not an HDF5 file, or is damaged"):
        dict(read_features(path))
