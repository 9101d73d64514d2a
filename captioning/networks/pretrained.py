"""Loading a model through transformers, from the Hugging Face hub or a folder."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

from captioning.errors import UserError, name_some


def is_folder(name: str) -> bool:
    return Path(name, "config.json").is_file()


def anchored(name: str) -> str:
    """A folder by its full path, so that it is found from any working directory."""
    return str(Path(name).resolve()) if is_folder(name) else name.strip()


def folders_digest(*names: str) -> str:
    """Changes when one of these models' folders does. Empty where none is a folder here."""
    folders = [Path(name) for name in names if is_folder(name)]
    digest = hashlib.sha256()
    for folder in folders:
        for path in sorted(folder.iterdir()):
            if path.suffix in (".json", ".safetensors", ".bin"):
                digest.update(_file_digest(path, path.stat().st_size, path.stat().st_ctime_ns))
    return digest.hexdigest() if folders else ""


@lru_cache(maxsize=256)
def _file_digest(path: Path, *state: int) -> bytes:
    """Weights are large, so a file is read again only when its state changes."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


@contextmanager
def loading(what: str, fault: type[UserError] = UserError) -> Iterator[None]:
    """Keep transformers' reports off the terminal, and make its failures one line."""
    from transformers.utils import logging

    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        yield
    except Exception as error:  # a model's own code may raise anything at a file it cannot use
        cause = " ".join(str(error).split())[:300]
        for package in ("timm", "torchvision"):
            if isinstance(error, ImportError) and package in cause.lower():
                cause = f"it needs {package}. Run `pip install '.[timm]'` in dacap's source."
                break
        raise fault(f"The {what} could not be loaded: {cause}") from error
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()  # type: ignore[no-untyped-call]


def load_whole(kind: Any, name: str) -> Any:
    """On the best hardware. transformers would fill any missing weights with random ones."""
    import torch

    from captioning.networks.hardware import Hardware

    hardware = Hardware.best()
    network, report = kind.from_pretrained(
        name,
        dtype=torch.bfloat16 if hardware.bf16 else torch.float32,
        trust_remote_code=False,
        output_loading_info=True,
    )
    if lacking := sorted(report["missing_keys"]):
        raise ValueError(f"it lacks the weights {name_some(lacking, 3)}.")
    return network.eval().to(hardware.device)
