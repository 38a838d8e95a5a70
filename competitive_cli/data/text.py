"""Text as a bag of words: finding the words, choosing a vocabulary, and weighing them."""

from __future__ import annotations

import math
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache, partial
from itertools import count
from typing import NamedTuple

import numpy as np

from competitive_cli.data.dataset import Dataset, with_labels
from competitive_cli.data.table import Table
from competitive_cli.support.arrays import Array, Matrix
from competitive_cli.support.errors import InputError, suggestion

FEWEST_LETTERS = 3
MOST_LETTERS = 30
# Of a larger vocabulary, the words that occur in the most texts are kept.
MOST_WORDS = 50_000

_ENGLISH_STOP_WORDS = """
    about above after again against all also among and another any are aren because been before
    being below between both but can cannot could couldn did didn does doesn doing don down during
    each either else even ever every few for from further had hadn has hasn have haven having her
    here hers herself him himself his how however into isn its itself just may might more most much
    must myself neither nor not now off once only onto other others our ours ourselves out over own
    per same shall she should shouldn since some such than that the their theirs them themselves
    then there these they this those though through thus too under until upon very via was wasn were
    weren what when where whether which while who whom whose why will with within without would
    wouldn yet you your yours yourself yourselves
"""


class _Letters(dict[int, int | None]):
    """For `str.translate`: letters and their marks stay, and all else becomes a space."""

    def __missing__(self, code: int) -> int | None:
        # Soft hyphens and joiners lie within words.
        within = chr(code) in "\xad\u200c\u200d"
        is_letter = unicodedata.category(chr(code))[0] in "LM"
        self[code] = None if within else code if is_letter else ord(" ")
        return self[code]


_LETTERS = _Letters()


def _tokens(text: str) -> list[str]:
    """The runs of letters, in lower case."""
    # Python lowers the Turkish İ to two characters.
    folded = unicodedata.normalize("NFKC", text).replace("İ", "i").lower()
    return folded.translate(_LETTERS).split()


class WordCounts(NamedTuple):
    words: Sequence[str]  # in sorted order
    counts: Matrix  # sparse, [text][word]


class Tokeniser(NamedTuple):
    stemmer: str  # a Snowball algorithm, or none
    stop_words: tuple[str, ...]

    @classmethod
    def of(cls, stemmer: str, stop_list: str) -> Tokeniser:
        """From the values of --stemmer and --stop-words."""
        stemmer = stemmer.lower()
        if stemmer != "porter" and stemmer not in stemmers():
            hint = suggestion(stemmer, stemmers()) or f"; there are {', '.join(stemmers())}"
            raise InputError(f"--stemmer: there is no stemmer {stemmer!r}{hint}")
        stop_words = set(_tokens(stop_list))
        if "english" in stop_words:
            stop_words = stop_words - {"english"} | set(_ENGLISH_STOP_WORDS.split())
        return cls(stemmer, () if stop_words == {"none"} else tuple(sorted(stop_words)))

    def count_words(self, texts: Iterable[str]) -> WordCounts:
        # Each distinct token is numbered as it is met, and then stemmed once.
        numbers: dict[str, int] = defaultdict(count().__next__)
        by_text = [np.array([*map(numbers.__getitem__, _tokens(text))], "i") for text in texts]
        stop_words = set(self.stop_words)
        stems = {
            token: _stem(self.stemmer, token)
            for token in numbers
            if FEWEST_LETTERS <= len(token) <= MOST_LETTERS and token not in stop_words
        }
        words = sorted(set(stems.values()))
        places = {word: place for place, word in enumerate(words)}
        token_columns = np.array([places.get(stems.get(token, ""), -1) for token in numbers], "i")
        columns = token_columns[np.concatenate([np.empty(0, "i"), *by_text])]
        starts = np.cumsum([0, *map(len, by_text)])
        counts = _sparse_rows(np.ones(len(columns)), columns, starts, len(words))
        counts.sum_duplicates()
        return WordCounts(words, counts)


def _sparse_rows(values: Array, columns: Array, starts: Array, width: int) -> Matrix:
    """Sparse rows without the entries whose column is -1."""
    from scipy.sparse import csr_array

    keep = columns >= 0
    starts = np.append(0, np.cumsum(keep))[starts]
    return csr_array((values[keep], columns[keep], starts), (len(starts) - 1, width))


@cache
def stemmers() -> list[str]:
    import snowballstemmer

    return ["none", *snowballstemmer.algorithms()]


@lru_cache(2**17)
def _stem(stemmer: str, word: str) -> str:
    if stemmer == "none":
        return word
    import snowballstemmer

    # A stemmer holds the word that it is working on, so threads cannot share one.
    return snowballstemmer.stemmer(stemmer).stemWord(word) or word


class CountedTexts(list[str]):
    """The labels of a text column with their words, so that no fold has to find them again."""

    tokeniser: Tokeniser
    found: WordCounts  # with a last, empty row for the missing text, whose code is -1


def with_counted_texts(dataset: Dataset, columns: Sequence[int], tokeniser: Tokeniser) -> Dataset:
    """`dataset`, with the words of these text columns found."""
    counted = {at: CountedTexts(dataset.attributes[at].labels) for at in columns}
    for at, texts in counted.items():
        codes = np.append(np.arange(len(texts)), -1)
        texts.tokeniser = tokeniser
        texts.found = _word_counts(tokeniser, codes, dataset.attributes[at].labels)
    return replace(dataset, attributes=with_labels(dataset.attributes, counted))


def _word_counts(tokeniser: Tokeniser, codes: Array, labels: Sequence[str]) -> WordCounts:
    """The words of each row's text. A missing text has none."""
    if isinstance(labels, CountedTexts) and labels.tokeniser == tokeniser:
        words, counts = labels.found
    else:
        used, codes = np.unique(codes, return_inverse=True)
        words, counts = tokeniser.count_words(labels[at] if at >= 0 else "" for at in used.tolist())
    return WordCounts(words, counts[codes])


def _log(values: Array) -> Array:
    """NumPy's logarithm rounds differently from one processor to the next, and libm's does not."""
    distinct, places = np.unique(values, return_inverse=True)
    return np.array([math.log(value) for value in distinct.tolist()])[places]


def inverse_frequencies(texts_with_word: Array, texts: int) -> Array:
    """The inverse document frequency, smoothed so that no word weighs nothing."""
    return 1 + _log((1 + texts) / (1 + texts_with_word))


def term_weights(counts: Array, weighting: str) -> Array:
    """What a word's occurrences count for: 1 for the first, and under tfidf less for each more."""
    if weighting == "binary":
        return np.where(counts > 0, 1.0, counts)
    weights = counts.astype(float)
    weights[counts > 1] = 1 + _log(weights[counts > 1])
    return weights


@dataclass(frozen=True, eq=False, repr=False)
class Vocabulary:
    words: Sequence[str]  # in sorted order
    idf: Array | None  # inverse document frequencies; None under binary weighting
    tokeniser: Tokeniser

    def vectorise(self, block: Dataset, column: int) -> Matrix:
        """Sparse [row][word]. Under tf-idf each row has length 1, so long texts count no more."""
        words, counts = _word_counts(self.tokeniser, *block.coded(column))
        columns = np.array([self._places.get(word, -1) for word in words], np.int32)
        rows = _sparse_rows(counts.data, columns[counts.indices], counts.indptr, len(self.words))
        if self.idf is None:
            rows.data = term_weights(rows.data, "binary")
            return rows
        rows.data = term_weights(rows.data, "tfidf") * self.idf[rows.indices]
        row_numbers = np.repeat(np.arange(len(block)), np.diff(rows.indptr))
        rows.data /= np.sqrt(np.bincount(row_numbers, rows.data**2))[row_numbers]
        return rows

    @cached_property
    def _places(self) -> dict[str, int]:
        return {word: place for place, word in enumerate(self.words)}


def fit_vocabulary(
    table: Table, column: int, tokeniser: Tokeniser, weighting: str
) -> tuple[Vocabulary, float]:
    """The column's vocabulary, and how many of its words a row has on average."""
    found = table.blocks.total(partial(_texts_by_word, tokeniser, column))
    words = sorted(found)
    if len(words) > MOST_WORDS:
        words = sorted(sorted(words, key=found.__getitem__, reverse=True)[:MOST_WORDS])
    texts = np.array([found[word] for word in words], float)
    weights = None if weighting == "binary" else inverse_frequencies(texts, len(table))
    return Vocabulary(words, weights, tokeniser), float(texts.sum()) / len(table)


def _texts_by_word(
    tokeniser: Tokeniser, column: int, block: Dataset, first_row: int
) -> Counter[str]:
    words, counts = _word_counts(tokeniser, *block.coded(column))
    texts = np.bincount(counts.indices, minlength=len(words)).tolist()
    return Counter({word: rows for word, rows in zip(words, texts, strict=True) if rows})
