"""Each validator, on versions that break its rule and on versions that only seem to."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chiaroscuro import Agent, Version, validate
from chiaroscuro.data import EXAMPLE_SCENES
from chiaroscuro.taxonomy.names import load_names
from chiaroscuro.validators.mend import mend
from chiaroscuro.validators.text import tokenize, words

from support import REPOSITORY, run

SENTENCE = "When the rope snaps, Ana keeps the boat, but Ben loses his oars."
NAMES = sorted(load_names())


def version(sentence=SENTENCE, roles=("Ana", "Ben"), emotions=("joy", "sadness"), evidence=(None, None), **fields):
    agents = [Agent(role=r, emotion=e, evidence=v) for r, e, v in zip(roles, emotions, evidence, strict=True)]
    return Version(sentence=sentence, agents=agents, **fields)


def codes(subject, profile="strict", of=None):
    found = validate(subject, profile=profile).violations
    return [f"{v.validator}/{v.code}" for v in found if of in (None, v.validator)]


FAULTS = {
    "valence/same_valence": version(emotions=("joy", "pride")),
    "valence/wrong_contrast": version(contrast="same"),
    "valence/unknown_emotion": version(emotions=("joy", "sadnes")),
    "leakage/affect_word": version(SENTENCE.replace("loses", "feared for")),
    "leakage/idiom": version(SENTENCE.replace("keeps the boat", "is over the moon")),
    "leakage/bodily_cue": version(SENTENCE.replace("loses his oars", "rolls his eyes")),
    "leakage/misspelt": version(SENTENCE.replace("loses his oars", "is embarassed")),
    "length/too_long": version(SENTENCE.replace("boat", "very " * 50 + "old boat")),
    "length/unfinished": version(SENTENCE[:-1]),
    "length/several_sentences": version(SENTENCE.replace(", but", ".")),
    "references/third_person": version(SENTENCE.replace("the rope snaps", "Oluwaseun cuts the rope")),
    "references/placeholder": version(SENTENCE.replace("his", "agent b's")),
    "references/missing_person": version(roles=("Ana", "the skipper")),
    "references/crowded": version(SENTENCE[:-1] + ", a guard waves, his aunt leaves, and a nurse arrives."),
    "spans/not_exact": version(cause_span="the cable snaps"),
    "spans/empty": version(cause_span=" "),
    "spans/whole_sentence": version(cause_span=SENTENCE[:-1]),
    "spans/same_evidence": version(evidence=("keeps the boat", "Ana keeps the boat")),
    "spans/other_person": version(evidence=("Ben loses his oars", "Ana keeps the boat")),
    "spans/no_event": version(SENTENCE.replace("When", "At the pier, when"), cause_span="At the pier"),
    "references/ambiguous_pronoun": version("The aunt tells the bride she has won.", ("the aunt", "the bride")),
    "style/quoted_speech": version(SENTENCE.replace("the rope snaps", 'a voice says "cut it loose"')),
    "style/past_tense": version("When the rope snapped, Ana kept the boat, but Ben lost his oars."),
    "language/not_english": version("Cuando la cuerda se rompe, Ana conserva la barca, pero Ben pierde los remos."),
    "roles/collision": version("The owner wins, but the rival owner loses.", ("the owner", "the rival owner")),
    "roles/cut_off": version("Ana wins, but the parent with a pram loses.", ("Ana", "the parent with a")),
    "roles/affect_word": version("Ana wins, but the clerk loses.", ("Ana", "the anxious clerk")),
    "roles/not_in_sentence": version(roles=("Ana", "the skipper")),
    "roles/empty": version(roles=("Ana", "")),
    "single_cause/two_causes": version(cause_effect_relation="Ana wins because of luck, Ben loses because of rain."),
}


def test_a_sound_version_passes_both_profiles():
    sound = version(evidence=("Ana keeps the boat", "Ben loses his oars"), cause_span="the rope snaps")
    assert codes(sound) == codes(sound, "paper") == []


@pytest.mark.parametrize("code", FAULTS)
def test_each_code_is_raised_and_documented(code):
    assert code in codes(FAULTS[code])
    assert f"`{code}`" in (REPOSITORY / "docs/validators.md").read_text()


def test_paper_applies_the_published_rules_and_no_more():
    published = {"valence/same_valence", "valence/unknown_emotion", "length/too_long", "references/third_person"}
    published |= {"valence/wrong_contrast", "spans/not_exact", "single_cause/two_causes"}
    assert {code for fault in FAULTS.values() for code in codes(fault, "paper")} == published
    assert codes("Joy pumps gas.", "paper") == ["leakage/banned_term"] * 2
    cheers = SENTENCE.replace("keeps the boat", "cheers")
    assert codes(version(cheers), "paper") != codes(version(cheers, emotions=("pride", "sadness")), "paper") == []
    assert codes(version(roles=("the tall man", "a tall man")), "paper") == ["roles/collision"]


@pytest.mark.parametrize(
    "text",
    [
        "She worries.", "He is WORRYING.", "She answers anxiously.", "He is happier.", "Her stomach dropped.",
        "Ana’s heart suddenly sinks.", "He is heart-broken.", "She can’t wait to go.", "He is greatful.",
        "She is over-the-moon.", "He is sad/angry.", "She feels Joy.", "Joy fills the room.", "He is ha\u200bppy.",
        "He pumps his fist.", "She  rolls  her\u00a0eyes.", "His face turns red.", "She sighs with relief.",
        "He relishes the win.", "She longs for home.", "He is keen to go.", "She voices her displeasure.",
    ],
)  # fmt: skip
def test_leaks_are_caught_however_they_are_written(text):
    assert codes(text, of="leakage")


@pytest.mark.parametrize(
    "text",
    [
        "Joy hands the key to Hope.", "The relief pitcher arrives.", "He pumps gas.", "The scarred table is sold.",
        "She exited the hall.", "He relived the match.", "The jury finds him guilty of fraud.", "She tears the page.",
        "The danger is past.", "The box is clearly labeled.", "A steel beam falls.", "The neighbour likes the colour.",
        "The heart monitor drops.", "He raises his hand to vote.", "She realised it.", "He has a keen eye.",
    ],
)  # fmt: skip
def test_innocent_uses_pass(text):
    assert not codes(text, of="leakage")


@pytest.mark.parametrize(
    "cause",
    [
        "the flight to Tbilisi leaves", "a shop in Kisumu shuts", "the Peugeot stalls", "Netflix cancels the show",
        "Maple Street floods on Monday", "her mother calls a plumber", "Mom calls", "the DJ plays a French song",
    ],
)  # fmt: skip
def test_places_brands_and_bystanders_are_no_third_person(cause):
    assert not codes(version(SENTENCE.replace("the rope snaps", cause)))


@given(st.sampled_from([*NAMES, "Xochitl", "Nkechinyere", "Dr. Okafor", "Ji-woo", "Mary Jane", "Đặng"]))
def test_a_third_name_counts_whatever_its_origin(name):
    scene = f"When {name} cuts the rope, Anu keeps the boat, but Bo loses his oars."
    assert codes(version(scene, ("Anu", "Bo"))) == ["references/third_person"]


@pytest.mark.parametrize(
    "roles",
    [("the older sister", "the younger sister"), ("Maya", "Maya's mother"), ("Mara", "Maya"), ("Will", "the stand-in")],
)
def test_roles_that_can_be_told_apart_pass(roles):
    assert not codes(version(f"Rain falls, so {roles[0]} wins, but {roles[1]} loses.", roles))


@given(st.text(), st.text(max_size=20), st.text(max_size=20))
def test_any_text_gets_a_report_whose_spans_lie_inside_it(sentence, role, span):
    subject = version(sentence, (role, "Ben"), cause_span=span)
    for violation in validate(subject).violations + validate(mend(subject)[0], profile="paper").violations:
        assert not violation.span or 0 <= violation.span[0] < violation.span[1] <= len(sentence) + 1


@pytest.mark.parametrize(
    "span",
    [
        "the rope snaps",
        "a friend cut the rope",
        "a dealer pour tea",
        "to cut a ramp",
        "the fair runs from June",
        "the blackout",
    ],
)
def test_an_event_may_be_told_in_any_form(span):
    assert not codes(version(f"After {span}, Ana keeps the boat, but Ben loses his oars.", cause_span=span))


def test_code_mends_quotes_spaces_and_near_miss_spans():
    sentence = "When the rope  snaps, Ana’s boat stays, but Ben loses his oars"
    mended, fixes = mend(
        version(sentence, evidence=("Ana's boat stays.", "Ben lose his oars"), cause_span="The rope snaps")
    )
    assert mended.sentence == "When the rope snaps, Ana's boat stays, but Ben loses his oars."
    assert [mended.cause_span, *(a.evidence for a in mended.agents)] == [
        "the rope snaps",
        "Ana's boat stays",
        "Ben loses his oars",
    ]
    assert len(fixes) == 5
    assert mend(mended) == (mended, [])
    assert mend(version(cause_span="a storm comes"))[0].cause_span == "a storm comes"


def test_the_pool_is_large_and_holds_no_lexicon_word():
    assert len(NAMES) >= 400
    assert not [name for name in NAMES if codes(f"It is {name}.") + codes(f"It is {name}.", "paper")]


def test_the_example_scenes_pass_strict_and_say_who_wrote_them():
    reports = run("validate", EXAMPLE_SCENES, "--json").lines
    assert len({re.sub("-[pn]$", "", report["id"]) for report in reports}) == 300
    assert EXAMPLE_SCENES.read_text().count("model-written") == 600


@given(st.text(alphabet="aT1s t'_-.,"))
def test_plain_and_accented_text_are_split_alike(text):
    assert tokenize(text) == tokenize(f"{text} é")[:-1]
    assert words(text) == words(f"{text} é")[:-1]


@pytest.mark.parametrize(
    "sentence",
    [
        "When the porter prises the crate open, Ana keeps the boat, but Ben loses his oars.",
        "When the rope snaps, Ana keeps her solo Atlantic crossing, but Ben loses his oars.",
        "When the rope snaps, Ana keeps her first Tasman crossing, but Ben loses his oars.",
        "When the rope snaps, Ana keeps the boat for early May, but Ben loses his oars.",
        "When a surgeon from Auckland cuts the rope, Ana keeps the boat, but Ben loses his oars.",
        "When the clerk, whose stammer slows the call, cuts the rope, Ana keeps the boat, but Ben loses his oars.",
        "When the clerk can't be bothered to tie the rope, Ana keeps the boat, but Ben loses his oars.",
    ],
)
def test_innocent_words_raise_no_alarm(sentence):
    assert codes(version(sentence)) == []


@pytest.mark.parametrize(
    ("sentence", "code"),
    [
        ("When May cuts the rope, Ana keeps the boat, but Ben loses his oars.", "references/third_person"),
        ("When the clerk tells May to go, Ana keeps the boat, but Ben loses his oars.", "references/third_person"),
        ("When the rope snaps, Ana keeps the boat, but Ben stammers over his oars.", "leakage/bodily_cue"),
        ("When the rope snaps, Ana keeps the boat, but Ben is bothered by his oars.", "leakage/affect_word"),
        ("When the rope snaps, Ana keeps the boat, but Ben is embarassed.", "leakage/misspelt"),
    ],
)
def test_their_guilty_neighbours_still_do(sentence, code):
    assert codes(version(sentence)) == [code]


def test_an_event_that_someone_hears_is_an_event():
    heard = version("Ben hears Ana report that the rope has snapped.", cause_span="Ana report")
    assert codes(heard, of="spans") == []
    assert codes(version(cause_span="the boat"), of="spans") == ["spans/no_event"]


@pytest.mark.parametrize(
    "sentence",
    [
        "Cuando se rompe la cuerda, Ana está contenta con el barco, pero Ben llora por sus remos.",
        "Quand la corde casse, Ana garde le bateau, mais Ben perd ses rames dans la rivière.",
        "Als das Seil reißt, behält Ana das Boot, während Ben seine Ruder verliert.",
        "Когда верёвка рвётся, Ана сохраняет лодку, а Бен теряет вёсла.",
        "绳子断了以后，安娜保住了船，而本失去了船桨。",
    ],
)
def test_another_language_is_reported(sentence):
    assert codes(version(sentence), of="language") == ["language/not_english"]


def test_foreign_names_and_dishes_are_english_enough():
    sentence = "When the crème brûlée burns, Özlem keeps the tiramisu, but Nguyễn loses his colourful programme."
    assert codes(version(sentence, roles=("Özlem", "Nguyễn")), of="language") == []
