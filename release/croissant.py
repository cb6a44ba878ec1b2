"""Croissant metadata for a release's default config."""

from collections.abc import Mapping, Sequence
from typing import Any

from chiaroscuro.release.data_files import OPTION_COLUMNS, is_emotion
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
    "dct": "http://purl.org/dc/terms/",
    "conformsTo": "dct:conformsTo",
    "data": {"@id": "cr:data", "@type": "@json"},
    "examples": {"@id": "cr:examples", "@type": "@json"},
    "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
} | {term: f"cr:{term}" for term in _TERMS.split()}


def croissant(
    manifest: Manifest,
    files: Mapping[str, str],
    checksums: Mapping[str, str],
    columns: Sequence[str],
    emotions: Sequence[str],
    letters: Sequence[str],
    license: str,
    citation: str,
) -> dict[str, Any]:
    """`files` maps each split to its Parquet file."""

    def field(split: str, column: str) -> dict[str, Any]:
        described: dict[str, Any] = {
            "@type": "cr:Field",
            "@id": f"{split}/{column}",
            "name": column,
            "dataType": "sc:Integer" if is_emotion(column) else "sc:Text",
            "source": {"fileObject": {"@id": files[split]}, "extract": {"column": column}},
        }
        if is_emotion(column):
            described["description"] = f"An index into: {', '.join(emotions)}."
        return described

    def option(split: str, column: str, letter: str) -> dict[str, Any]:
        described = field(split, column)
        described |= {"@id": f"{split}/{column}_{letter}", "name": f"{column}_{letter}"}
        described["source"]["transform"] = {"jsonPath": letter}
        return described

    def fields(split: str) -> list[dict[str, Any]]:
        options = [option(split, column, letter) for column in OPTION_COLUMNS for letter in letters]
        return [field(split, column) for column in columns] + options

    return {
        "@context": _CONTEXT,
        "@type": "sc:Dataset",
        "conformsTo": "http://mlcommons.org/croissant/1.0",
        "name": manifest.name,
        "version": manifest.version,
        "description": "One-sentence scenes in which a single event gives two people opposite, unnamed emotions.",
        "license": license,
        "citeAs": citation,
        "distribution": [
            {
                "@type": "cr:FileObject",
                "@id": path,
                "name": path,
                "contentUrl": path,
                "encodingFormat": "application/x-parquet",
                "sha256": checksums[path],
            }
            for path in files.values()
        ],
        "recordSet": [
            {
                "@type": "cr:RecordSet",
                "@id": split,
                "name": split,
                "field": fields(split),
            }
            for split in files
        ],
    }
