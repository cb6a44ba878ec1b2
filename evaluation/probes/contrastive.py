"""Two linear maps over frozen embeddings, trained so that an emotion's query lies near its events."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

BATCH = 64
EPOCHS = 15
Vectors = NDArray[np.float32]
# Events to a tensor of their similarity with each query, a row for each query.
Similarity = Callable[[Vectors], Any]


def fit(
    queries: Vectors, events: Vectors, labels: NDArray[Any], rate: float, temperature: float, seed: int
) -> Iterator[Similarity]:
    """Train the maps from the identity, and yield the similarity after each epoch. `labels` has each event's query."""
    query_map = torch.eye(queries.shape[1], requires_grad=True)
    event_map = torch.eye(queries.shape[1], requires_grad=True)
    optimizer = torch.optim.AdamW([query_map, event_map], rate)
    random = np.random.default_rng(seed)
    for _ in range(EPOCHS):
        for batch in np.array_split(random.permutation(len(events)), math.ceil(len(events) / BATCH)):
            belongs = torch.tensor(labels[batch] == np.arange(len(queries))[:, None])
            loss = _loss(_similarity(queries, query_map, event_map, events[batch]) / temperature, belongs)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
        yield partial(_similarity, queries, query_map.detach().clone(), event_map.detach().clone())


def _similarity(queries: Vectors, query_map: Any, event_map: Any, events: Vectors) -> Any:
    normalize = torch.nn.functional.normalize
    return normalize(torch.tensor(queries) @ query_map) @ normalize(torch.tensor(events) @ event_map).T


def _loss(logits: Any, belongs: Any) -> Any:
    """Return the supervised contrastive loss, over the queries that have an event in the batch.

    Both tensors have a row for each query and a column for each event.
    """
    log_shares = logits.log_softmax(dim=1)
    has_events = belongs.any(dim=1)
    return -((log_shares * belongs).sum(dim=1)[has_events] / belongs.sum(dim=1)[has_events]).mean()
