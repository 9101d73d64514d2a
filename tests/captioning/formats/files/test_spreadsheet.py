from hypothesis import given
from hypothesis import strategies as st

from captioning.formats.files.spreadsheet import write_csv
from captioning.formats.files.tables import parse_table

TEXT = st.text("'=+-@\",;\t\r\n\v\u2028 a1.é😀").map(str.strip)


def test_text_is_guarded_and_numbers_are_not():
    rows = [["=1+1", -0.5], ["-7KMZQEsJW4_205_208", "-3"], ["\t@x", None], ["a\rb", float("nan")]]
    assert write_csv(["+a", "b"], rows) == (
        "'+a,b\n'=1+1,-0.5\n'-7KMZQEsJW4_205_208,-3\n'\t@x,\n\"a\rb\",\n"
    )


@given(st.lists(st.tuples(TEXT.filter(bool), TEXT).map(list)))
def test_what_is_written_reads_back(rows):
    text = write_csv(["video", "caption"], rows)
    table = parse_table("a.csv", text, {"video": (), "caption": ()})
    assert [cells for _, cells in table.rows()] == rows
