import json

OTHER_ROWS = """
from django.apps import apps
names = "tasks.Team tasks.Run tasks.Release accounts.Member accounts.JoinLink captioning.Answer"
print([apps.get_model(name).objects.count() for name in names.split()])
from dacap.tasks.models import Release
from dacap.tasks.releasing import board_of
print(bool(board_of(Release.objects.get())))
"""


def read_back(run):
    """What `expected.json` holds, through commands alone."""
    result = json.loads(run("results", "third", "--json", "--metrics", "bleu"))
    first = run("campaign", "rounds", "third", "--round", 1)
    figures = {
        f"{question} {name}": figure
        for question, own in result["questions"].items()
        for name, figure in (
            *((row["name"], row["z"]) for row in own["systems"]),
            *((f"{pair['better']} {pair['worse']}", pair["p"]) for pair in own["pairs"]),
        )
    }
    figures |= {f"errors {row['name']}": row["per_100_words"] for row in result["marks"]}
    facts = {
        "late": result["late"],
        "looks": len(result["rounds"]["looks"]),
        "after the first round": first.splitlines()[0],
        "marks": len(run("campaign", "marks", "third").splitlines()),
        "other rows": run("shell", "-v0", "-c", OTHER_ROWS).splitlines(),
    }
    return {"figures": figures, "facts": facts}
