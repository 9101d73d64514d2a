import shutil

import numpy as np
import pytest
import safetensors.numpy

from captioning.errors import UserError
from captioning.formats.feature_files import read_features

GOOD = np.arange(6, dtype=np.float32).reshape(2, 3)
ARRAYS = {"007": GOOD, "-7KM_205_208": GOOD[:1] + 1, "v1.5": GOOD * 2}


def read(path):
    arrays = dict(read_features(path))
    assert {array.dtype for array in arrays.values()} == {np.dtype(np.float32)}
    return {video: array.tolist() for video, array in arrays.items()}


def test_every_form_gives_the_same_arrays(tmp_path):
    folder = tmp_path / "folder"
    (folder / "train").mkdir(parents=True)
    for video, array in ARRAYS.items():
        np.save(folder / "train" / f"{video}.avi.npy", np.asfortranarray(array, ">f8"))
    (folder / "._007.npy").write_bytes(b"left by macOS")
    (folder / "README.txt").write_text("notes")
    shutil.make_archive(tmp_path / "a", "zip", folder)
    np.savez_compressed(tmp_path / "a.npz", **{v: a.astype(np.float16) for v, a in ARRAYS.items()})
    safetensors.numpy.save_file(ARRAYS, tmp_path / "a.safetensors")
    expected = {video: array.tolist() for video, array in ARRAYS.items()}
    for name in ("folder", "a.zip", "a.npz", "a.safetensors"):
        assert read(tmp_path / name) == expected


def test_vectors_and_spare_axes_become_rows(tmp_path):
    np.savez(tmp_path / "a.npz", a=GOOD[0], b=GOOD[:, :, None, None], c=GOOD[None])
    assert read(tmp_path / "a.npz") == {"a": [[0, 1, 2]], "b": GOOD.tolist(), "c": GOOD.tolist()}


@pytest.mark.parametrize(
    ("name", "array", "message"),
    [
        ("bad", GOOD * np.nan, "NaN or infinite features for 1 video: bad"),
        ("bad", np.full((1, 3), 1e300), "NaN or infinite features for 1 video: bad"),
        ("bad", np.ones((2, 4)), r"usual 3 numbers a frame for 1 video: bad \(4\)"),
        ("bad", np.ones((0, 3)), r"bad \(0, 3\) of float64"),
        ("bad", np.ones((2, 3, 7)), r"bad \(2, 3, 7\) of float64"),
        ("ids", np.array(["a", "b"]), r"ids \(2,\) of <U1\. Save an array for each video"),
        ("bad", np.array({"a": 1}), r"bad\.npy in a\.npz holds pickled objects"),
        ("007.mp4", GOOD, "More than one array for 1 video: 007"),
    ],
)
def test_a_faulty_array_is_named_even_when_it_comes_first(tmp_path, name, array, message):
    np.savez(tmp_path / "a.npz", **{name: array}, **ARRAYS)
    with pytest.raises(UserError, match=message):
        read(tmp_path / "a.npz")


def test_arrays_saved_without_names_are_refused(tmp_path):
    np.savez(tmp_path / "a.npz", GOOD, GOOD)
    with pytest.raises(UserError, match="saved without the videos' ids"):
        read(tmp_path / "a.npz")


@pytest.mark.parametrize("name", ["a.npz", "a.npy", "a.safetensors", "a.pkl", "a.h5"])
@pytest.mark.parametrize("content", [b"", b"not features at all"])
def test_other_files_are_named(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UserError, match=name):
        read(tmp_path / name)


def test_a_cut_array_and_an_empty_folder_are_refused(tmp_path):
    with pytest.raises(UserError, match="holds no features"):
        read(tmp_path)
    np.save(tmp_path / "a.npy", GOOD)
    (tmp_path / "a.npy").write_bytes((tmp_path / "a.npy").read_bytes()[:-4])
    with pytest.raises(UserError, match=r"a\.npy is not a \.npy file, or is damaged"):
        read(tmp_path)


def test_bfloat16_says_what_to_do(tmp_path):
    import torch
    from safetensors.torch import save_file

    save_file({"a": torch.ones(2, 3, dtype=torch.bfloat16)}, tmp_path / "a.safetensors")
    with pytest.raises(UserError, match="float32 or float16"):
        read(tmp_path / "a.safetensors")
