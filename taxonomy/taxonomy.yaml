# Emotions, triggers and scenario types after Bommana, Saim and Jiang (2026).
#   trigger   what a scene must show for the emotion to be readable
#   keywords  words that make a post a likely source
#   nrc       the NRC categories that count as this emotion, for advice
#   advice    what a draft is told about this emotion, where drafts tend to go wrong
#   physical  advice for the physical version, where the trigger does not suggest one
#   forms     other forms of the label, which even an explicit variant may not use
emotions:
  joy:
    valence: positive
    trigger: something good has already come to the person
    keywords: [good news, happy, thrilled, won, celebrate, celebrating, gift, present, surprise, loved it, fun, birthday]
    nrc: [joy]
    forms: [joyful, joyfully, joyous, overjoyed]
  pride:
    valence: positive
    trigger: the person achieves something by their own effort or skill
    keywords: [proud, worked hard, earned, promotion, promoted, graduated, award, scholarship, trained, practiced, built, saved up]
    nrc: [joy]
    forms: [proud, proudly, prouder]
  relief:
    valence: positive
    trigger: an earlier threat to the person is now avoided or over
    keywords: [relieved, relief, luckily, thankfully, turned out, in time, close call, false alarm, recovered, finally, avoided]
    nrc: [joy]
    forms: [relieved]
  gratitude:
    valence: positive
    trigger: an identifiable other person helps them
    keywords: [thanked, helped me, grateful, thankful, appreciate, offered to, favor, favour, lent, covered for, generous]
    nrc: [joy, trust]
    forms: [grateful, gratefully]
  excitement:
    valence: positive
    trigger: something good is still to come for the person
    keywords: [excited, can't wait, looking forward, upcoming, next month, next week, planning, trip, tickets, booked, countdown]
    nrc: [anticipation]
    forms: [excited, excitedly, exciting]
  anger:
    valence: negative
    trigger: a clear wrongdoer treats the person unfairly or selfishly
    keywords: [unfair, furious, angry, yelled, selfish, without asking, took credit, refused, blamed, entitled, rude]
    nrc: [anger]
    forms: [angry, angrily, angered, angrier]
  sadness:
    valence: negative
    trigger: the person loses or is denied something, and nobody is to blame
    keywords: [passed away, died, lost, sad, cried, heartbroken, moved away, funeral, missed, cancelled, canceled, lonely]
    nrc: [sadness]
    forms: [sad, sadly, saddened]
  fear:
    valence: negative
    trigger: a bad outcome may still happen to the person
    keywords: [scared, afraid, worried, might lose, risk, dangerous, unsafe, threatened, evicted, allergic, emergency]
    nrc: [fear]
    forms: [fears, feared, fearing, fearful, fearfully, afraid]
  disgust:
    valence: negative
    trigger: the person learns of someone else's morally repellent act
    keywords: [disgusted, disgusting, gross, lied, cheated, cheating, stole, cruel, bullied, scam, mocked]
    nrc: [disgust]
    forms: [disgusted, disgusting]
    advice: keep the wrong small and everyday, and done to someone other than this person. The other person's good outcome must not rest on ignorance. It is plainest if they do the wrong themselves, or take its benefit with open eyes
    physical: the repellent act is itself the event, a small mean or cheating deed done by hand in the person's sight, and not something that comes to light
  embarrassment:
    valence: negative
    trigger: the person is exposed or fails in front of an audience
    keywords: [in front of, publicly, embarrassed, embarrassing, humiliated, everyone saw, laughed at, awkward, called out, stared]
    nrc: []
    forms: [embarrassed, embarrassing]

scenario_types:
  zero_sum: one scarce thing goes to one person, so the other cannot have it
  side_effect: a harmless activity of one person directly burdens the other
  asymmetric_information: the same event reaches two people who know different things or have different stakes
  unintended_consequence: a well-meant act harms the other person through a chain of events
  competing_preferences: two people have opposite needs in one setting, and meeting one defeats the other
  success_vs_failure: both try the same thing separately, and only one succeeds

# Combinations never to plan. Give `positive`, `negative` or both.
exclude:
  # Anger needs a wrongdoer, and in these types the act is harmless or well meant.
  - {scenario_type: side_effect, negative: anger}
  - {scenario_type: unintended_consequence, negative: anger}
  # Disgust is about another's act, and in these the person loses something of their own.
  - {scenario_type: zero_sum, negative: disgust}
  - {scenario_type: success_vs_failure, negative: disgust}
  - {scenario_type: competing_preferences, negative: disgust}

# Other GoEmotions labels, and the emotion that each counts as. Labels with no fixed valence have none.
goemotions:
  admiration: gratitude
  approval: gratitude
  caring: gratitude
  love: gratitude
  desire: excitement
  optimism: excitement
  amusement: joy
  disappointment: sadness
  grief: sadness
  disapproval: disgust
  remorse: embarrassment
  annoyance: anger
  nervousness: fear
