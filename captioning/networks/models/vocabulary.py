"""The words that a captioner knows, and their numbers."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

END, START, UNKNOWN = range(3)
MARKERS = ("<end>", "<start>", "<unk>")

# The tokenizer's names for brackets, and markers left in references by other tools.
_NOT_A_WORD = re.compile(r"-[lr][rsc]b-|<.*>|\W+")
_SPLIT_ENDING = re.compile(r" (?=(?:n't|'s|'re|'ve|'ll|'d|'m)(?: |$))")


def words_only(tokens: Iterable[str]) -> list[str]:
    return [token for token in tokens if not _NOT_A_WORD.fullmatch(token)]


def by_frequency(counts: Counter[str]) -> list[str]:
    """Commonest first, and the same whatever order the words were counted in."""
    return sorted(counts, key=lambda word: (-counts[word], word))


class Vocabulary:
    def __init__(self, words: Sequence[str]) -> None:
        self.words = list(words)
        self.numbers = {word: number for number, word in enumerate(self.words)}

    @classmethod
    def fit(
        cls, sentences: Iterable[Sequence[str]], min_count: int = 1, size: int = 0
    ) -> "Vocabulary":
        counts = Counter(word for sentence in sentences for word in sentence)
        common = [word for word in by_frequency(counts) if counts[word] >= min_count]
        return cls([*MARKERS, *common[: size or None]])

    def __len__(self) -> int:
        return len(self.words)

    def encode(self, sentence: Sequence[str], max_words: int) -> list[int]:
        """The words to predict. A sentence that is cut gets no END: it does not stop there."""
        numbers = [self.numbers.get(word, UNKNOWN) for word in sentence]
        return [*numbers, END][: max_words + 1]

    def decode(self, numbers: Iterable[int]) -> str:
        """A caption as people write it: "the dog's bowl", not "the dog 's bowl"."""
        return _SPLIT_ENDING.sub("", " ".join(self.words[n] for n in numbers if n != END))
