"""Croissant metadata for a release's default config."""

import re
from collections.abc import Mapping
from itertools import product
from typing import Any

from chiaroscuro.pipeline.config.sections import Release
from chiaroscuro.pipeline.files.flat import is_emotion
from chiaroscuro.pipeline.store import scenes
from chiaroscuro.release.card import Audits, citation, limits
from chiaroscuro.release.contents import Contents
from chiaroscuro.release.data_files import OPTION_COLUMNS, columns_of, letters_of
from chiaroscuro.release.manifest import Manifest

_TERMS = (
    "citeAs column equivalentProperty extract field fileObject fileProperty fileSet format includes isLiveDataset "
    "jsonPath key md5 parentField path recordSet references regex repeated replace samplingRate separator source "
    "subField transform"
)
_CONTEXT = {
    "@language": "en",
    "@vocab": "https://schema.org/",
    "sc": "https://schema.org/",
    "cr": "http://mlcommons.org/croissant/",
    "rai": "http://mlcommons.org/croissant/RAI/",
    "prov": "http://www.w3.org/ns/prov#",
    "dct": "http://purl.org/dc/terms/",
    "conformsTo": "dct:conformsTo",
    "data": {"@id": "cr:data", "@type": "@json"},
    "examples": {"@id": "cr:examples", "@type": "@json"},
    "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
} | {term: f"cr:{term}" for term in _TERMS.split()}
_LICENCE_PAGES = "https://spdx.org/licenses/{}"
# Where the Hub explains the identifiers that SPDX does not have.
_HUBS_LICENCES = "https://huggingface.co/docs/hub/repositories-licenses"
_IN_SPDX = re.compile(r"cc0-1\.0|cc-by[a-z-]*-\d\.0|cdla-[a-z]+-\d\.0|apache-2\.0|mit|bsd-\d-clause")


def croissant(
    contents: Contents, manifest: Manifest, files: Mapping[str, str], checksums: Mapping[str, str], audits: Audits
) -> dict[str, Any]:
    """`files` maps each split to its Parquet file. What the maintainer has not stated is left out."""
    settings = contents.project.config.release
    url = f"https://huggingface.co/datasets/{settings.repo}" if settings.repo else None
    described = {
        "@context": _CONTEXT,
        "@type": "sc:Dataset",
        "conformsTo": "http://mlcommons.org/croissant/1.0",
        "name": manifest.name,
        "version": manifest.version,
        "description": "One-sentence scenes in which a single event gives two people different, unnamed emotions.",
        "url": url,
        "creator": [{"@type": "sc:Person", "name": name} for name in settings.authors],
        "datePublished": _date(contents),
        "license": _licence_url(settings),
        "citeAs": citation(settings, manifest.version),
        **_responsible_ai(contents, audits),
        "distribution": [
            {
                "@type": "cr:FileObject",
                "@id": path,
                "name": path,
                "contentUrl": f"{url}/resolve/{manifest.version}/{path}" if url else path,
                "encodingFormat": "application/x-parquet",
                "sha256": checksums[path],
            }
            for path in files.values()
        ],
        "recordSet": [
            {"@type": "cr:RecordSet", "@id": split, "name": split, "field": _fields(contents, split, path)}
            for split, path in files.items()
        ],
    }
    return {name: value for name, value in described.items() if value}


def _date(contents: Contents) -> str | None:
    """The day that the maintainer gives, or else the scenes' last change. Today's would change the bytes."""
    stated = contents.project.config.release.date
    if stated:
        return stated.isoformat()
    return scenes.last_changed_on(contents.project.store, [row.id for row in contents.rows])


def _licence_url(settings: Release) -> str:
    if link := settings.card.get("license_link"):
        return str(link)
    if not _IN_SPDX.fullmatch(settings.license):
        return _HUBS_LICENCES
    spelt = settings.license.upper()
    for word in ("Apache", "Clause", "Permissive", "Sharing"):
        spelt = spelt.replace(word.upper(), word)
    return _LICENCE_PAGES.format(spelt)


def _responsible_ai(contents: Contents, audits: Audits) -> dict[str, Any]:
    settings = contents.project.config.release
    rows = contents.rows
    imported = scenes.imported_ids(contents.project.store)
    built = [row for row in rows if row.scene_id not in imported]
    from_posts = any(row.provenance.source_id for row in built)
    generators = sorted({row.provenance.generator for row in built if row.provenance.generator})
    origins = {
        settings.source or "Posts or narratives whose source the maintainer has not stated": from_posts,
        "A list of short topics": any(row.provenance.topic for row in built),
        "An imported set of scenes": len(built) < len(rows),
    }
    steps = []
    if built:
        steps.append(f"{len(built):,} scenes were written by {', '.join(generators)} through the chiaroscuro pipeline.")
    if settings.labels == "gold":
        steps.append("The labels are gold labels. The dataset card says how they were settled.")
    else:
        steps.append("Each label is the emotion that the writing model was asked for. No person checked it.")
    personal = "The people in the scenes that were built here are invented." if built else ""
    if from_posts:
        personal += " No text, author or link of a source post is in the data, only a hash of the post."
    return {
        "rai:dataLimitations": limits(contents),
        "rai:dataBiases": [f"{part}: {audit.verdict}" for part, audit in audits.items()],
        "rai:personalSensitiveInformation": personal.strip(),
        "rai:dataUseCases": settings.use_cases or "Testing and training language models on inferring emotions.",
        "rai:dataSocialImpact": settings.social_impact,
        "rai:dataAnnotationProtocol": settings.guidelines,
        "rai:annotatorDemographics": settings.annotators,
        "rai:hasSyntheticData": bool(built),
        "prov:wasDerivedFrom": [name for name, applies in origins.items() if applies],
        "prov:wasGeneratedBy": steps,
    }


def _fields(contents: Contents, split: str, path: str) -> list[dict[str, Any]]:
    rows = contents.configs["default"]

    def field(name: str, column: str) -> dict[str, Any]:
        return {
            "@type": "cr:Field",
            "@id": f"{split}/{name}",
            "name": name,
            "dataType": "sc:Integer" if is_emotion(column) else "sc:Text",
            "source": {"fileObject": {"@id": path}, "extract": {"column": column}},
        }

    fields = []
    for column in columns_of(rows):
        fields.append(field(column, column))
        if is_emotion(column):
            fields[-1]["description"] = f"An index into: {', '.join(contents.project.taxonomy.emotions)}."
    for column, letter in product(OPTION_COLUMNS, letters_of(rows)):
        fields.append(field(f"{column}_{letter}", column))
        fields[-1]["source"]["transform"] = {"jsonPath": letter}
    return fields
