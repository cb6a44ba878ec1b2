# How to read the outside sets that are known by name. Users give only the source.
#
# Describe any other set under `train.outside` with these keys. The CHIARO paper's others are ISEAR, CARER, TweetEval,
# SemEval-2018, XED, DailyDialog, EmotionX and MELD. An item counts if exactly one of its labels is in the taxonomy.
#   source          a file, or hf:NAME:CONFIG:SPLIT
#   text, label     columns, by name or by number from 1. Several labels in a cell are parted by , ; & or |
#   role            a column. Without it the role is "the speaker", as in the paper
#   label_names     names for labels that are numbers, from 0
#   mapping         the set's labels to yours
#   related_labels  also map GoEmotions' other labels, as the taxonomy says
#   where           only rows with these values, such as {language: en}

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
