"""The verdict on someone who rated several captions a screen."""

import pytest

from assessment.method import judge
from tests.rated import frame

# The odd caption's score, and that of each one beside it.
MISMATCH, INVERTED = (10, 70), (90, 10)


def verdict(mismatch_screens, inverted_screens):
    screens = [("mismatch", "system", *scores) for scores in mismatch_screens]
    screens += [("reference", "mismatch", *scores) for scores in inverted_screens]
    rows = [
        ("a", 1, system, f"v{number}", kind, given, number)
        for number, (odd_kind, other_kind, odd, others) in enumerate(screens)
        for system, kind, given in [
            ("Human", odd_kind, odd),
            ("A", other_kind, others),
            ("B", other_kind, others),
        ]
    ]
    (found,) = judge(frame(rows, "screen"))
    return found


@pytest.mark.parametrize(
    ("mismatch_screens", "inverted_screens", "status", "said"),
    [
        ([MISMATCH] * 3, [INVERTED] * 3, "kept", "80.0 points below a lone true one"),
        ([(25, 0)] * 3, [INVERTED] * 3, "kept", "65.0 points below lone true captions"),
        ([MISMATCH] * 3, [(40, 10)] * 3, "kept", "30.0 points below a lone true one"),
        ([MISMATCH] * 3, [(90, 61)] * 3, "dropped", "29.0 points below a lone true one"),
        ([(90, 10)] * 3, [INVERTED] * 3, "dropped", "level with lone true captions"),
        ([MISMATCH, MISMATCH, (56, 40)], [INVERTED] * 3, "dropped", "on 1 of 6 control screens"),
        ([MISMATCH] * 3, [INVERTED, INVERTED, (10, 26)], "dropped", "on 1 of 6 control screens"),
        ([MISMATCH] * 5, [*[INVERTED] * 4, (10, 26)], "kept", "Scored"),
        ([MISMATCH], [INVERTED] * 3, "undecided", "needs 2 of each"),
    ],
)
def test_each_rule_at_its_edge(mismatch_screens, inverted_screens, status, said):
    found = verdict(mismatch_screens, inverted_screens)
    assert found.status == status and said in found.reason
