from captioning.metrics.ngrams.tokenizer import tokenize
from captioning.networks.models.vocabulary import END, MARKERS, UNKNOWN, Vocabulary, words_only

SENTENCES = [["b", "a", "c"], ["a", "b", "d"], ["a"]]


def test_the_commonest_words_are_kept():
    assert Vocabulary.fit(SENTENCES).words == [*MARKERS, "a", "b", "c", "d"]
    assert Vocabulary.fit(SENTENCES, min_count=2).words == [*MARKERS, "a", "b"]
    assert Vocabulary.fit(SENTENCES[::-1], size=3).words == [*MARKERS, "a", "b", "c"]


def test_only_a_whole_sentence_teaches_where_to_end():
    vocabulary = Vocabulary.fit(SENTENCES)
    assert vocabulary.encode(["a", "new"], max_words=2) == [3, UNKNOWN, END]
    assert vocabulary.encode(["a", "b", "c", "d"], max_words=2) == [3, 4, 5]


def test_a_caption_reads_as_people_write_and_tokenizes_back():
    words = words_only(tokenize("The dog's (red) bowl isn't <unk> here, they're saying!"))
    vocabulary = Vocabulary.fit([words])
    caption = vocabulary.decode(vocabulary.encode(words, 20))
    assert caption == "the dog's red bowl isn't here they're saying"
    assert tokenize(caption) == words
