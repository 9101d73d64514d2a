import gzip
from pathlib import Path

import pytest

from captioning import limits
from captioning.errors import UserError
from captioning.formats.files.text import name_of, read_text, split_lines


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["", "é", "€", "“x”", "1;café\r\n", "\x1b[0m é", "+/v8 a"])
def test_tiny_files_in_each_encoding(saved, text, encoding):
    assert read_text(saved("a.txt", text, encoding)) == text


@pytest.mark.parametrize("text", ["😀😀|||${x}", "一个男人在跑步", "мужчина", "a" * 9000 + "é"])
def test_valid_utf8_is_never_taken_for_another_encoding(saved, text):
    assert read_text(saved("a.txt", text)) == text


def test_gzip_is_known_by_its_content(saved):
    assert read_text(saved("a.csv", gzip.compress("café".encode()))) == "café"


@pytest.mark.parametrize(
    ("content", "cause"),
    [(gzip.compress(b"abc" * 99)[:-9], "cut short"), (b"a\0b", "NUL"), (b"\x81\x8d", "not text")],
    ids=["gzip", "nul", "binary"],
)
def test_what_is_not_text_is_refused(saved, content, cause):
    with pytest.raises(UserError, match=f"a.txt .*{cause}"):
        read_text(saved("a.txt", content))


def test_a_missing_file_and_a_folder_are_named(tmp_path):
    with pytest.raises(UserError, match=r"gone\.csv: No such file"):
        read_text(tmp_path / "gone.csv")
    with pytest.raises(UserError, match="is not a file"):
        read_text(tmp_path)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_the_size_limit_counts_unpacked_bytes(saved, monkeypatch, pack):
    monkeypatch.setattr(limits, "TEXT_BYTES", limits.MEGABYTE)
    with pytest.raises(UserError, match="more than 1 MB"):
        read_text(saved("a.gz", pack(b"a" * (limits.MEGABYTE + 1))))


def test_only_line_ends_split_lines():
    assert split_lines("a\vb\fc\u2028d\u2029e\rf\r\n\ng\n") == ["a\vb\fc\u2028d\u2029e\rf", "", "g"]
    assert split_lines("a\r\rb\r") == ["a", "", "b"]


def test_a_name_keeps_dots_that_are_no_extension():
    assert name_of(Path("runs/gpt-4.1.JSON.gz")) == "gpt-4.1"
