"""Direct Assessment: controls, HIT layout, reliability, scores and tests. No Django."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from assessment.method.planning.sample_size import Plan, plan
    from assessment.method.quality.reliability import judge
    from assessment.method.result import Result, Verdict
    from assessment.method.rounds.steps import Rounds
    from assessment.method.scoring import score, score_captions
    from assessment.method.signature import Overrule

__all__ = [
    "Overrule",
    "Plan",
    "Result",
    "Rounds",
    "Verdict",
    "judge",
    "plan",
    "score",
    "score_captions",
]

_MODULES = {
    "Overrule": "signature",
    "Plan": "planning.sample_size",
    "Result": "result",
    "Rounds": "rounds.steps",
    "Verdict": "result",
    "judge": "quality.reliability",
    "plan": "planning.sample_size",
    "score": "scoring",
    "score_captions": "scoring",
}


def __getattr__(name: str) -> Any:
    # Every command imports this package for the HIT design, and few need pandas or scipy.
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
