"""What is judged: datasets, videos, references, systems and captions."""

from captioning.moved import keep_old_paths

keep_old_paths()
