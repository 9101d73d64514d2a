"""Features made elsewhere: an array for each video, named by its id. Pickles are never loaded."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from tokenize import TokenError
from typing import IO

import numpy as np
from safetensors import SafetensorError, safe_open

from captioning.errors import UserError, count, name_some
from captioning.formats.files.archives import open_zip, visible_files
from captioning.formats.ids import video_id

Named = Iterator[tuple[str, np.ndarray]]

_HOW_TO_SAVE = "Save an array for each video, as in numpy.savez(path, **{id: array})."


def read_features(path: Path) -> Named:
    """Each video's id and float32 (frames, dim) array, one at a time.

    Reads a .npz, a .safetensors, HDF5, a .npy, or a folder or zip of .npy files. Faults are raised
    at the end, so that one message names every video that has one.
    """
    sizes: dict[str, int] = {}
    repeated, not_finite, misshapen = [], [], []
    for name, given in _arrays(path):
        if name == "arr_0":  # numpy's name for an array that was given none
            raise UserError(f"{path.name} was saved without the videos' ids. {_HOW_TO_SAVE}")
        video = video_id(name, path.name)
        array = _as_rows(given)
        if video in sizes:
            repeated.append(video)
        elif array is None:
            misshapen.append(f"{video} {given.shape} of {given.dtype}")
        elif not np.isfinite(array).all():
            not_finite.append(video)
        else:
            sizes[video] = array.shape[1]
            yield video, array
    faults = [
        f"{fault} for {count(len(videos), 'video')}: {name_some(videos)}."
        for fault, videos in [
            ("More than one array", repeated),
            ("NaN or infinite features", not_finite),
            ("No array of numbers shaped (frames, dim) or (dim,)", misshapen),
            _odd_sizes(sizes),
        ]
        if videos
    ]
    if faults:
        raise UserError(f"{path.name}: {' '.join(faults)}" + f" {_HOW_TO_SAVE}" * bool(misshapen))
    if not sizes:
        raise UserError(f"{path.name} holds no features. {_HOW_TO_SAVE}")


def _odd_sizes(sizes: dict[str, int]) -> tuple[str, list[str]]:
    usual = Counter(sizes.values()).most_common(1)[0][0] if sizes else 0
    odd = [f"{video} ({size})" for video, size in sizes.items() if size != usual]
    return f"Another size than the usual {usual} numbers a frame", odd


def _as_rows(array: np.ndarray) -> np.ndarray | None:
    if array.dtype.kind not in "biuf" or not array.size or not array.ndim:
        return None
    # Networks leave axes of length one behind, as in (frames, 2048, 1, 1).
    rows = np.atleast_2d(array.squeeze() if array.ndim > 2 else array)
    with np.errstate(over="ignore"):
        return rows.astype(np.float32) if rows.ndim == 2 else None


def _arrays(path: Path) -> Named:
    if not path.exists():
        raise UserError(f"There is no file or folder {path}.")
    suffix = path.suffix.lower()
    if path.is_dir():
        return _from_files(
            file
            for file in sorted(path.rglob("*"))
            if file.suffix.lower() == ".npy"
            and not any(part.startswith(".") for part in file.relative_to(path).parts)
        )
    if suffix == ".npy":
        return _from_files([path])
    if suffix in (".npz", ".zip"):
        return _from_zip(path)
    if suffix == ".safetensors":
        return _from_safetensors(path)
    if suffix in (".h5", ".hdf5", ".hdf", ".he5"):
        from captioning.formats.files.hdf5 import named_arrays

        return named_arrays(path)
    raise UserError(
        f"{path.name}: features must be a .npz, a .safetensors, a .h5, or a folder or zip of .npy "
        f"files. {_HOW_TO_SAVE}"
    )


def _from_files(paths: Iterable[Path]) -> Named:
    for path in paths:
        with path.open("rb") as file:
            yield path.stem, _read_npy(file, path.name)


def _from_zip(path: Path) -> Named:
    with open_zip(path) as archive:
        for entry in visible_files(archive):
            name = PurePosixPath(entry.filename.replace("\\", "/"))
            if name.suffix.lower() == ".npy":
                with archive.open(entry) as file:
                    yield name.stem, _read_npy(file, f"{name.name} in {path.name}")


def _from_safetensors(path: Path) -> Named:
    try:
        with safe_open(path, "numpy") as tensors:
            for name in sorted(tensors.keys()):
                yield name, tensors.get_tensor(name)
    except SafetensorError as error:
        raise UserError(f"{path.name} is not a safetensors file, or is damaged: {error}") from error
    except (TypeError, AttributeError) as error:
        raise UserError(f"{path.name}: save the features as float32 or float16.") from error


def _read_npy(file: IO[bytes], name: str) -> np.ndarray:
    try:
        return np.lib.format.read_array(file, allow_pickle=False)
    except (ValueError, SyntaxError, TokenError, TypeError, MemoryError, OverflowError) as error:
        if "allow_pickle" in str(error):
            raise UserError(
                f"{name} holds pickled objects, which could run code. {_HOW_TO_SAVE}"
            ) from error
        raise UserError(f"{name} is not a .npy file, or is damaged: {error}") from error
