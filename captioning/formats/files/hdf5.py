"""An array for each video, from HDF5 as captioning repositories ship it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from captioning.errors import UserError, name_some

ID_NAMES = frozenset(
    f"{thing}{part}{plural}"
    for thing in ("", "video", "vid", "clip", "image")
    for part in ("", "id", "name", "key")
    for plural in ("", "s")
)


def named_arrays(path: Path) -> Iterator[tuple[str, np.ndarray]]:
    """From an array named for each video, a group named for each, or one table beside its ids."""
    try:
        with h5py.File(path) as file:
            yield from _laid_out(path.name, dict(_arrays_in(path.name, file, [])))
    except (OSError, KeyError, RuntimeError) as error:
        raise UserError(f"{path.name} is not an HDF5 file, or is damaged: {error}") from error


def _arrays_in(file: str, group: Any, above: list[Any]) -> Iterator[tuple[tuple[str, ...], Any]]:
    for name in group:
        link = group.get(name, getlink=True)
        item = group[name] if isinstance(link, h5py.HardLink) else None
        if item is None or (isinstance(item, h5py.Dataset) and (item.external or item.is_virtual)):
            raise UserError(f"{file}: {name} points elsewhere. Save a copy that holds the arrays.")
        if isinstance(item, h5py.Dataset) and item.shape is None:
            raise UserError(f"{file}: {name} holds nothing. Save a copy without it.")
        if isinstance(item, h5py.Dataset):
            yield (name,), item
        elif isinstance(item, h5py.Group) and item not in above:
            for inner, array in _arrays_in(file, item, [*above, group]):
                yield (name, *inner), array


def _laid_out(file: str, arrays: dict[tuple[str, ...], Any]) -> Iterator[tuple[str, np.ndarray]]:
    ids = [key for key, own in arrays.items() if _names_videos(key[-1], own)]
    if len(ids) == 1:
        yield from _rows(file, arrays.pop(ids[0]), arrays)
        return
    names = [key[-1] for key in arrays]
    if any(len(key) > 1 for key in arrays) and len(set(names)) < len(names):
        names = [key[-2] for key in arrays if len(key) > 1]
        if len(set(names)) < len(arrays):
            raise UserError(
                f"{file} has several arrays for a video, such as {name_some(_paths(arrays), 4)}. "
                "Save one kind in a file of its own."
            )
    elif len(arrays) == 1 and _is_table(*names, *arrays.values()):
        raise UserError(f"{file} has one array, {names[0]}, but no ids. Add an array named ids.")
    for name, array in zip(names, arrays.values(), strict=True):
        yield name, np.asarray(array[()])


def _names_videos(name: str, array: Any) -> bool:
    """MATLAB saves a list as a row or a column, and whole numbers as floats."""
    is_list = array.ndim == 1 or (array.ndim == 2 and 1 in array.shape)
    if not is_list or name.lower().replace("_", "") not in ID_NAMES:
        return False
    return array.dtype.kind != "f" or bool((array[()] % 1 == 0).all())


def _is_table(name: str, array: Any) -> bool:
    return (
        "feat" in name.lower()
        or name.lower() == "data"
        or sum(size > 1 for size in array.shape) > 2
    )


def _rows(file: str, ids: Any, others: dict[tuple[str, ...], Any]) -> Iterator[tuple[str, Any]]:
    ids = ids[()].ravel().astype(int if ids.dtype.kind == "f" else ids.dtype)
    tables = {key: own for key, own in others.items() if own.ndim > 1 and len(own) == len(ids)}
    if len(tables) != 1:
        raise UserError(
            f"{file} needs one array with a row for each of its {len(ids):,} ids, and has "
            f"{len(tables)}. Its arrays are {name_some(_paths(others)) or 'only the ids'}."
        )
    [table] = tables.values()
    for row, name in enumerate(ids.tolist()):
        yield name.decode(errors="replace") if isinstance(name, bytes) else str(name), table[row]


def _paths(arrays: dict[tuple[str, ...], Any]) -> list[str]:
    return ["/".join(key) for key in arrays]
