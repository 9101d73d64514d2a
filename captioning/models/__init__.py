"""The tables of datasets, captioners, scores and jobs."""

from captioning.models.answers import Answer, StoredMemo
from captioning.models.captioners import Captioner
from captioning.models.data import Caption, Dataset, Reference, Split, System, TrainingRecord, Video
from captioning.models.features import FeatureSet, VideoFeatures
from captioning.models.jobs import Job, JobState
from captioning.models.scores import ImportedScore, StoredScore
from captioning.models.training_sets import TrainingSet

__all__ = [
    "Answer",
    "Caption",
    "Captioner",
    "Dataset",
    "FeatureSet",
    "ImportedScore",
    "Job",
    "JobState",
    "Reference",
    "Split",
    "StoredMemo",
    "StoredScore",
    "System",
    "TrainingRecord",
    "TrainingSet",
    "Video",
    "VideoFeatures",
]
