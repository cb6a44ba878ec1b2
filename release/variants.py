"""The extra configs that hold the explicit and conflicted variants of a release's rows."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from chiaroscuro.errors import InputError
from chiaroscuro.evaluation.probes.retelling import (
    KINDS,
    MIRRORED,
    as_variant,
    variant_faults,
    variant_id,
    with_sentence,
)
from chiaroscuro.pipeline.files.flat import read_rows
from chiaroscuro.pipeline.support.console import notify, plural
from chiaroscuro.taxonomy.records import Row
from chiaroscuro.validators.rules import Rules


def variant_configs(path: Path, rows: Sequence[Row], rules: Rules) -> dict[str, list[Row]]:
    """Each variant takes its row's split and labels. The file may have been edited, so all are checked again."""
    originals = {variant_id(row.id, kind): (row, kind) for row in rows for kind in KINDS}
    configs: dict[str, list[Row]] = {}
    left_out = Counter[str]()
    for given in sorted(read_rows(path), key=lambda row: row.id):
        if given.variant == MIRRORED:
            left_out["mirrored ones, which only the probe uses"] += 1
            continue
        if given.id not in originals:
            left_out["for rows outside this release" if given.variant else "rows that are not variants"] += 1
            continue
        row, kind = originals.pop(given.id)
        version = with_sentence(row.version, given.version.sentence)
        origin = given.provenance
        if (given.version.labels, given.version.roles) != (row.version.labels, row.version.roles):
            left_out["written for other labels or people"] += 1
        elif any(variant_faults(version, row, kind, rules)) or not {*given.spoken} <= {None, *rules.taxonomy.emotions}:
            left_out["failing a check"] += 1
        else:
            variant = as_variant(row, version, kind, given.spoken, origin.generator, origin.prompt_hash)
            configs.setdefault(kind, []).append(variant)
    reasons = "; ".join(f"{count:,} {reason}" for reason, count in left_out.items())
    if not configs:
        raise InputError(f"{path}: no variant fits this release ({reasons}). Run `probe variants` on its scenes.")
    covered = " and ".join(f"{len(configs.get(kind, ())):,} {kind}" for kind in KINDS)
    notice = f"Variants of the {plural(len(rows), 'scene')}: {covered}."
    if left_out:
        notice += f" Left out: {reasons}."
    notify(notice)
    return {kind: configs[kind] for kind in KINDS if kind in configs}
