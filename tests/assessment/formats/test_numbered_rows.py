from random import Random

from assessment.formats.numbered_rows import read_regular
from assessment.formats.ratings import NAMES
from captioning.formats.files.tables import parse_table

CELLS = [
    *["a", "7", "é", " b ", "", "'=1", "\ufeffc", "a\tb"],
    *['"a"', '"a,b"', '"a""b"', '""', '" a "', '"=""07"""', '"\'-x"'],
    *['a"b', ' "a,b"', '"a"b', '"a" ', '"a\nb"', '"a', '="07"'],
]


def test_the_quick_reader_gives_what_the_careful_one_does_or_nothing():
    random, quick = Random(0), set()
    for _ in range(300):
        header = random.choice(["video,item,settings", '"video","item","settings"'])
        rows = [f"v,{random.choice(CELLS)},{random.choice(CELLS)}" for _ in range(2)]
        end = random.choice(["\n", "\r\n"])
        table = parse_table("f", end.join([header, *rows]) + random.choice([end, ""]), NAMES)
        if (frame := read_regular(table)) is not None:
            numbers, cells = table.columns()
            assert (frame.index.tolist(), frame.to_dict("list")) == (list(numbers), cells)
            quick.update(*cells.values())
    assert {"a,b", 'a"b', "07"} <= quick
