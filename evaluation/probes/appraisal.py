"""A model rates each person's situation, and the ratings are analysed (after CoRE, arXiv:2508.05880)."""

from collections.abc import Sequence

from pydantic import BaseModel

from chiaroscuro.evaluation.asking import Respondent, Subject
from chiaroscuro.evaluation.people import Person
from chiaroscuro.evaluation.probes import contrasts, decoding, structure
from chiaroscuro.evaluation.probes.dimensions import DimensionSet
from chiaroscuro.evaluation.probes.ratings import Rated, Ratings, RatingsReply, values_of
from chiaroscuro.evaluation.probes.result import Probed
from chiaroscuro.pipeline.calls.request import object_schema
from chiaroscuro.prompts.loader import Message, quoted, system, user, variables
from chiaroscuro.taxonomy.emotions import Taxonomy


class _Stated(BaseModel):
    dimension: str


def rate(
    respondent: Respondent, people: Sequence[Person], dimensions: DimensionSet, persona: str, one_by_one: bool = False
) -> Ratings:
    """Have a model rate each person's situation. With `one_by_one`, each dimension gets a call to itself."""
    prompt = respondent.prompt(
        "appraisal", system=variables("dimensions persona"), rate=variables("text role"), stated=variables("text role")
    )
    sets_to_ask = [dimensions]
    if one_by_one:
        sets_to_ask = [
            dimensions.model_copy(update={"dimensions": {name: dimension}})
            for name, dimension in dimensions.dimensions.items()
        ]
    stated_schema = object_schema("stated", dimension={"type": "string", "enum": dimensions.names})

    def messages(part: str, person: Person, asked: DimensionSet) -> list[Message]:
        opening = system(prompt.render("system", dimensions=asked, persona=persona))
        return [opening, user(prompt.render(part, text=quoted(person.text), role=person.role))]

    async def rate_person(person: Person) -> Rated:
        subject = Subject(person.row_id, person.scene_id)
        values: tuple[float, ...] = ()
        for asked in sets_to_ask:
            rating = messages("rate", person, asked)
            reply = await respondent.record(RatingsReply, asked.schema_of_ratings(), rating, subject, "appraisal")
            values += values_of(reply, asked)
        stating = messages("stated", person, dimensions)
        stated = await respondent.record(_Stated, stated_schema, stating, subject, "appraisal")
        known = stated.dimension if stated.dimension in dimensions.names else None
        return Rated(person.id, person.row_id, person.scene_id, person.role, person.emotion, known, values)

    return Ratings(dimensions, [rated for rated in respondent.each("Rating", people, rate_person) if rated])


def analyse(ratings: Ratings, taxonomy: Taxonomy, other_run: Ratings | None = None) -> Probed:
    """Run every analysis on the ratings, and look for drift from `other_run` if there is one."""
    places = decoding.quadrants(ratings.emotions_with(1), taxonomy)
    prediction = decoding.predict(ratings, {name: name for name in places})
    levels = decoding.levels(ratings, places)
    parts = {
        "means": structure.means(ratings),
        **structure.components(ratings),
        "distances": structure.distances(ratings),
        "prediction": decoding.prediction_part(prediction),
        "levels": decoding.levels_part(levels, places),
        "near_emotions": contrasts.near_emotions(ratings, places),
        "stated": decoding.stated_against_used(ratings, prediction),
        "two_people": contrasts.two_people(ratings, taxonomy),
        "contradictions": contrasts.contradictions(ratings, taxonomy),
    }
    finding = decoding.finding(len(ratings.rows), prediction, levels)
    if other_run:
        drift = contrasts.drift(ratings, other_run)
        parts |= drift
        finding += f" {contrasts.drift_finding(drift)}"
    return Probed(finding, parts)
