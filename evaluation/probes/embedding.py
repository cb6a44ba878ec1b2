"""Sentence embeddings from a frozen encoder."""

from collections.abc import Callable, Sequence
from importlib.util import find_spec

import numpy as np
from numpy.typing import NDArray

from chiaroscuro.errors import InputError, brief_cause, missing_extra

# Texts to vectors of length 1.
Embed = Callable[[Sequence[str]], NDArray[np.float32]]


def is_available() -> bool:
    return find_spec("sentence_transformers") is not None


def load_encoder(name: str, feature: str) -> Embed:
    if not is_available():
        raise missing_extra("probe", feature)
    import transformers
    from sentence_transformers import SentenceTransformer

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        model = SentenceTransformer(name)
    except Exception as error:  # The library lets the Hub's, its parsers' and its own errors through.
        cause = brief_cause(error)
        raise InputError(f"{name}: could not load this encoder ({cause}). Check its name or folder.") from error
    return lambda texts: np.asarray(model.encode(list(texts), normalize_embeddings=True, show_progress_bar=False))
