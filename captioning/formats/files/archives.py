"""Zip files, which are trusted neither for their paths nor for their sizes."""

import io
import lzma
import shutil
import stat
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath, PureWindowsPath

from captioning import limits
from captioning.errors import UserError

DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, UnicodeDecodeError)
ENCRYPTED_FLAG = 0x1
UTF8_FLAG = 0x800


@contextmanager
def open_zip(path: Path) -> Iterator[zipfile.ZipFile]:
    """Open a zip that is within the limits. Damage found while it is read is a UserError too."""
    try:
        with zipfile.ZipFile(path) as archive:
            _check_contents(path, archive.infolist())
            yield archive
    except DAMAGE as error:
        raise UserError(f"{path.name} is not a zip file, or is damaged: {error}.") from error
    except NotImplementedError as error:
        raise UserError(
            f"{path.name} is compressed in an unusual way. Zip it again with the Deflate method."
        ) from error
    except OSError as error:
        raise UserError(f"Could not unpack {path.name}: {error.strerror or error}.") from error


def visible_files(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    """The entries that a person put there: no folders, links, dotfiles or __MACOSX."""
    return [
        entry
        for entry in archive.infolist()
        if not entry.filename.endswith(("/", "\\"))
        and not stat.S_ISLNK(entry.external_attr >> 16)
        and (parts := _entry_path(entry).parts)
        and not any(part.startswith(".") or part == "__MACOSX" for part in parts)
    ]


def unpack(zip_path: Path | str, folder: Path | str) -> list[Path]:
    """Write a zip's files under `folder` and list them. A failure leaves none of them behind."""
    zip_path, folder = Path(zip_path), Path(folder)
    written: list[Path] = []
    try:
        with open_zip(zip_path) as archive:
            for entry in visible_files(archive):
                target = folder / _entry_path(entry)
                if not target.resolve().is_relative_to(folder.resolve()):
                    raise _leaves_folder(zip_path, entry)
                if target.exists():
                    raise UserError(f"{zip_path.name} would write {entry.filename} twice.")
                target.parent.mkdir(parents=True, exist_ok=True)
                # zipfile stops at an entry's declared size, so the checked total holds.
                with archive.open(entry) as packed, target.open("xb") as unpacked:
                    written.append(target)
                    shutil.copyfileobj(packed, unpacked)
    except UserError:
        for target in written:
            target.unlink()
        raise
    return sorted(written)


def _check_contents(path: Path, entries: list[zipfile.ZipInfo]) -> None:
    if len(entries) > limits.ZIP_ENTRIES:
        raise UserError(
            f"{path.name} has {len(entries):,} entries; the limit is {limits.ZIP_ENTRIES:,}."
        )
    size = sum(entry.file_size for entry in entries)
    limits.check_size(path.name, size, limits.ZIP_UNPACKED_BYTES)
    if size > max(64 * limits.MEGABYTE, limits.ZIP_RATIO * path.stat().st_size):
        raise UserError(
            f"{path.name} unpacks to more than {limits.ZIP_RATIO} times its size, "
            "which is the limit."
        )
    for entry in entries:
        if entry.flag_bits & ENCRYPTED_FLAG:
            raise UserError(f"{path.name} needs a password. Zip it again without one.")
        if PureWindowsPath(entry.filename).anchor or ".." in _entry_path(entry).parts:
            raise _leaves_folder(path, entry)


def _entry_path(entry: zipfile.ZipInfo) -> PurePosixPath:
    name = entry.filename
    if not entry.flag_bits & UTF8_FLAG:
        with suppress(UnicodeError):  # macOS writes names in UTF-8 without saying so
            name = name.encode("cp437").decode()
    return PurePosixPath(name.replace("\\", "/"))


def _leaves_folder(path: Path, entry: zipfile.ZipInfo) -> UserError:
    return UserError(f"{path.name} holds {entry.filename}, which points outside its folder.")


def zipped(files: Mapping[str, str | bytes]) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()
