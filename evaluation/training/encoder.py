"""A transformers encoder with a classification head, on a GPU if there is one."""

import copy
import math
import random
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Self

from chiaroscuro.errors import InputError, Stopped, brief_cause, missing_extra
from chiaroscuro.evaluation.people import Person
from chiaroscuro.pipeline.config.sections import Train
from chiaroscuro.pipeline.support.console import progress

try:
    import torch
    import transformers
except ImportError:
    raise missing_extra("train", "Training or running a classifier") from None

MAX_TOKENS = 256
SCORING_BATCH = 32


class Encoder:
    def __init__(self, name: str, **head: Any) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(name)
            model = transformers.AutoModelForSequenceClassification.from_pretrained(name, dtype=torch.float32, **head)
        except Exception as error:  # transformers lets the Hub's, its parsers' and its own errors through.
            cause = brief_cause(error)
            raise InputError(f"{name}: could not load this model ({cause}). Check its name or folder.") from error
        self._device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
        self._model = model.to(self._device)
        self._labels = {str(label).lower(): index for index, label in model.config.id2label.items()}

    @classmethod
    def untrained(cls, name: str, emotions: Sequence[str], seed: int) -> Self:
        torch.manual_seed(seed)
        return cls(
            name,
            id2label=dict(enumerate(emotions)),
            label2id={emotion: index for index, emotion in enumerate(emotions)},
            problem_type="single_label_classification",
            ignore_mismatched_sizes=True,
        )

    @classmethod
    def trained(cls, name: str, emotions: Sequence[str]) -> Self:
        encoder = cls(name)
        if lacking := [emotion for emotion in emotions if emotion not in encoder._labels]:
            raise InputError(
                f"{name}: this model has no label for {', '.join(lacking)}. "
                "Name one with GoEmotions' labels, or a checkpoint from `train`."
            )
        return encoder

    def scores(self, people: Sequence[Person]) -> list[dict[str, float]]:
        """Return, for each person, the logit of each of the model's labels."""
        self._model.eval()
        # Texts of like length share a batch, which saves padding.
        order = sorted(range(len(people)), key=lambda index: len(people[index].text))
        scores = {}
        with torch.inference_mode():
            for start in range(0, len(order), SCORING_BATCH):
                batch = order[start : start + SCORING_BATCH]
                batch_logits = self._logits([people[index] for index in batch]).tolist()
                for index, logits in zip(batch, batch_logits, strict=True):
                    scores[index] = {label: logits[column] for label, column in self._labels.items()}
        return [scores[index] for index in range(len(people))]

    def fit(self, title: str, people: Sequence[Person], settings: Train, validate: Callable[[], float]) -> list[float]:
        """Keep the epoch that `validate` scores highest, and return each epoch's score."""
        size = settings.batch_size
        shuffler = random.Random(settings.seed)
        steps = settings.epochs * math.ceil(len(people) / size)
        optimizer = torch.optim.AdamW(
            self._model.parameters(), settings.learning_rate, weight_decay=settings.weight_decay
        )
        schedule = transformers.get_linear_schedule_with_warmup(optimizer, 0, steps)
        history: list[float] = []
        with progress(title, steps) as update:
            for epoch in range(settings.epochs):
                self._model.train()
                order = shuffler.sample(people, len(people))
                for start in range(0, len(order), size):
                    loss = self._step(order[start : start + size], optimizer)
                    schedule.step()
                    update(schedule.last_epoch, f"epoch {epoch + 1} of {settings.epochs}, loss {loss:.2f}")
                score = validate()
                if not history or score > max(history):
                    best = copy.deepcopy(self._model.state_dict())
                history.append(score)
        self._model.load_state_dict(best)
        return history

    def save(self, folder: Path) -> None:
        self._model.save_pretrained(folder)
        self._tokenizer.save_pretrained(folder)

    def _step(self, batch: Sequence[Person], optimizer: Any) -> float:
        wanted = torch.tensor([self._labels[person.emotion] for person in batch], device=self._device)
        try:
            loss = torch.nn.functional.cross_entropy(self._logits(batch), wanted)
            optimizer.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(self._model.parameters(), 1.0)
            optimizer.step()
        except torch.OutOfMemoryError:
            raise Stopped("The device ran out of memory. Lower --batch-size, or choose a smaller --encoder.") from None
        return float(loss.detach())

    def _logits(self, people: Sequence[Person]) -> Any:
        encoded = [
            self._tokenizer(person.text, person.role, truncation=True, max_length=MAX_TOKENS) for person in people
        ]
        inputs = self._tokenizer.pad(encoded, return_tensors="pt").to(self._device)
        in_bf16 = self._device.type == "cuda" and torch.cuda.is_bf16_supported()
        with torch.autocast("cuda" if in_bf16 else "cpu", torch.bfloat16, enabled=in_bf16):
            return self._model(**inputs).logits.float()
