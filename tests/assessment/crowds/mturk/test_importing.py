import csv
import json
from datetime import UTC, datetime
from decimal import Decimal

import openpyxl
import pytest

from assessment.campaigns.administration import (
    change_settings,
    delete_campaign,
    erase_assessor,
    find_assessor,
)
from assessment.collection.texts import consent_version
from assessment.crowds.mturk.exporting import make_batch
from assessment.crowds.mturk.importing import Imported, import_results
from assessment.models import Assessor, Assignment, PanelId, Rating, Receipt
from captioning.errors import UserError
from tests import needs
from tests.assessment.crowds.mturk.batches import (
    BEGAN,
    answer_to,
    careful_scores,
    mturk_row,
    results_file,
    rows_of,
    stored_scores,
    turkle_row,
)


@pytest.fixture
def hits(campaign):
    return list(campaign.hits.all())


@pytest.fixture
def load(campaign, tmp_path):
    def load(rows, with_rejected=False, **layout):
        return import_results(campaign, results_file(tmp_path, rows, **layout), with_rejected)

    return load


def at(*time):
    return datetime(2023, 11, 27, *time, tzinfo=UTC)


def test_a_batch_still_imports_after_an_attempt_to_delete_its_campaign(campaign, hits, load):
    make_batch(campaign)
    assert not delete_campaign(campaign)
    assert load([mturk_row(hits[0], "A1")]) == Imported(1, 0, [], [])
    assert stored_scores(hits[0]) == careful_scores(hits[0])


def test_a_growing_file_is_read_again_and_again(campaign, hits, load, dacap, tmp_path):
    version = consent_version(campaign)
    rows = [mturk_row(hit, worker) for hit, worker in zip(hits, ["A1", "A2", "A1"], strict=True)]
    change_settings(campaign, texts={"consent": "Changed since the export."})
    assert load(rows[:2]) == Imported(2, 0, [], [])
    assert load(rows + rows) == Imported(1, 5, [], [])
    assert dacap("mturk", "import", "study", tmp_path / "results.csv") == (
        "Stored 0 new HITs; 6 stored before. 3 of 3 HITs complete. No more people are needed.\n"
    )
    assert [stored_scores(hit) for hit in hits] == [careful_scores(hit) for hit in hits]
    people = Assessor.objects.values_list("panel_id__value", "consent_version", "consented_at")
    assert list(people) == [("A1", version, at(19, 15)), ("A2", version, at(19, 15))]
    times = set(Assignment.objects.values_list("claimed_at", "finished_at"))
    assert times == {(at(19, 14, 58), at(19, 36))}
    named = {row["assessor"] for row in rows_of(dacap("campaign", "ratings", "study"))}
    assert named == set(Assessor.objects.values_list("pseudonym", flat=True))


def test_the_header_of_a_real_file_with_crowd_forms_answers(hits, load):
    header = next(csv.reader(needs.data("mturk/results-header.csv").read_text().splitlines()))
    row = dict.fromkeys(header[:-2], "") | mturk_row(hits[0], "A1")
    row["Answer.taskAnswers"] = json.dumps([{"ratings": row.pop("Answer.ratings")}])
    assert load([row]) == Imported(1, 0, [], [])
    assert stored_scores(hits[0]) == careful_scores(hits[0])


@pytest.mark.parametrize(
    "layout",
    [
        {"encoding": "utf-8-sig", "delimiter": ";", "quoting": csv.QUOTE_MINIMAL},
        {"encoding": "utf-16", "delimiter": "\t", "quoting": csv.QUOTE_MINIMAL},
    ],
)
def test_a_resaved_file_holds_the_same_work(campaign, hits, load, tmp_path, layout):
    row = mturk_row(hits[0], "A1", AcceptTime="27.11.2023 11:14")
    assert load([row], **layout) == Imported(1, 0, [], [])
    assert stored_scores(hits[0]) == careful_scores(hits[0])
    assert Assignment.objects.get().finished_at == at(19, 35)

    book = openpyxl.Workbook()
    book.active.append(list(row))
    book.active.append(list(row.values()))
    book.save(tmp_path / "результаты.xlsx")
    assert import_results(campaign, tmp_path / "результаты.xlsx") == Imported(0, 1, [], [])


def test_a_hit_keeps_the_terms_of_its_batch(campaign, hits, load):
    change_settings(campaign, min_watch=9, reward=Decimal(5))
    stated = {"Answer.ratings": answer_to(hits[0], min_watch=0.2), "Reward": "$1.50"}
    load([mturk_row(hits[0], "A1", **stated), mturk_row(hits[1], "A2", Reward="")])
    terms = Assignment.objects.values_list("min_watch", "reward")
    assert list(terms) == [(0.2, Decimal("1.50")), (9, 5)]


def test_bad_rows_are_named_and_cost_the_others_nothing(hits, load, dacap, tmp_path):
    hit = hits[0]
    good = json.loads(answer_to(hit))["ratings"]
    answers = {
        "not 150": answer_to(hit, ratings=[[150, 1, 0], *good[1:]]),
        "not 'abc'": answer_to(hit, ratings=[["abc", 1, 0], *good[1:]]),
        "nan is not a time": answer_to(hit, ratings=[[5, float("nan"), 0], *good[1:]]),
        "one of its ratings": answer_to(hit, ratings=[[5, 1, 2**70], *good[1:]]),
        "but there are 2 answers": answer_to(hit, ratings=good[:2]),
        "not as the rating page": answer_to(hit, consent=None),
        "for another HIT": answer_to(hits[1]),
        "cut short": answer_to(hit)[:50],
        "or changed": "[" * 50_000,
        "has no answer": "",
    }
    bad = {said: mturk_row(hit, "A9", **{"Answer.ratings": text}) for said, text in answers.items()}
    bad["lacks the id"] = mturk_row(hit, "")
    bad["columns have shifted"] = ["split", "title", "here", *mturk_row(hit, "A9").values()]
    imported = load([mturk_row(hit, "A1"), *bad.values(), mturk_row(hits[1], "A2")])

    assert (imported.stored, imported.notes) == (2, [])
    for number, (said, fault) in enumerate(zip(bad, imported.faults, strict=True), 3):
        assert fault.startswith(f"results.csv, row {number}: ")
        assert said in fault
    assert list(PanelId.objects.values_list("value", flat=True)) == ["A1", "A2"]
    with pytest.raises(UserError, match="12 rows could not be read"):
        dacap("mturk", "import", "study", tmp_path / "results.csv")


def test_a_download_that_broke_off_keeps_its_whole_rows(campaign, hits, tmp_path):
    path = results_file(tmp_path, [mturk_row(hit, "A1") for hit in hits])
    path.write_bytes(path.read_bytes()[:-40])
    imported = import_results(campaign, path)
    assert imported.stored == 2
    assert imported.faults[0].startswith("results.csv, row 4: a quotation mark is not closed")


def test_a_reported_video_and_a_hasty_rating_are_stored_as_such(hits, load):
    ratings = [[None, 0, 0], [0, 1, 2], *json.loads(answer_to(hits[0]))["ratings"][2:]]
    hits[0].campaign.clips.update(seconds=5)
    load([mturk_row(hits[0], "A1", **{"Answer.ratings": answer_to(hits[0], ratings=ratings)})])
    first = Rating.objects.order_by("item__position")[:2]
    assert list(first.values_list("score", "too_fast", "changes")) == [
        (None, False, 0),
        (0, True, 2),
    ]


def test_rejected_work_is_left_out_unless_it_is_asked_for(hits, load):
    rows = [mturk_row(hits[0], "A1", AssignmentStatus="Rejected")]
    assert load(rows) == Imported(0, 0, ["Left out, since you rejected the work: row 2."], [])
    assert not Assessor.objects.exists()
    assert load(rows, with_rejected=True) == Imported(1, 0, [], [])
    assert load(rows).notes[0].startswith("Rejected, but stored before")


def test_another_campaigns_rows_and_a_second_go_are_left_out(hits, load, make_campaign):
    foreign = mturk_row(make_campaign("other", videos=6, hit_size=24).hits.first(), "A2")
    again = mturk_row(hits[0], "A1", AssignmentId="3OTHER")
    assert load([mturk_row(hits[0], "A1"), foreign, again]).notes == [
        "Left out, since the person had already rated that HIT: row 4.",
        "Left out, since they belong to another campaign: row 3.",
    ]
    assert Assignment.objects.count() == 1
    with pytest.raises(UserError, match=r"No row of results\.csv belongs to study"):
        load([foreign])


def test_an_erased_assessor_stays_erased_even_in_a_later_batch(campaign, hits, load):
    rows = [mturk_row(hits[0], "AGONE"), mturk_row(hits[1], "ASTAYS")]
    load(rows)
    erase_assessor(find_assessor(campaign, "AGONE"))
    assert load(rows) == Imported(0, 1, ["Left out, since the assessor was erased: row 2."], [])
    assert load([mturk_row(hits[2], "AGONE")]).stored == 0
    assert list(PanelId.objects.values_list("value", flat=True)) == ["ASTAYS"]
    assert "AGONE" not in str(list(Receipt.objects.values()))


def test_turkles_people_survive_a_new_name_and_a_second_installation(hits, load):
    assert load([turkle_row(hits[0], "first")]).stored == 1
    assert load([turkle_row(hits[0], "renamed")]) == Imported(0, 1, [], [])
    elsewhere = {"Answer.ratings": answer_to(hits[0], began=BEGAN + 1)}
    assert load([turkle_row(hits[0], "second", **elsewhere)]).stored == 1
    assert list(PanelId.objects.values_list("source", "value")) == [
        ("turkle", "first"),
        ("turkle", "second"),
    ]


def test_anonymous_work_on_turkle_is_never_taken_for_one_persons(hits, load):
    rows = [turkle_row(hit, "") for hit in hits[:2]]
    assert load(rows).notes == [
        "Done without signing in, so each counts as a person of its own: rows 2, 3."
    ]
    assert load(rows) == Imported(0, 2, [], [])
    assert Assessor.objects.count() == 2


def test_the_batch_is_not_mistaken_for_its_results(campaign, dacap, tmp_path):
    dacap("mturk", "export", "study", "--out", tmp_path)
    assert len(rows_of((tmp_path / "batch.csv").read_text())) == 3
    with pytest.raises(UserError, match=r"batch\.csv has no column named AssignmentId"):
        import_results(campaign, tmp_path / "batch.csv")
