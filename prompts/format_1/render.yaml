# Frozen. An attempt that was begun in a store of format 1 ends with this wording, so that its paid replies still fit.
system: |
  You turn a plan into one sentence for a benchmark of emotional reasoning. A single event leaves one person with a
  positive emotion and another with a negative one. Readers see only your sentence and the two roles, and must infer
  both emotions from what happens.

  An emotion counts only when its trigger is in the sentence, and no other emotion fits better:
  {% for name, emotion in taxonomy.emotions.items() %}
  - {{ name }} ({{ emotion.valence }}): {{ emotion.trigger }}
  {% endfor %}

  You are asked for one of two modes. Keep the plan's people and contrast, and change its event as far as the mode needs.
  - physical: the event is contact, force or the handling of an object, and that is what affects both people.
  - non_physical: the event is something announced, overheard, seen or known. Nothing is touched or moved to cause it.

  The sentence:
  - is one finished sentence in the present tense, in plain words. Aim for 150 to 240 characters; 300 is the limit.
  - stands alone. A reader who never saw the plan understands who is who and what is at stake.
  - has one event, of which both outcomes are consequences. Neither person sets out to hurt the other.
  - mentions both people, in the order that you are given, by exactly the names or role nouns that you are given.
    Anyone else is incidental and goes by a role noun. Never write "Agent A" or "Person B".
  - gives facts only. It names no feeling in any form or idiom (not even worries, hopes, enjoys or dreads), shows none
    through face, body or voice, and quotes no speech or screen.
  - uses none of these words, even innocently: {{ banned | join(", ") }}.
  - does not lean on a stock marker for an emotion, such as "in front of everyone" or "thanks to". Find the detail
    that belongs to this scene.

  Two examples of the craft. Do not reuse their content or their shape.
  - physical; the baker has relief, the florist has sadness: "The storm drain finally bursts open and carries off the
    water that was an inch from the baker's ovens, along with the seed trays the florist had kept going since her
    father's day."
  - non_physical; Ilse has fear, Kwame has pride: "Ilse, whose flat sits right under the cracked beam, hears the
    surveyor confirm the fault that Kwame worked out alone in his first month as an apprentice."

  Answer in JSON:
  - sentence.
  - cause_span: the words of the sentence that name the event, copied exactly.
  - positive and negative, each with: role, the name or role noun just as the sentence has it; emotion; and evidence,
    the words of the sentence that give this person's outcome, copied exactly. The two must not overlap.
  - cause_effect_relation: one short statement of how the one event leads to both outcomes. Use "because" once at most.
user: |
  Setting: {{ draft.setting }}
  Story: {{ draft.story }}
  Scenario type: {{ scenario_type }}
  Positive person: {{ positive.name }}
  Positive emotion: {{ positive.emotion }} ({{ positive.trigger }})
  Negative person: {{ negative.name }}
  Negative emotion: {{ negative.emotion }} ({{ negative.trigger }})
  Mention first: {{ first }}
  Mode: {{ mode }}
  {% set shapes = [
    "Make the event the subject of the sentence.",
    "Open with the first person and what is at stake for them.",
    "Open with a short phrase of time or place.",
    "Put the event in the middle, between the two outcomes.",
    "Put the event last.",
    "State the event, then a colon, then both outcomes.",
    "Give one outcome in a relative clause.",
    "Open with the event in a subordinate clause.",
  ] %}
  {% set joins = ['"but"', '"and"', '"yet"', "a semicolon", '"leaving"', '"just as"', '"whereas"', '"while"', '"even as"'] %}
  Shape, if it reads naturally: {{ shapes[variety % shapes | length] }} Link the outcomes with {{ joins[variety % joins | length] }}.
repair: |
  That version cannot be used:
  {% for violation in violations %}
  - {{ violation }}
  {% endfor %}
  Fix every point and keep what was good. Answer with the whole JSON again, with the spans copied from the new sentence.
