"""Made-up long descriptions, in which every word but a few belongs to one video."""

from assessment.method.hits.items import Clip
from captioning.datasets.importing import store_captions

AUTHORS = ("good", "fair", "poor", "weak")


def description(video, author, sentences=6):
    return " ".join(
        f"The {author} cat{video}x{n} takes a hat{video}x{n} to a mat{video}x{n}{' again' * n}."
        for n in range(sentences)
    )


def long_clips(videos=30, references=False, authors=AUTHORS):
    return [
        Clip(
            f"v{video}",
            [description(video, "true")] * references,
            {author: description(video, author) for author in authors},
            10,
        )
        for video in range(videos)
    ]


def with_descriptions(dataset):
    """Replace the captions of a dataset from `make_dataset`, and leave its short references."""
    videos = range(dataset.videos.count())
    for system in dataset.systems.all():
        captions = {f"v{video}": description(video, system.name) for video in videos}
        store_captions(dataset, system.name, captions, replace=True)
    return dataset
