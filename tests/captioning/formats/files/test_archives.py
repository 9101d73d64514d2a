import stat
import zipfile

import pytest

from captioning import limits
from captioning.errors import UserError
from captioning.formats.files.archives import unpack
from captioning.formats.files.text import read_text


@pytest.fixture
def zipped(tmp_path):
    def pack(*names, content="data", method=zipfile.ZIP_STORED):
        with zipfile.ZipFile(tmp_path / "a.zip", "w", method) as archive:
            for name in names:
                archive.writestr(name, content)
        return tmp_path / "a.zip"

    return pack


def files_in(folder):
    return sorted(path.name for path in folder.rglob("*") if not path.is_dir())


def test_only_what_a_person_put_there_is_unpacked(zipped, tmp_path):
    link = zipfile.ZipInfo("link.mp4")
    link.external_attr = stat.S_IFLNK << 16
    path = zipped("b.mp4", "in\\a.mp4", "in/", "__MACOSX/b.mp4", "in/.DS_Store", link)
    out = tmp_path / "out"
    assert unpack(path, out) == [out / "b.mp4", out / "in" / "a.mp4"]
    assert files_in(out) == ["a.mp4", "b.mp4"]
    assert (out / "b.mp4").read_text() == "data"


def test_accents_in_a_zip_from_macos(zipped, tmp_path):
    path = zipped("cafXX.mp4")
    path.write_bytes(path.read_bytes().replace(b"cafXX", "café".encode()))
    assert unpack(path, tmp_path / "out") == [tmp_path / "out" / "café.mp4"]


@pytest.mark.parametrize("name", ["../x.mp4", "in\\..\\..\\x.mp4", "{}/x.mp4", "C:x.mp4"])
def test_nothing_is_written_outside_the_folder(zipped, tmp_path, name):
    with pytest.raises(UserError, match="outside its folder"):
        unpack(zipped("fine.mp4", name.format(tmp_path)), tmp_path / "out")
    assert files_in(tmp_path) == ["a.zip"]


def test_a_failure_leaves_no_file(zipped, tmp_path):
    with pytest.raises(UserError, match="twice"):
        unpack(zipped("in/a.mp4", "in\\a.mp4"), tmp_path / "out")
    path = zipped("a.mp4")
    path.write_bytes(path.read_bytes().replace(b"data", b"date"))
    with pytest.raises(UserError, match="damaged"):
        unpack(path, tmp_path / "out")
    assert files_in(tmp_path) == ["a.zip"]


@pytest.mark.parametrize(("limit", "value"), [("ZIP_ENTRIES", 1), ("ZIP_UNPACKED_BYTES", 7)])
def test_limits(zipped, tmp_path, monkeypatch, limit, value):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(UserError, match="the limit"):
        unpack(zipped("a.mp4", "b.mp4"), tmp_path / "out")
    assert files_in(tmp_path) == ["a.zip"]


def test_a_zip_that_swells_is_refused(zipped, tmp_path):
    path = zipped("a.mp4", content=bytes(65 * limits.MEGABYTE), method=zipfile.ZIP_DEFLATED)
    with pytest.raises(UserError, match="200 times its size"):
        unpack(path, tmp_path / "out")


def test_text_is_read_from_a_zip_that_holds_one_data_file(zipped):
    assert read_text(zipped("readme.txt", "category.txt", "train.json")) == "data"
    with pytest.raises(UserError, match=r"holds train\.json, test\.json"):
        read_text(zipped("train.json", "test.json"))
