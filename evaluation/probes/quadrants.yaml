# Where emotions lie by valence and arousal, after Russell's circumplex (1980). The placing of the finer ones is ours.
# A taxonomy's own valence comes first, and an emotion that is not here has no quadrant.
positive:
  high: [joy, pride, excitement, happiness, amusement, elation, enthusiasm, delight, hope, interest, challenge, awe]
  low: [relief, gratitude, trust, contentment, calm, serenity, satisfaction, love, caring, admiration]
negative:
  high: [anger, fear, disgust, embarrassment, frustration, contempt, anxiety, nervousness, annoyance, envy, jealousy]
  low: [sadness, boredom, guilt, shame, disappointment, grief, loneliness, regret, remorse]
