from collections.abc import Mapping

from assessment.method.result import Result
from captioning.metrics.analysis.correlation import Trust, correlate
from captioning.metrics.scores import Scores


def trust_in_metrics(result: Result, scores: Mapping[str, Scores]) -> Trust:
    """Correlate the systems' automatic scores with people's scores for the same captions."""
    captions = result.captions[~result.captions["human"]]
    caption_z = {
        str(system): dict(zip(rows["video"].tolist(), rows["z"].tolist(), strict=True))
        for system, rows in captions.groupby("system", observed=True)
    }
    systems = (*result.systems, *result.out_of_competition)
    return correlate(scores, caption_z, {system.name: system.z for system in systems})
