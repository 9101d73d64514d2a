"""Files to text."""

import gzip
import re
from pathlib import Path
from zipfile import ZipFile, ZipInfo

from charset_normalizer import from_bytes

from captioning import limits
from captioning.errors import UserError, name_some
from captioning.formats.files.archives import DAMAGE, open_zip, visible_files

DELIMITERS = "\t;,|"
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
DATA_SUFFIXES = (".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".txt")
EXTENSIONS = re.compile(r"(?<=.)(\.(jsonl?|ndjson|[ct]sv|txt|xlsx|parquet|gz|zip))+$", re.I)


def read_text(path: Path | str) -> str:
    """Read UTF-8, UTF-16 or Windows-1252 text, also from a .gz or from a zip that holds it."""
    path = Path(path)
    # Given a sample to judge, the library can prefer garbled Windows-1252 to valid UTF-8 that is
    # full of symbols. With none, it goes by whether the whole file decodes.
    match = from_bytes(
        _read_bytes(path), cp_isolation=ENCODINGS, steps=1, chunk_size=0, preemptive_behaviour=False
    ).best()
    if match is None or "\0" in (text := str(match)):
        raise UserError(
            f"{path.name} is not text in UTF-8, UTF-16 with a byte-order mark or Windows-1252, "
            "or it holds NUL characters. Save it as UTF-8 text, CSV or .xlsx."
        )
    return text.lstrip("\ufeff")


def ends_lines_with_cr(text: str) -> bool:
    """Old Mac programs end lines with CR. In any other file a lone CR is white space."""
    if "\r" not in text:
        return False
    lone = text.count("\r") - text.count("\r\n")
    return lone > text.count("\n") and not text.endswith("\n")


def split_lines(text: str) -> list[str]:
    """Split at line ends only: str.splitlines also splits at VT, FF and U+2028."""
    lines = re.split(r"\r\n?|\n" if ends_lines_with_cr(text) else r"\r?\n", text)
    return lines if lines[-1] else lines[:-1]


def name_of(path: Path) -> str:
    """A file's name less its extensions: `gpt-4.1.json.gz` gives `gpt-4.1`."""
    return EXTENSIONS.sub("", path.name)


def too_wide(name: str, place: str = "") -> UserError:
    return UserError(f"{name} has more than {limits.TABLE_COLUMNS:,} columns, the limit.{place}")


def signature_of(path: Path) -> bytes:
    """A file's first bytes, which say more about its kind than its name does."""
    try:
        if path.exists() and not path.is_file():  # a pipe could be read only once
            raise UserError(f"{path} is not a file.")
        with path.open("rb") as file:
            return file.read(4)
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from error


def is_zip(path: Path) -> bool:
    return signature_of(path) in (b"PK\x03\x04", b"PK\x05\x06")


def _read_bytes(path: Path) -> bytes | bytearray:
    if is_zip(path):
        return _read_zipped(path)
    limits.check_size(path.name, path.stat().st_size, limits.TEXT_BYTES)
    if not signature_of(path).startswith(b"\x1f\x8b"):
        return path.read_bytes()
    data = bytearray()
    try:
        with gzip.open(path) as file:
            while block := file.read(limits.MEGABYTE):
                # Such a row packs a thousandfold, so do not wait for the end of it.
                if len(block) == limits.MEGABYTE and not block.strip(DELIMITERS.encode()):
                    raise too_wide(path.name)
                data += block
                limits.check_size(path.name, len(data), limits.TEXT_BYTES)
    except (gzip.BadGzipFile, *DAMAGE) as error:
        raise UserError(f"{path.name} is damaged or cut short: {error}.") from error
    return data


def data_files(archive: ZipFile) -> list[ZipInfo]:
    wanted = [
        entry
        for entry in visible_files(archive)
        if (name := Path(entry.filename.lower()).name).endswith(DATA_SUFFIXES)
        and not name.startswith(("readme", "license", "licence"))
    ]
    # Datasets ship notes and label lists as .txt beside the data.
    return [entry for entry in wanted if not entry.filename.endswith(".txt")] or wanted


def _read_zipped(path: Path) -> bytes:
    with open_zip(path) as archive:
        if len(wanted := data_files(archive)) != 1:
            held = name_some(entry.filename for entry in visible_files(archive)) or "nothing"
            raise UserError(
                f"{path.name} should hold one JSON, CSV, TSV or text file, but holds {held}."
            )
        limits.check_size(path.name, wanted[0].file_size, limits.TEXT_BYTES)
        return archive.read(wanted[0])
