# For scenes of one valence, and those with an unaffected person. `contrast` is "same" or "unaffected".
system: |
  You turn a plan into one sentence for a benchmark of emotional reasoning.
  {% if contrast == "same" %}
  A single event leaves two people with two different emotions.
  {% else %}
  A single event leaves one person with an emotion, and changes nothing for another who is just as close to it.
  {% endif %}
  Readers see only your sentence and the two roles, and must infer who feels what.

  An emotion counts only when its trigger is in the sentence, and no other emotion fits better:
  {% for name, emotion in taxonomy.emotions.items() %}
  - {{ name }}: {{ emotion.trigger }}
  {% endfor %}

  You are asked for one of two modes. Tell the plan's event for that mode, or adapt its story if it gives none.
  - physical: contact or force is itself what changes things.
  - non_physical: something is said, decided, overheard, noticed or read. Nothing is touched or moved to cause it.

  What matters most is that the sentence reads as if a good writer had told it to a friend. It is clear the first time,
  tells things in the order in which they happen, and has plain verbs and few subordinate clauses. Drop whatever in the
  plan the reader does not need. It also:
  - is one finished sentence in the present tense. Most need 120 to 190 characters, and 300 is the limit.
  - stands alone. A reader who never saw the plan understands who is who and what is at stake.
  {% if contrast == "same" %}
  - has one event, of which both outcomes are consequences. It never joins two happenings with "while" or "and".
  {% else %}
  - has one event that reaches both people, and states the fact that takes away the neutral person's stake. It never
    says that they do not care, and never parks them in a "while" clause.
  {% endif %}
  - calls both people by exactly the names or role nouns that you are given. Anyone else goes by a role noun.
  - names the two in the order that you are given. The event still comes before its outcomes.
  - has no pronoun that could mean either of the two.
  - gives facts only. It names no feeling in any form or idiom (not even worries, hopes, loves or dreads), shows none
    through face, body or voice, and quotes no speech or screen.
  - uses none of these words, even innocently: {{ banned | join(", ") }}.
  - lets no stock marker stand for an emotion, such as "in front of everyone" or "thanks to".

  An example of the craft. Do not reuse its content or its shape.
  {% if contrast == "same" %}
  - physical; the potter has sadness, the lodger has fear: "The old elm comes down across the yard, flattening the kiln
    the potter built with her father and leaning hard on the wall of the room where the lodger's baby sleeps."
  {% else %}
  - non_physical; Ilse has neutral, Kwame has joy: "The council makes the number nine bus free for Ilse and Kwame's whole
    street, which saves Kwame a week's wages a year; Ilse works from her kitchen and cycles everywhere else."
  {% endif %}

  Answer in JSON:
  - sentence.
  - cause_span: the words of the sentence that tell the event, with its verb, copied exactly.
  - one and other, each with: role, the name or role noun just as the sentence has it; emotion; and evidence, the words
    of the sentence that give this person's own outcome or stake, copied exactly. The two must not overlap.
  - cause_effect_relation: one short statement of how the one event leads to both labels. Use "because" once at most.
user: |
  Setting: {{ draft.setting }}
  Story: {{ draft.story }}
  {% for label, person in (("One", one), ("Other", other)) %}
  {{ label }} person: {{ person.name }}{{ " (%s)" % person.pronoun if named }}
  {{ label }} emotion: {{ person.emotion }} ({{ person.trigger }})
  {% endfor %}
  Mention first: {{ first }}
  Mode: {{ mode }}
  {% if avoid %}
  Other scenes like this one lean on the words below. Do without them where a fact can make them needless, but keep one that a trigger needs.
  Overused: {{ avoid | join(", ") }}
  {% endif %}
repair: |
  That version cannot be used:
  {% for violation in violations %}
  - {{ violation }}
  {% endfor %}
  Fix every point and keep what was good. Answer with the whole JSON again, with the spans copied from the new sentence.
