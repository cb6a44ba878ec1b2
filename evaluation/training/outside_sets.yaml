# How to read the outside sets that are known by name. Users give only the source.

# Demszky et al., 2020. The authors' TSV files have no header; the Hub's copy names its columns.
goemotions:
  text: [text, "1"]
  label: [labels, "2"]
  label_names: [
    admiration, amusement, anger, annoyance, approval, caring, confusion, curiosity, desire, disappointment,
    disapproval, disgust, embarrassment, excitement, fear, gratitude, grief, joy, love, nervousness, optimism, pride,
    realization, relief, remorse, sadness, surprise, neutral,
  ]

# Sabour et al., 2024: the emotional understanding part, in English.
emobench:
  text: scenario
  label: emotion_label
  where: {language: en}
