# For small models, which follow examples far better than rules. The examples come between `system` and `user`.
draft_system: Name a public place or a contest that has to do with the story.
draft_user: "Story: {{ post }}"
system: Write one event and its two results. Name no feelings.
user: |
  {% if violations %}
  {{ violations | join(" ") }}
  {% endif %}
  Place: {{ setting }}
  {% if event %}
  Event: {{ event }}
  {% endif %}
# The JSON keys of the two outcomes. They are the last thing that the model reads before it writes each.
positive_key: so {{ name }} feels {{ emotion }} because
negative_key: but {{ name }} feels {{ emotion }} because
