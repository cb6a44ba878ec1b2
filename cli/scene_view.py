"""A version in the terminal, with its spans in colour."""

from rich.text import Text

from chiaroscuro.cli.output import out, say
from chiaroscuro.pipeline.support.console import printable
from chiaroscuro.taxonomy.emotions import Taxonomy
from chiaroscuro.taxonomy.records import Version

_COLOURS = {"positive": "green", "negative": "magenta", None: "default"}
_CAUSE = "yellow"


def print_version(version: Version, taxonomy: Taxonomy, label: str) -> None:
    sentence = Text(printable(version.sentence))
    if version.cause_span:
        sentence.highlight_words([version.cause_span], _CAUSE)
    legend = Text("    ")
    for side, agent in zip("AB", version.agents, strict=True):
        colour = _COLOURS[taxonomy.valence(agent.emotion or agent.gold)]
        if agent.evidence:
            sentence.highlight_words([agent.evidence], colour)
        gold = f" (gold: {agent.gold})" if agent.gold else ""
        legend.append(printable(f"{side}: {agent.role}, {agent.emotion or 'no emotion asked'}{gold}   "), colour)
    legend.rstrip()
    say(f"  {label}", "dim")
    for line in sentence.wrap(out, max(out.width - 4, 20)):
        line.rstrip()
        say(Text("    ") + line)
    say(legend)
