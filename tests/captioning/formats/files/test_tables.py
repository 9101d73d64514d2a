import gzip

import pytest

from captioning.errors import UserError
from captioning.formats.captions import read_captions
from captioning.formats.files.tables import parse_number, read_table
from captioning.formats.files.workbooks import read_sheets

NAMES = {"video": ("video id",), "caption": ("sentence",)}
CLEAN = [["007", "a café, at night"], ["NA", 'a "big" dog']]
FORMS = {
    "comma": 'video,caption\n007,"a café, at night"\nNA,"a ""big"" dog"\n',
    "semicolon": 'Video ID;Sentence\r\n007;a café, at night\r\nNA;"a ""big"" dog"',
    "bare tabs": '007\ta café, at night\nNA\ta "big" dog\n',
    "quoted tabs": '007\t"a café, at night"\r\nNA\t"a ""big"" dog"\r\n',
    "no header": '007;a café, at night\nNA;a "big" dog\n',
    "title": 'My run;\n;\nvideo_id;caption\n007;a café, at night\n;\n\nNA;a "big" dog\n;\n',
    "title, no header": 'My run\n007\ta café, at night\nNA\ta "big" dog\n',
    "sep": 'sep=~\nvideo~caption\n007~a café, at night\nNA~a "big" dog\n',
    "padded": 'video , caption,,\n ="007", "a café, at night",,\nNA , a "big" dog ,,\n',
    "old mac": 'video;caption\r007;a café, at night\rNA;a "big" dog\r',
    "doubled CR": 'video;caption\r\r\n007;a café, at night\r\r\nNA;a "big" dog\r\r\n',
    "joined": 'video;caption\n007;a café, at night\n\ufeffvideo;caption\nNA;a "big" dog\n',
}


def cells(path):
    return [row for _, row in read_table(path, NAMES).rows()]


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_clean_cells(saved, form):
    assert cells(saved("a.csv", FORMS[form])) == CLEAN


def test_rows_are_numbered_as_a_spreadsheet_shows_them(saved):
    path = saved("a.csv", 'sep=,\nMy run\ncaption,video\n"a\nb",1\n\nc,2\n')
    numbers, columns = read_table(path, NAMES).columns()
    assert list(numbers) == [4, 6]
    assert columns == {"video": ["1", "2"], "caption": ["a\nb", "c"]}


def test_columns_span_chunks_and_share_equal_cells(saved):
    path = saved("a.csv", "video,caption\n" + "".join(f"{n},a dog\n" for n in range(2500)))
    numbers, columns = read_table(path, NAMES).columns()
    assert list(numbers) == list(range(2, 2502))
    assert columns["video"] == [str(n) for n in range(2500)]
    assert columns["caption"][0] is columns["caption"][-1]


@pytest.mark.parametrize(
    "captions", [['"a man', "b", 'runs"'], ['"stop" says a sign', "b"], ['"hi"', 'a 5" nail']]
)
def test_bare_quotation_marks_in_a_tsv_swallow_nothing(saved, captions):
    rows = [[str(number), caption] for number, caption in enumerate(captions)]
    assert cells(saved("a.tsv", "".join("\t".join(row) + "\n" for row in rows))) == rows


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("video,caption\n1,a\n2,a man, running\n", "row 3 has 3 cells"),
        ('video,caption\n1,a\n2,"a man\n3,b\n', "row 3: a quotation mark"),
        ("1\ta man runs.\nThen he stops.\n2\tb\n", "row 2 is not a row of the table"),
        ("\n\n", "is empty"),
        ("video" + ",x" * 5000, "more than 5,000 columns"),
    ],
    ids=range(5),
)
def test_a_broken_table_is_refused(saved, text, message):
    with pytest.raises(UserError, match=f"a.csv,? .*{message}"):
        cells(saved("a.csv", text))


def test_a_required_column_is_named(saved):
    with pytest.raises(UserError, match=r"no column named caption.*video, words"):
        read_table(saved("a.csv", "video,words\n1,a\n"), NAMES, required=NAMES)


def test_a_workbook_gives_text_from_the_sheet_that_has_the_table(workbook):
    rows = [["My run"], [], ["Video ID", "caption"], [7.0, "=1+1"], [], ["007", 42]]
    table = read_table(workbook(notes=[["Made in May"]], run=rows), NAMES)
    assert list(table.rows()) == [(4, ["7", "=1+1"]), (6, ["007", "42"])]


def test_two_sheets_that_could_be_meant_are_refused(workbook):
    rows = [["video", "caption"], [1, "a"]]
    with pytest.raises(UserError, match=r"several sheets.*one, two"):
        cells(workbook(one=rows, two=rows))


def test_a_damaged_or_old_workbook_is_refused(workbook, saved):
    with pytest.raises(UserError, match="damaged"):
        cells(saved("a.xlsx", workbook(run=CLEAN).read_bytes()[:900]))
    with pytest.raises(UserError, match="old Excel file"):
        cells(saved("a.xls", b"\xd0\xcf\x11\xe0"))


def test_numbers():
    assert [parse_number(cell, "score", "") for cell in ("0,5", "−2", "1e-3")] == [0.5, -2, 0.001]
    for cell in ("inf", "1e999", "1_0", "1,234.5", ""):
        with pytest.raises(UserError, match="row 2: the score should be a number"):
            parse_number(cell, "score", "row 2")


def test_a_row_of_commas_is_refused_before_it_is_split(saved):
    with pytest.raises(UserError, match="more than 5,000 columns"):
        cells(saved("a.csv.gz", gzip.compress(b"video,caption\n" + b"," * 100_000)))


def test_a_packed_row_of_commas_is_refused_before_it_is_unpacked(saved):
    cut_short = gzip.compress(b"video,caption\n" + b"," * 20_000_000)[:-100]
    with pytest.raises(UserError, match="more than 5,000 columns"):
        cells(saved("a.csv.gz", cut_short))


def stretched(workbook, place, value=None):
    from openpyxl import load_workbook
    from openpyxl.styles import Font

    book = load_workbook(path := workbook(run=[["video", "caption"], *CLEAN, *CLEAN]))
    book["run"][place].value, book["run"][place].font = value, Font(bold=True)
    book.save(path)
    return path


def test_a_cell_in_the_last_column_counts_only_if_it_holds_something(workbook, saved):
    path = stretched(workbook, "XFD2")
    assert cells(path) == CLEAN * 2
    assert {len(row) for row in read_sheets(path)["run"]} == {2}
    assert cells(saved("a.csv", FORMS["comma"].replace("\n", "," * 16_382 + "\n"))) == CLEAN
    with pytest.raises(UserError, match=r"more than 5,000 columns.*XFD70"):
        cells(stretched(workbook, "XFD70", "x"))


def test_a_note_beside_the_table_is_named(workbook, saved):
    rows = "1;a man\n2;a dog\n3;a cat\n4;a hen" + ";" * 24 + "check\n"
    paths = [stretched(workbook, "Z5", "check"), saved("a.csv", "video;caption\n" + rows)]
    for path in [*paths, saved("b.csv", "0;a cow\n" + rows)]:
        with pytest.raises(UserError, match="Cell Z5 holds 'check'") as refusal:
            read_captions(path)
        assert "quotation" not in str(refusal.value)
