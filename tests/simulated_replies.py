"""What the simulated endpoint says: well-formed scenes put together from word lists, with no meaning in them."""

import json
import random
import re

ROLES = "baker tenant cyclist nurse plumber student florist driver cousin librarian tailor farmer".split()
THIRD_PARTIES = "clerk manager courier referee steward foreman caretaker usher inspector conductor".split()
ADJECTIVES = """spare wooden antique folding rented borrowed painted narrow heavy second copper striped numbered sealed
    faded wrapped corner upstairs weekend winter morning evening northern coastal village plastic silver""".split()
THINGS = """ticket ladder parcel bicycle table permit locker canoe piano trailer banner kettle cabinet lantern tent
    contract recipe bench printer sofa telescope rug easel trolley fence boiler stall cabin van drum quilt""".split()
PLACES = """market harbor depot library station clinic bakery garage orchard gym museum ferry campsite laundry studio
    warehouse theater nursery canteen workshop courtyard hostel rink pier""".split()
ACTS = {
    "physical": "drops lifts shoves unlocks topples drags unloads bolts tips hauls".split(),
    "non_physical": "announces mentions lists confirms reports describes advertises recalls reveals".split(),
}
GAINS = "wins keeps receives secures finishes regains collects earns books inherits".split()
LOSSES = "loses misses forfeits surrenders misplaces damages owes abandons returns cancels".split()
FRAMES = [
    "When {cause}, {first}, but {second}.",
    "After {cause}, {first} and {second}.",
    "As {cause}, {first}; {second}.",
    "Once {cause}, {first}, whereas {second}.",
    "Because {cause}, {first}, yet {second}.",
    "The day {cause}, {first}, while {second}.",
    "Just as {cause}, {first}, though {second}.",
]
TRIGGERS = {
    "joy": "as a gift", "pride": "through hard work", "relief": "after all", "gratitude": "from a kind stranger",
    "excitement": "for next week", "anger": "to a dishonest dealer", "sadness": "forever", "fear": "and may owe more",
    "disgust": "to a cruel scheme", "embarrassment": "in front of everyone",
}  # fmt: skip
BREAKS = ("affect", "long", "span", "third_name", "order", "valence", "two_causes", "same_roles")


def answer(request, invalid_rate):
    rng = random.Random(json.dumps([request.get("seed"), request["messages"][-1]]))
    brief = "\n".join(message["content"] for message in request["messages"] if message["role"] == "user")
    schema = request.get("response_format", {}).get("json_schema", {}).get("schema")
    if not schema and (quoted := re.search(r"of this schema:\n(.*)$", brief)):
        schema = json.loads(quoted[1])
    if not schema:
        return _free_text(brief, rng)
    broken = rng.choice(BREAKS) if rng.random() < invalid_rate else None
    match schema.get("title"):
        case "draft":
            return json.dumps(_draft(schema, brief, rng))
        case "render":
            return json.dumps(_render(brief, rng, broken))
        case "setting":
            return json.dumps({"setting": f"a {rng.choice(ADJECTIVES)} {rng.choice(PLACES)}"})
        case "clauses":
            return json.dumps(_clauses(schema, rng, broken))
        case "correction":
            sentence, a, b = (json.loads(field(brief, label)) for label in ("Sentence", "Role A", "Role B"))
            for word in re.findall(r"- '(\w+)' names a feeling", brief):
                sentence = sentence.replace(f" {word}", "")
            return json.dumps({"sentence": sentence, "role_a": a, "role_b": b})
        case "variant":
            return json.dumps(_variant(brief, rng, broken))
    return json.dumps(_fill(schema, rng))


def field(brief, label):
    return re.search(rf"^{label}: (.*?)(?: \(.*\))?$", brief, re.M)[1]


def _thing(rng):
    return f"the {rng.choice(ADJECTIVES)} {rng.choice(THINGS)} at the {rng.choice(PLACES)}"


def _cause(rng, mode):
    return f"a {rng.choice(THIRD_PARTIES)} {rng.choice(ACTS[mode])} {_thing(rng)}"


def _people_in(brief):
    return ("one", "other") if "\nOne person: " in brief else ("positive", "negative")


def _draft(schema, brief, rng):
    positive, negative = rng.sample(ROLES, 2)
    story = f"Something happens to {_thing(rng)}."
    people = _people_in(brief)
    roles = {f"{person}_role": f"the {role}" for person, role in zip(people, (positive, negative), strict=True)}
    draft = {"setting": f"A day at the {rng.choice(PLACES)}.", **roles, "story": story}
    draft |= {f"{mode}_event": _cause(rng, mode) for mode in ACTS if f"{mode}_event" in schema["properties"]}
    for valence in people:
        if f"{valence}_way" in schema["properties"]:
            draft[f"{valence}_way"] = _way(brief, valence, rng)
    return draft


def _way(brief, valence, rng):
    emotion = re.search(rf"^{valence.title()} emotion: (\w+)", brief, re.M)
    dealt = emotion and re.search(rf"^Way for {emotion[1]}: (.*)", brief, re.M)
    invented = f"{rng.choice(THIRD_PARTIES)} {rng.choice(GAINS + LOSSES)} {rng.choice(ADJECTIVES)} {rng.choice(THINGS)}"
    return dealt[1] if dealt else invented


def _render(brief, rng, broken):
    people = {}
    for valence, verbs in zip(_people_in(brief), (GAINS, LOSSES), strict=True):
        role = field(brief, f"{valence.title()} person")
        emotion = field(brief, f"{valence.title()} emotion")
        people[valence] = {"role": role, "emotion": emotion, "evidence": f"{role} {rng.choice(verbs)} {_thing(rng)}"}
    first, second = people.values()
    if (field(brief, "Mention first") != first["role"]) != (broken == "order"):
        first, second = second, first
    ending = {
        "affect": rng.choice([" and feels happy", " and looks flustered", " and rolls her eyes"]),
        "long": " and then waits" * 15,
        "third_name": " until Bartholomew arrives",
    }.get(broken, "")
    cause = _cause(rng, field(brief, "Mode"))
    sentence = rng.choice(FRAMES).format(cause=cause, first=first["evidence"], second=second["evidence"] + ending)
    relation = "The one event settles both outcomes."
    match broken:
        case "span":
            cause = "something quite different occurs"
        case "valence":
            first["emotion"] = second["emotion"]
        case "same_roles":
            first["role"] = second["role"]
        case "two_causes":
            relation = "One gains because of the event, and the other loses because of the weather."
    return {"sentence": sentence, "cause_span": cause, **people, "cause_effect_relation": relation}


def _clauses(schema, rng, broken):
    clauses = {"event": _cause(rng, rng.choice(list(ACTS)))}
    for key in (key for key in schema["properties"] if key != "event"):
        link, role, emotion = re.match(r"(\w+) (.*) feels (\w+)", key).groups()
        verb, ending = rng.choice(GAINS if link == "so" else LOSSES), "happily" if broken else TRIGGERS.get(emotion, "")
        clauses[key] = f"{role} {verb} {_thing(rng)} {ending}"
    return {key: clauses[key] for key in schema["properties"]}


def _variant(brief, rng, broken):
    a, b = field(brief, "Person 1"), field(brief, "Person 2") if "Person 2" in brief else "a clerk"
    ending = " with joy and pride and anger and fear" if broken else ""
    said = ", and says that it is fine" if "conflicted" in brief else " and smiles"
    return {"sentence": f"When {_cause(rng, 'physical')}, {a} takes {_thing(rng)}{said}, while {b} frowns{ending}."}


def _fill(schema, rng):
    if "enum" in schema:
        return rng.choice(schema["enum"])
    match schema["type"]:
        case "object":
            return {name: _fill(inner, rng) for name, inner in schema["properties"].items()}
        case "array":
            return [_fill(schema["items"], rng) for _ in range(schema.get("minItems", 5))]
        case "boolean":
            return rng.random() < 0.8
        case "integer":
            return rng.randint(schema.get("minimum", 1), schema.get("maximum", 5))
    return f"{rng.choice(GAINS)} {_thing(rng)}"


def _free_text(brief, rng):
    if "AGENT A" in brief:
        return f"AGENT A: {rng.choice('ABCDE')}\nAGENT B: {rng.choice('ABCDE')}"
    return _thing(rng)


def synthetic_post(number):
    """A distinct English-looking post for each number."""
    rng = random.Random(number)
    cue = rng.choice(["She thanked me", "It was in front of them", "I was worried", "That was unfair", "We had fun"])
    lines = [f"My {rng.choice(ROLES)} {rng.choice(GAINS + LOSSES)} {_thing(rng)} and I said so." for _ in range(5)]
    return {"id": f"p{number}", "title": f"AITA for taking {_thing(rng)}?", "selftext": f"{' '.join(lines)} {cue}."}


def synthetic_rows(number, rng, pair=None, names=None, a_is_positive=None, positive_first=None):
    """The two flat rows of a scene. What is not given is drawn at random, so nothing is confounded."""
    emotions = list(TRIGGERS)
    pair = pair or (emotions[number % 5], emotions[5 + number // 5 % 5])
    names = names or [
        "".join(rng.choices(["ba", "ko", "mi", "ru", "ze", "ta", "lo", "ni"], k=4)).title() + end for end in "kx"
    ]
    a_is_positive, positive_first = (
        rng.random() < 0.5 if given is None else given for given in (a_is_positive, positive_first)
    )
    rows = []
    for mode in ACTS:
        cause = _cause(rng, mode)
        evidence = [f"{name} {rng.choice(GAINS + LOSSES)} {_thing(rng)}" for name in names]
        first, second = evidence if positive_first else evidence[::-1]
        row = {"id": f"x{number}-{mode[0]}", "scene_id": f"x{number}", "version": mode, "cause_span": cause}
        row["sentence"] = rng.choice(FRAMES).format(cause=cause, first=first, second=second)
        for side, index in zip("ab", (0, 1) if a_is_positive else (1, 0), strict=True):
            row |= {f"agent_{side}_role": names[index], f"generation_emotion_{side}": pair[index]}
            row[f"evidence_{side}"] = evidence[index]
        rows.append(row | {"cause_effect_relation": "The one event settles both outcomes."})
    return rows


def knowing(rows, knows=lambda model: True):
    """A script under which the models that `knows` names answer these rows' questions rightly."""
    by_sentence = {json.dumps(row["sentence"], ensure_ascii=False): row for row in rows}

    def script(request):
        question = request["messages"][-1]["content"]
        if "<letter>" not in question or not knows(request["model"]):
            return None
        if row := by_sentence.get(re.search(r"(?m)^Text: (.*)", question)[1]):
            lines = []
            for side, options in zip("AB", question.split("The options:")[1:], strict=True):
                label = row[f"generation_emotion_{side.lower()}"]
                letter = options[options.index(f") {label}") - 1]
                lines.append(f"AGENT {side}: {letter}")
            return "\n".join(lines)
        return None

    return script


def habitual(own_words=False):
    """A script for a writer that marks each emotion with a word, and takes up the next whenever one is named.

    The emotions go through one vocabulary, each in its own order. With `own_words` no two ever share a word.
    """
    vocabulary = [f"{a}{b}{c}" for a in ("zu", "qi", "xo", "vy") for b in "bdgkmnpt" for c in ("ax", "ov", "ub")]

    def script(request):
        brief = request["messages"][1]["content"]
        if request["response_format"]["json_schema"]["name"] != "render":
            return None
        named = set(re.split(r", | ", field(brief, "Overused"))) if "Overused:" in brief else set()
        reply = json.loads(answer(request, 0))
        for person in (reply["positive"], reply["negative"]):
            order = random.Random(person["emotion"]).sample(vocabulary, len(vocabulary))
            ending = person["emotion"][::-1][:4] if own_words else ""
            words = (word + ending for word in order)
            habit = next(word for word in words if word not in named)
            reply["sentence"] = reply["sentence"].replace(person["evidence"], f"{person['evidence']} by {habit}")
        return json.dumps(reply)

    return script
