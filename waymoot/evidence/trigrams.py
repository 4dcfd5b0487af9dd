"""An index for finding the texts that contain some substrings."""

from collections.abc import Iterable

import numpy as np

from waymoot.arrays import Indices


class TrigramIndex:
    """For each run of three bytes, the texts that have it. A text that contains a word has all of the word's runs."""

    def __init__(self, texts: list[str]) -> None:
        self.texts = texts
        encoded = list(map(_encoded, texts))
        owners = np.arange(len(texts), dtype=np.int32).repeat(np.fromiter(map(len, encoded), int))
        pairs = _trigrams(b"".join([*encoded, b"\0\0"])).astype(np.int64)
        pairs <<= 32
        pairs |= owners
        pairs.sort()
        self._owners = pairs.astype(np.int32)
        pairs >>= 32
        (starts,) = np.r_[len(pairs) > 0, pairs[1:] != pairs[:-1]].nonzero()
        self._trigrams, self._starts = pairs[starts], np.r_[starts, len(pairs)]

    def candidates(self, words: Iterable[str]) -> Indices:
        """The texts that have the words' rarest trigram, in order. Every text with all the words is among them."""
        rarest = min((owners for word in words for owners in self._owners_of(word)), key=len, default=None)
        return np.arange(len(self.texts)) if rarest is None or len(rarest) > len(self.texts) else np.unique(rarest)

    def _owners_of(self, word: str) -> list[Indices]:
        """The texts of each of the word's trigrams. A shorter word stands for all the trigrams that begin with it."""
        encoded = _encoded(word)
        first = self._trigrams.searchsorted(_trigrams(encoded.ljust(3, b"\0")))
        last = self._trigrams.searchsorted(_trigrams(encoded.ljust(3, b"\xff")), side="right")
        return [self._owners[start:end] for start, end in zip(self._starts[first], self._starts[last], strict=True)]


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _trigrams(encoded: bytes) -> Indices:
    """Each run of three bytes, as a number."""
    signs = np.frombuffer(encoded, np.uint8).astype(np.int32)
    return signs[:-2] << 16 | signs[1:-1] << 8 | signs[2:]
