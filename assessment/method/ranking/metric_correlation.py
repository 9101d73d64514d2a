from collections.abc import Iterable, Mapping

from assessment.method.questions import Question
from assessment.method.result import Result
from captioning.metrics.analysis.correlation import Trust, correlate
from captioning.metrics.learned import options
from captioning.metrics.scores import Scores


def judge_questions(questions: Iterable[Question]) -> tuple[options.Question, ...]:
    """What people are asked, for the metric `judge` to be asked too."""
    return tuple(
        options.Question(one.name, one.statement, one.direction == "lower", one.low, one.high)
        for one in questions
    )


def trust_in_metrics(result: Result, scores: Mapping[str, Scores]) -> Trust:
    """Correlate the systems' automatic scores with people's scores for the same captions."""
    return correlate(scores, *peoples_z(result))


def peoples_z(result: Result) -> tuple[dict[str, dict[str, float]], dict[str, float]]:
    """Each caption's, by system and video; and each system's."""
    captions = result.captions[~result.captions["human"]]
    caption_z = {
        str(system): dict(zip(rows["video"].tolist(), rows["z"].tolist(), strict=True))
        for system, rows in captions.groupby("system", observed=True)
    }
    systems = (*result.systems, *result.out_of_competition)
    return caption_z, {system.name: system.z for system in systems}
