from assessment.method import score
from assessment.results.reports.text import render_result
from tests.rated import careful, controls, frame, opinions

HIGH, LOW = [80, 85, 70, 90, 75, 95, 88, 79], [20, 35, 10, 30, 45, 25, 15, 22]
ROWS = careful("a") + opinions("a", S=HIGH, T=LOW, U=LOW[::-1]) + controls("b", HIGH, LOW, HIGH)


def words(text):
    return [" ".join(line.split()) for line in text.splitlines()]


def test_a_result_shows_its_ranking_tests_and_verdicts():
    result = score(frame(ROWS))
    lines = words(render_result(result, {"S": {"CIDEr": "77.7"}, "T": {}}))
    low, high = result.systems[0].interval
    assert lines[0] == (
        "S is best for this panel only: the panel rates it significantly above every other system."
    )
    assert lines[2] == "System Cluster Raw z 95% interval Captions Ratings CIDEr"
    assert lines[3].startswith("Human - 94.5 ")
    assert lines[4] == f"1 S 1 82.8 {result.systems[0].z:+.3f} {low:+.3f} to {high:+.3f} 8 8 77.7"
    wilcoxon = lines.index("Wilcoxon p, for comparison: one-sided, uncorrected")
    assert lines[wilcoxon + 2 : wilcoxon + 4] == ["1 S <.001* <.001*", "2 T .521"]
    assert "Human is significantly above every system." in lines
    assert "2 assessors: 1 kept, 1 dropped, 0 undecided. 0 with advisory signs." in lines
    assert [line[:12] for line in lines if line[:4] in ("- a,", "- b,")] == ["- b, dropped"]
    assert lines[-1] == f"Signature: {result.signature}"


def test_classic_shows_one_matrix_and_everyone_can_be_listed():
    text = render_result(score(frame(ROWS), "classic"), everyone=True)
    assert "Wilcoxon p, which decides" in text and "Guarded p" not in text
    assert "- a, kept: " in text


def test_no_ratings():
    result = score(frame([]))
    assert render_result(result) == f"There are no ratings yet.\n\nSignature: {result.signature}"
