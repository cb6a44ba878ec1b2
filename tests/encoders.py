"""An encoder for tests, which needs no model."""

import re
import zlib

import numpy as np


def word_vector(word):
    return np.random.default_rng(zlib.crc32(word.encode())).normal(size=64)


def word_vectors(texts):
    """Return a vector of length 1 for each text. Texts are alike as far as they share words."""
    vectors = np.array([sum(map(word_vector, re.findall(r"\w+", text))) for text in texts], dtype=np.float32)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
