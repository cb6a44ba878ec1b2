"""A model rates each person's situation, and the ratings are analysed (after CoRE, arXiv:2508.05880)."""

from collections.abc import Sequence

from pydantic import BaseModel

from chiaroscuro.evaluation.asking import Respondent
from chiaroscuro.evaluation.people import Person
from chiaroscuro.evaluation.probes import contrasts, structure
from chiaroscuro.evaluation.probes.dimensions import DimensionSet
from chiaroscuro.evaluation.probes.ratings import Rated, Ratings, RatingsReply, values_of
from chiaroscuro.evaluation.probes.result import Probed
from chiaroscuro.evaluation.significance import ALPHA
from chiaroscuro.pipeline.calls.request import object_schema
from chiaroscuro.prompts.loader import quoted, system, user, variables
from chiaroscuro.taxonomy.emotions import Taxonomy


class _Stated(BaseModel):
    dimension: str


def rate(respondent: Respondent, people: Sequence[Person], dimensions: DimensionSet, persona: str) -> Ratings:
    prompt = respondent.prompt(
        "appraisal", system=variables("dimensions persona"), rate=variables("text role"), stated=variables("text role")
    )
    opening = system(prompt.render("system", dimensions=dimensions, persona=persona))
    rating_schema = dimensions.schema_of_ratings()
    stated_schema = object_schema("stated", dimension={"type": "string", "enum": dimensions.names})

    async def one(person: Person) -> Rated:
        rating, stating = (
            [opening, user(prompt.render(part, text=quoted(person.text), role=person.role))]
            for part in ("rate", "stated")
        )
        values = values_of(
            await respondent.record(RatingsReply, rating_schema, rating, person.row_id, "appraisal"), dimensions
        )
        stated = (await respondent.record(_Stated, stated_schema, stating, person.row_id, "appraisal")).dimension
        known = stated if stated in dimensions.names else None
        return Rated(person.id, person.row_id, person.scene_id, person.role, person.emotion, known, values)

    return Ratings(dimensions, [rated for rated in respondent.each("Rating", people, one) if rated])


def analyse(ratings: Ratings, taxonomy: Taxonomy, other: Ratings | None = None) -> Probed:
    prediction = structure.predict(ratings)
    parts = {
        "means": structure.means(ratings),
        "components": structure.components(ratings),
        "distances": structure.distances(ratings),
        "prediction": structure.prediction_part(prediction),
        "stated": structure.stated_against_used(ratings, prediction),
        "two_people": contrasts.two_people(ratings, taxonomy),
        "contradictions": contrasts.contradictions(ratings, taxonomy),
    }
    if other:
        parts["drift"] = contrasts.drift(ratings, other)
    count = f"{len(ratings.rows):,} ratings"
    if prediction is None:
        return Probed(
            f"These {count} cannot tell whether ratings carry the emotion: too few emotions have enough scenes.", parts
        )
    accuracy = f"{prediction.accuracy:.0f}% right, against {prediction.chance:.0f}% by chance"
    if prediction.p >= ALPHA:
        return Probed(f"These {count} predict the emotion no better than guessing ({accuracy}).", parts)
    return Probed(
        f"These {count} predict the emotion ({accuracy}), most of all by {next(iter(prediction.used))}.", parts
    )
