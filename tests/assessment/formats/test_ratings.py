import gzip
import json

import openpyxl
import pytest

from assessment.formats.ratings import read_ratings, score_file, write_ratings
from assessment.method import Overrule, score
from captioning.errors import UserError
from tests import needs
from tests.rated import careful, controls, frame, opinions

HEADER = "assessor,hit,system,video,kind,score\n"
CLEAN = HEADER + "007,h1,Café,NA,system,61.5\n007,h1,B,7,repeat,0\n"
ROWS = [["007", "h1", "Café", "NA", "system", 61.5], ["007", "h1", "B", "7", "repeat", 0]]


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "r.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.rstrip(),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace(",", ";").replace(".", ",").encode("cp1252"),
        CLEAN.replace("61.5", '"61,5"'),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",7,", ",7.mp4,"),
        CLEAN.replace("\n007,h1,B", f"\n{HEADER}007,h1,B"),
        CLEAN.replace("\n007,h1,B", f"\n{HEADER}007,h1,B").replace("assessor", '"assessor"', 1),
        CLEAN.replace(HEADER, "Worker ID,HIT,System,Video ID,Kind,Score\n"),
        "Our pilot\n\n" + CLEAN + "\n",
        "Our pilot,,,,,\n" + CLEAN,
        CLEAN + ",,,,,\n",
        gzip.compress(CLEAN.encode(), mtime=0),
    ],
    ids=range(15),
)
def test_a_file_as_people_save_it(saved, content):
    assert read_ratings(saved(content)).values.tolist() == ROWS


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in [HEADER.strip().split(","), *ROWS]:
        book.active.append(row)
    book.save(tmp_path / "r.xlsx")
    assert read_ratings(tmp_path / "r.xlsx").values.tolist() == ROWS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + "a,h,S,v,system,150\n", "row 4: the score '150' is not a number from 0 to 100"),
        (CLEAN + "\n\na,h,S,v,system,abc\n", "row 6: the score 'abc'"),
        (CLEAN + "a,h,S,v,sys,50\n", "row 4: the kind 'sys'"),
        (CLEAN + "a,h,S,v,system\n", "row 4: the score is missing"),
        (CLEAN + "a,h,S,v,system,61,5\na,h,S,v,system\n", "row 4 has 7 cells"),
        (CLEAN + "a,h,S,,system,50\n", "row 4: the video is empty"),
        (CLEAN + "a,h,S,#NAME?,system,50\n", "row 4: the video id is #NAME"),
        (
            "assessor,hit,system,video,score\na,h,S,v,50\n",
            "row 1: the header has no column named kind",
        ),
        ("a,h,S,v,system,50\n", "row 1: expected a header"),
        ("u,S,1,TGT,eng,deu,50\nu,S,2,XYZ,eng,deu,50\n", "row 2: the type 'XYZ'"),
        ("u,S,1,TGT,eng,deu,50\nu,S,2,TGT,eng,deu,101\n", "row 2: the score '101'"),
        ("SYS,SID,RAW.SCR,N\nS,1,50,1\n", "row 1: the header has no column named z"),
        ("SYS,SID,RAW.SCR,Z.SCR,N\nS,1,500,0,1\n", "row 2: the raw '500'"),
        ("SYS,SID,RAW.SCR,Z.SCR,N\nS,1,5,0,1\nS,1,6,0,1\n", "row 3: row 2 already scores"),
        (HEADER[:-1] + ",overrule\na,h,S,v,system,5,maybe\n", "row 2: the overrule 'maybe'"),
        (HEADER[:-1] + ",overrule\na,h,S,v,system,5,keep\n", "row 2: the overrule_reason is empty"),
    ],
)
def test_a_fault_is_refused_with_its_row(saved, content, message):
    with pytest.raises(UserError, match=f"^r.csv, {message}"):
        score_file(saved(content))


def test_a_header_alone_has_no_ratings_yet(saved):
    assert score_file(saved(HEADER)).headline == "There are no ratings yet."


@pytest.mark.parametrize("anchor", ["", "=S"])
def test_a_written_file_gives_the_same_result(saved, anchor):
    rows = careful("a") + controls("-b", [90, 80], [85, 85]) + careful("c")
    for assessor, scores in {"a": [80, 61, 75], "-b": [70.25, 20, 90], "c": [1, 2, 3]}.items():
        rows += opinions(assessor, **{"=S": scores, 'T, "new"': scores[::-1]})
    ratings = frame(rows).assign(seconds=10 / 3, video_seconds=7.1, anchor=anchor)
    ratings.loc[0, "seconds"] = None
    overrules = {"-b": Overrule(True, "=1+1 | 50%7C,\nsaid so"), "c": Overrule(False, "an author")}
    settings = {"design": "70+10+10+10", "sound": "off", "note": "a|b: c"}
    text = write_ratings(ratings, overrules, settings)
    assert "\n'-b,h1,'=S,v0,system,70.25," in text and "\na,h1,'=S,v0,system,80," in text
    expected = score(ratings, overrules=overrules, settings=settings)
    assert [verdict.kept for verdict in expected.assessors] == [True, True, False]
    assert score_file(saved(text)) == expected


def test_appraise_gives_the_result_of_the_same_ratings_in_our_layout(saved):
    ours = read_ratings(needs.data("wmt22/lven.csv"))
    types = {"system": "TGT", "repeat": "CHK", "reference": "REF", "degraded": "BAD"}
    text = "".join(
        f"{r.assessor},{r.system},{r.video},{types[r.kind]},lav,eng,{r.score:.0f},1.5,9.5\n"
        for r in ours.itertuples()
    )
    assert score_file(saved(text), "classic") == score(ours.assign(hit=""), "classic")


@pytest.mark.parametrize(
    "shared",
    [
        "u,A+sys,1,TGT,eng,deu,90,1,2\n",
        "u,sys,1,TGT,eng,deu,90,1,2\nu,A,1,TGT,eng,deu,90,1,2\n",
    ],
)
def test_appraises_shared_outputs_are_one_rating(saved, shared):
    text = shared + "u,A,2,TGT,eng,deu,50,3,4\nu,sys,2,TGT,eng,deu,10,5,6\n"
    result = score_file(saved(text), keep_all=True)
    assert [(s.name, s.z, s.ratings) for s in result.systems] == [("A", 0.5, 2), ("sys", 0, 2)]


def test_appraises_items_are_numbered_within_documents(saved):
    text = (
        "u,A,0,TGT,eng,deu,90,d1,False,1,2\nu,A,0,TGT,eng,deu,80,d2,False,3,4\n"
        "u,A,0,BAD,eng,deu,20,d1#bad,False,5,6\nu,A,1,TGT,eng,deu,70,d1,True,7,8\n"
    )
    assert read_ratings(saved(text)).video.tolist() == ["d1/0", "d2/0", "d1/0"]


def test_appraises_error_spans_and_tutorial_change_nothing(saved):
    rows = [
        "u,ende-tutorial1,1000001,TGT,eng,deu,0,ende-tutorial1,False,[],1.5,1.5",
        'u,A,1,TGT,eng,deu,90,d,False,"[{""start_i"":8,""end_i"":11}]",2.5,3.5',
        'u,B,1,TGT,eng,deu,90,d,False,"[{""start_i"":8,""end_i"":11}]",2.5,3.5',
        # Two ratings that were saved in the same millisecond.
        "u,A,2,TGT,eng,deu,50,d,False,[],4.5,4.5",
        "u,B,3,TGT,eng,deu,10,d,False,[],4.5,4.5",
    ]
    result = score_file(saved("\n".join(rows)), keep_all=True)
    assert [(s.name, s.z, s.ratings) for s in result.systems] == [("A", 0.5, 2), ("B", 0, 2)]


RESAVED = [
    str,
    lambda text: text.replace(",", ";").replace(".", ",").replace("\n", "\r\n").encode("utf-8-sig"),
    lambda text: text.replace(",", "\t").encode("utf-16"),
]


@pytest.mark.parametrize("resave", RESAVED, ids=range(3))
@pytest.mark.parametrize(
    "rows",
    [
        "u,A,1,TGT,eng,deu,0,1.5,9.5\nu,A,1,TGT,eng,deu,90,9.7,10.5\n",
        "u,A,1,TGT,eng,deu,90,d,False,[],9.7,10.5\nu,A,1,TGT,eng,deu,0,d,False,[],1.5,9.5\n",
        "u,A,1,TGT,eng,deu,0\nu,A,1,TGT,eng,deu,90\n",
        "u,A,1,TGT,eng,deu,90,1,1 000 010.5\nu,A,1,TGT,eng,deu,0,1,999 999.5\n",
    ],
    ids=["oldest first", "newest first", "no times", "grouped digits"],
)
def test_appraises_later_score_stands(saved, rows, resave):
    another = "w" + rows.split("\n")[0][1:]
    ratings = read_ratings(saved(resave(rows + another)))
    assert ratings.assessor.tolist() == ["u", "w"] and ratings.score.iloc[0] == 90


@pytest.mark.parametrize("resave", RESAVED, ids=range(3))
def test_appraises_degraded_documents_may_have_their_own_item_numbers(saved, resave):
    rows = [(10, "TGT", "d1#A"), (9, "TGT", "d1#A"), (31, "BAD", "d1#A#bad1")]
    rows += [(30, "BAD", "d1#A#bad1"), (50, "BAD", "d2#A#bad2")]
    text = "".join(
        f"u,A,{n},{kind},eng,deu,{n},{doc},False,[],{n}.5,{n}.7\n" for n, kind, doc in rows
    )
    videos = read_ratings(saved(resave(text))).video.tolist()
    assert videos == ["d1#A/10", "d1#A/9", "d1#A/10", "d1#A/9", "d2#A/50"]


def test_per_caption_scores_may_have_spaces_between_columns(saved):
    text = "SYS SID RAW.SCR Z.SCR N \nA.0 121 76.5 0.25 18 \nB.1 121 57 -0.75 9 \n"
    rows = [["A.0", "121", 76.5, 0.25, 18], ["B.1", "121", 57, -0.75, 9]]
    assert read_ratings(saved(text)).values.tolist() == rows


def test_appraises_language_pairs_are_never_mixed(saved):
    path = saved("u,A,1,TGT,eng,deu,90\nu,A,1,TGT,eng,ces,10\n")
    with pytest.raises(UserError, match="holds ratings for eng-ces, eng-deu"):
        read_ratings(path)
    assert read_ratings(path, "eng-ces").score.tolist() == [10]


def test_trecvid_2017_gives_the_papers_table_2(dacap):
    result = json.loads(dacap("score", needs.data("trecvid2017/caption-scores.csv"), "--json"))
    top = [(s["name"], round(s["raw"], 1), round(s["z"], 3)) for s in result["systems"][:2]]
    assert top == [("HUMAN-b", 87.1, 0.782), ("RUC_CMU", 62.2, 0.119)]
    assert (result["human"], result["assessors"], result["split_half"]) == (None, [], None)
    assert "no assessor could be checked" in result["notes"][0]


def test_the_command_overrules(dacap, saved):
    path = saved(write_ratings(frame(careful("a"))))
    result = json.loads(dacap("score", path, "--overrule", "a", "drop", "an author", "--json"))
    assert not result["assessors"][0]["kept"] and "a=drop (an author)" in result["signature"]
    with pytest.raises(UserError, match="no assessor named b"):
        dacap("score", path, "--overrule", "b", "drop", "an author")
    with pytest.raises(UserError, match="neither keep nor drop"):
        dacap("score", path, "--overrule", "a", "ban", "an author")


def test_ratings_in_parquet(saved, tmp_path):
    import pyarrow.parquet

    def parquet(rows):
        records = [dict(zip(HEADER.strip().split(","), row, strict=True)) for row in rows]
        pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), tmp_path / "r.parquet")
        return tmp_path / "r.parquet"

    assert read_ratings(parquet(ROWS)).equals(read_ratings(saved(CLEAN)))
    with pytest.raises(UserError, match=r"r\.parquet, row 3"):
        read_ratings(parquet([ROWS[0], [*ROWS[1][:-1], None]]))
