"""The licence identifiers that the Hugging Face Hub takes in a dataset card."""

from chiaroscuro.taxonomy.yaml_file import suggestion

_IDENTIFIERS = """
    cc cc0-1.0 cc-by-2.0 cc-by-2.5 cc-by-3.0 cc-by-4.0 cc-by-sa-3.0 cc-by-sa-4.0 cc-by-nc-2.0 cc-by-nc-3.0
    cc-by-nc-4.0 cc-by-nd-4.0 cc-by-nc-nd-3.0 cc-by-nc-nd-4.0 cc-by-nc-sa-2.0 cc-by-nc-sa-3.0 cc-by-nc-sa-4.0
    cdla-sharing-1.0 cdla-permissive-1.0 cdla-permissive-2.0 c-uda odc-by odbl pddl etalab-2.0 lgpl-lr openmdw-1.0
    openmdw-1.1 apache-2.0 mit afl-3.0 artistic-2.0 bsl-1.0 bsd bsd-2-clause bsd-3-clause bsd-3-clause-clear wtfpl
    ecl-2.0 epl-1.0 epl-2.0 eupl-1.1 eupl-1.2 agpl-3.0 gfdl gpl gpl-2.0 gpl-3.0 lgpl lgpl-2.1 lgpl-3.0 isc lppl-1.3c
    ms-pl mpl-2.0 osl-3.0 postgresql ofl-1.1 ncsa unlicense zlib openrail openrail++ bigscience-openrail-m
    creativeml-openrail-m bigscience-bloom-rail-1.0 bigcode-openrail-m llama2 llama3 llama3.1 llama3.2 llama3.3
    llama4 gemma unknown other
"""


def doubt_about(license: str) -> str | None:
    """A warning if the licence is not on our list. The Hub's own list grows, so only the Hub can refuse one."""
    known = _IDENTIFIERS.split()
    if license in known:
        return None
    close = suggestion(license, known)
    hint = f" {close}" if close.startswith("Did") else ""
    return (
        f"release.license: '{license}' is not on our list of the Hub's licences, so the Hub may refuse the card.{hint} "
        "For one that it does not list, write `other`, and give license_name in release.card."
    )
