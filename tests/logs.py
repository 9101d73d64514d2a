"""A folder as lmms-eval leaves it, for three models. Its samples name no video, only a doc_id."""

import json

from tests.fixtures import SCENES

SAMPLES = "20250102_030405_samples_vatex.jsonl"
VIDEOS = {f"v{n}": SCENES[n * 101 % len(SCENES)] for n in range(12)}
WORDINGS = {
    "llava": "A {2} {0} a {1}.",
    "qwen": "<think>I see a {1}.</think>Here a {2} {0} a {1}.",
    "gemini": "There is a {1} and a {2}, who {0} it.",
}
FAILURES = {"v2": "Error: 429 Too Many Requests", "v5": "", "v7": "I'm sorry, but I can't help."}


def write_logs(root):
    """Write `logs`, `map.csv` and `addresses.csv` under `root`. Only gemini has failures."""
    for model, wording in WORDINGS.items():
        said = {video: wording.format(*scene) for video, scene in VIDEOS.items()}
        said |= FAILURES if model == "gemini" else {}
        samples = [
            {
                "doc_id": number,
                "target": "a {2} {0} a {1} outside".format(*VIDEOS[video]),
                "filtered_resps": [text],
                "input": "Describe the video.",
            }
            for number, (video, text) in enumerate(said.items())
        ]
        (folder := root / "logs" / model).mkdir(parents=True)
        (folder / SAMPLES).write_text("".join(json.dumps(sample) + "\n" for sample in samples))
        scores = {"results": {"vatex": {}}, "configs": {}, "versions": {}}
        (folder / "20250102_030405_results.json").write_text(json.dumps(scores))
    rows = [f"{number},{video}" for number, video in enumerate(VIDEOS)]
    (root / "map.csv").write_text("\n".join(["doc_id,video", *rows]))
    rows = [f"{video},http://127.0.0.1/{video}.mp4,30" for video in VIDEOS]
    (root / "addresses.csv").write_text("\n".join(["video,url,seconds", *rows]))
    return root / "logs"
