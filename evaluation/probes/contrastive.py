"""Two linear maps over frozen embeddings, trained so that an emotion's query lies near its events."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

BATCH, EPOCHS = 64, 15
Vectors = NDArray[np.float32]
# Events to a tensor of their similarity with each query, a row for each query.
Similarity = Callable[[Vectors], Any]


def fit(
    queries: Vectors, events: Vectors, labels: NDArray[Any], rate: float, temperature: float, seed: int
) -> Iterator[Similarity]:
    """The similarity after each epoch. `labels` holds each event's query, and the maps start as the identity."""
    query_map, event_map = (torch.eye(queries.shape[1], requires_grad=True) for _ in range(2))
    optimizer, random = torch.optim.AdamW([query_map, event_map], rate), np.random.default_rng(seed)

    def similarity(vectors: Vectors, maps: Sequence[Any] = (query_map, event_map)) -> Any:
        unit = torch.nn.functional.normalize
        return unit(torch.tensor(queries) @ maps[0]) @ unit(torch.tensor(vectors) @ maps[1]).T

    for _ in range(EPOCHS):
        for batch in np.array_split(random.permutation(len(events)), -(-len(events) // BATCH)):
            own = torch.tensor(labels[batch] == np.arange(len(queries))[:, None])
            log_shares, present = (similarity(events[batch]) / temperature).log_softmax(dim=1), own.any(dim=1)
            loss = -((log_shares * own).sum(dim=1)[present] / own.sum(dim=1)[present]).mean()
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
        yield partial(similarity, maps=(query_map.detach().clone(), event_map.detach().clone()))
