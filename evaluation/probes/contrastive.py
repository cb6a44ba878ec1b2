"""Two linear maps over frozen embeddings, trained so that an emotion's query lies near its events."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

BATCH, EPOCHS = 64, 15
Vectors = NDArray[np.float32]
# Events to their similarity with each query, a row for each query.
Similarity = Callable[[Vectors], Vectors]


def fit(
    queries: Vectors, events: Vectors, labels: NDArray[Any], rate: float, temperature: float, seed: int
) -> Similarity:
    """`labels` holds each event's query. The maps start as the identity, which is the untrained similarity."""
    query_map, event_map = (torch.eye(queries.shape[1], requires_grad=True) for _ in range(2))
    optimizer, random = torch.optim.AdamW([query_map, event_map], rate), np.random.default_rng(seed)

    def similarity(vectors: Vectors) -> Any:
        unit = torch.nn.functional.normalize
        return unit(torch.tensor(queries) @ query_map) @ unit(torch.tensor(vectors) @ event_map).T

    for _ in range(EPOCHS):
        for batch in np.array_split(random.permutation(len(events)), -(-len(events) // BATCH)):
            own = torch.tensor(labels[batch] == np.arange(len(queries))[:, None])
            log_shares, present = (similarity(events[batch]) / temperature).log_softmax(dim=1), own.any(dim=1)
            loss = -((log_shares * own).sum(dim=1)[present] / own.sum(dim=1)[present]).mean()
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
    return lambda vectors: np.asarray(similarity(vectors).detach())
