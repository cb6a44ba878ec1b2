"""What a balanced set is, for any contrasts: each emotion and each contrast within one of its quota."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Self

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.config.sections import Weights
from chiaroscuro.pipeline.plan import mixed_sets, quotas
from chiaroscuro.pipeline.plan.mixing import mixed
from chiaroscuro.pipeline.plan.quotas import Shares, emotion_shares, shares
from chiaroscuro.taxonomy.emotions import Taxonomy
from chiaroscuro.taxonomy.records import Contrast, Pair


@dataclass(frozen=True)
class SetQuotas:
    """A *trait* is what has a quota: an emotion, and in a mixed set a contrast too."""

    # The share of the scenes that have each trait.
    traits: Shares
    # Each pair's share, if neither emotion tells anything about the other. It is an aim, and no quota.
    pairs: dict[Pair, Fraction]
    # Opposite scenes alone make a flow from one valence to the other, which is quick to solve. Mixed ones do not.
    by_valence: tuple[Shares, Shares] | None
    contrast_of: Mapping[Pair, str] = field(default_factory=dict)

    @classmethod
    def of(cls, taxonomy: Taxonomy, weights: Weights) -> Self:
        people = _shares_of_people(taxonomy, weights)
        if not taxonomy.is_mixed:
            return cls.opposite(emotion_shares(taxonomy, weights))
        contrasts = contrast_shares(weights)
        affected_in_a_scene = 2 - contrasts.get("unaffected", 0)
        traits = {emotion: share * affected_in_a_scene for emotion, share in people.items()}
        pairs: dict[Pair, Fraction] = {}
        contrast_of: dict[Pair, str] = {}
        for contrast, share in contrasts.items():
            trait = f"the contrast {contrast}"
            traits[trait] = share
            likelihoods = _likelihoods(taxonomy, contrast, people)
            pairs |= {pair: share * likelihood / sum(likelihoods.values()) for pair, likelihood in likelihoods.items()}
            contrast_of |= dict.fromkeys(likelihoods, trait)
        return cls(traits, pairs, None, contrast_of)

    @classmethod
    def opposite(cls, by_valence: tuple[Shares, Shares]) -> Self:
        positives, negatives = by_valence
        return cls(positives | negatives, quotas.pair_shares(by_valence), by_valence)

    def has(self, pair: Pair, trait: str) -> bool:
        return trait in pair or self.contrast_of.get(pair) == trait

    def count(self, pairs: Mapping[Pair, int], trait: str) -> int:
        return sum(scenes for pair, scenes in pairs.items() if self.has(pair, trait))

    @property
    def even_round(self) -> int:
        """The fewest scenes in which every trait has exactly its share: five, by default."""
        return math.lcm(*(share.denominator for share in self.traits.values()))

    def bounds(self, total: int) -> mixed_sets.Bounds:
        """Less than one from each quota. Where scenes of one valence rule that out, an emotion may be one from it."""
        strict = {trait: (math.floor(share * total), math.ceil(share * total)) for trait, share in self.traits.items()}
        if self.by_valence or mixed_sets.can_be_met(self, strict, total):
            return strict
        loose = strict | {
            trait: (math.ceil(share * total - 1), math.floor(share * total + 1))
            for trait, share in self.traits.items()
            if trait not in self.contrast_of.values()
        }
        if not mixed_sets.can_be_met(self, loose, total):
            raise InputError(
                f"No set of {total:,} scenes has both these weights of emotions and these contrasts. Make the "
                "emotions' weights more even, or give `opposite` or `unaffected` more weight."
            )
        return loose

    def largest_balanced(self, have: Mapping[Pair, int], total: int) -> Counter[Pair]:
        """The most scenes of each pair that fit in a balanced set of `total`. The rest are spares."""
        if self.by_valence:
            return quotas.largest_balanced(have, self.by_valence, total)
        return mixed_sets.largest_balanced(self, have, total)

    def lacking(self, kept: Counter[Pair], total: int, seed: int) -> list[Pair]:
        """The pairs that complete `kept`."""
        if self.by_valence:
            return quotas.lacking_pairs(kept, self.by_valence, total, seed)
        return mixed_sets.lacking_pairs(self, kept, total, seed)

    def to_ask_for(self, kept: Counter[Pair], total: int, seed: int) -> tuple[list[Pair], Counter[Pair]]:
        """The lacking pairs, and the scenes that become spares so that no emotion tells the other."""
        lacking = self.lacking(kept, total, seed)
        return mixed(lacking, kept, self.by_valence) if self.by_valence else (lacking, Counter())


def contrast_shares(weights: Weights) -> dict[Contrast, Fraction]:
    exact = {contrast: Fraction(str(weight)) for contrast, weight in weights.of_contrasts.items()}
    return {contrast: weight / sum(exact.values()) for contrast, weight in exact.items()}


def _shares_of_people(taxonomy: Taxonomy, weights: Weights) -> Shares:
    """Each emotion's share of those who have one. The two valences halve what the emotions without one leave."""
    by_weight = shares([name for name in taxonomy.emotions if not taxonomy.is_neutral(name)], weights.emotions)
    without_valence = {name: share for name, share in by_weight.items() if not taxonomy.valence(name)}
    if without_valence and not taxonomy.is_mixed:
        raise InputError(
            f"{min(without_valence)} has no valence, so it is in no opposite scene. Give `same` or `unaffected` a "
            "weight in weights.contrasts, or give it the weight 0."
        )
    half = (1 - sum(without_valence.values())) / Fraction(2)
    positives, negatives = emotion_shares(taxonomy, weights)
    return {name: share * half for name, share in (positives | negatives).items()} | without_valence


def _likelihoods(taxonomy: Taxonomy, contrast: Contrast, people: Shares) -> dict[Pair, Fraction]:
    likelihoods = {}
    for pair in taxonomy.pairs(contrast):
        affected = [emotion for emotion in pair if not taxonomy.is_neutral(emotion)]
        if people.keys() >= set(affected):
            likelihoods[pair] = math.prod((people[emotion] for emotion in affected), start=Fraction(1))
    if not likelihoods:
        raise InputError(f"The contrast '{contrast}' needs two emotions of one valence that have a weight. Add one.")
    return likelihoods
