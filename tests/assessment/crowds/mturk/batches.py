"""Exported batches, and results files as the platforms lay them out."""

import csv
import io
import json

from assessment.collection.texts import consent_version
from assessment.crowds.mturk.exporting import hit_key
from assessment.models import Rating
from tests.fixtures import CLIP_SECONDS, careful_score

HOSTILE = 'Caf\u00e9 \U0001f600 "quoted" it\'s ${hit} ${x} </script><!-- AT&T <b>&amp; \\n {{x}}'
# 2023-11-27 19:15:00 UTC, and twenty minutes later.
BEGAN, ENDED = 1_701_112_500_000, 1_701_113_700_000


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def filled(template, row):
    """As the platforms do it: one variable after another, with no escaping."""
    for name, value in row.items():
        template = template.replace(f"${{{name}}}", value)
    return template


def answer_to(hit, scorer=careful_score, **changes):
    ratings = [[scorer(item), CLIP_SECONDS, 0] for item in hit.items.order_by("position")]
    answer = {"hit": hit_key(hit.campaign, hit), "consent": consent_version(hit.campaign)}
    return json.dumps(answer | {"began": BEGAN, "ended": ENDED, "ratings": ratings} | changes)


def mturk_row(hit, worker, **changes):
    return {
        "HITId": f"3HIT{hit.number}",
        "Title": "Rate, please",
        "AssignmentId": f"3ASSIGNMENT{hit.number}{worker}",
        "WorkerId": worker,
        "AssignmentStatus": "Submitted",
        "AcceptTime": "Mon Nov 27 11:14:58 PST 2023",
        "SubmitTime": "Mon Nov 27 11:36:00 PST 2023",
        "Input.hit": hit_key(hit.campaign, hit),
        "Answer.ratings": answer_to(hit),
    } | changes


def turkle_row(hit, username, **changes):
    times = dict.fromkeys(("AcceptTime", "SubmitTime"), "Mon Nov 27 19:14:58 UTC 2023")
    row = mturk_row(hit, "2" if username else "", AssignmentId=str(hit.number), **times)
    del row["AssignmentStatus"]
    return row | {"Turkle.Username": username} | changes


def results_file(folder, rows, encoding="utf-8", **dialect):
    """The header ends in Approve and Reject, for which the rows have no cells."""
    path = folder / "results.csv"
    with path.open("w", encoding=encoding, newline="") as file:
        writer = csv.writer(file, **{"quoting": csv.QUOTE_ALL} | dialect)
        writer.writerow([*rows[0], "Approve", "Reject"])
        writer.writerows(row.values() if isinstance(row, dict) else row for row in rows)
    return path


def stored_scores(hit):
    ratings = Rating.objects.filter(item__hit=hit).order_by("assignment", "item__position")
    return list(ratings.values_list("score", flat=True))


def careful_scores(hit):
    return [careful_score(item) for item in hit.items.order_by("position")]
