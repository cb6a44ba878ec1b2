# Words and phrases that mark a post's topic. `ingest.exclude_topics` chooses among these. A bar parts the choices for
# one word. Punctuation counts as a space, so "r pe" also finds r*pe and r@pe.
topics:
  sexual_abuse:
    - rape|raped|rapes|raping|rapist|rapists|rapey|graped|grapist|r4pe|r4ped|rap3|rap3d|rped
    - r pe|ped|pist|ping
    - ra e|ed
    - molest|molests|molested|molesting|molester|molestation|groped|gropes|groping|incest|incestuous
    - sexual|sex abuse|abuser|assault|assaults|harassment|violence|predator|offender|offenders|trafficking|misconduct|coercion
    - sexually abuse|abused|abusing|abusive|assault|assaulted|assaulting|harass|harassed|harassing|coerced|exploited
    - abused|assaulted|harassed me|her|him|them sexually
    - seggsual|seggsually|xual|xually assault|assaulted|abuse|abused
    - csa|cocsa|csam|saed|roofied
    # By itself "sa" is a word of many languages, and the name of places.
    - of|about|for|my|his|her|their|the|an|was|is|been|got|being|to|not|and|after|tw|cw|past|childhood|attempted sa
    - experienced|survived|reported|committed|suffered|mention|mentions|involves|includes|warning sa
    - sa d|ed|ing|me|her|him|them|someone|survivor|survivors|victim|victims|trauma|allegation|allegations|case|charges
    - pedo|paedo|pedos|pedophile|paedophile|pedophiles|paedophiles|pedophilia|paedophilia|pedophilic|nonce
    - child|revenge|kiddie porn|pornography
    - child predator|predators
    - groomed|grooming me|her|him|by
    - was|being|been|got groomed
    - touch|touched|touches|touching me|her|him|them|us|kids|children inappropriately|sexually
    - inappropriately|inappropriate touch|touched|touching|touches
    - force|forced|forces|forcing himself|herself|themselves on|onto|upon
    - forced me|her|him|them to have sex
    - forced me|her|him|them into sex
    - nonconsensual sex
    - non consensual sex
  self_harm:
    - suicide|suicides|suicidal|suicidality|sewerslide|sewerslidal|unalive|unalived|unalives|unaliving|selfharm|selfharming
    - s icide|icidal
    - su cide|cidal
    - suic de|dal
    - un alive|alived|aliving
    - sewer slide
    - self harm|harmed|harming|harms|injury|injure|mutilation|deleted|deletion
    - kill|kills|killed|killing|off|offed|offing|hang|hanged|hung|hanging|harming myself|herself|himself|themselves|themself
    - kill|hang yourself|urself
    - cutting|cuts myself|herself|himself|themselves
    - used|started|starting|began|urge|urges to cut|hurt myself|herself|himself|themselves
    - threaten|threatens|threatened|threatening|tried|wanted|wanting to harm|hurt|cut myself|herself|himself|themselves
    - hurt|hurting|cut|harm|harmed myself|herself|himself|themselves on purpose
    - end|ends|ended|ending my|her|his|their life
    - end|ends|ended|ending|take|takes|took|taken|taking my|her|his|their own life
    - tried|attempted|attempt|trying|threatened|threatening to take my|her|his|their life
    - attempt|attempts on my|her|his|their own life
    - end|ending|ended it all
    - slit|slits|slitting|cut|cutting my|her|his|their wrist|wrists
    - intentional|intentionally|deliberate|deliberately|attempted overdose|overdosed|od
    - overdosed|overdose on purpose
    - tried|attempted|threatened to overdose|od
    - to|wanna|gonna|almost kms
    - kys
    - sh scar|scars|ing|ed|relapse|urges
    - history|past|struggle|struggled|struggles|struggling of|with sh
    - took|taken an overdose
# Where these occur, the words above mean something else. They are patterns over lower-case words and single spaces.
harmless:
  - suicide (squad|mission|sprints?|runs?|drills?|doors?|lanes?|pool|wings|sauce|blonde|boys|king|squeeze)
  - (social|career|political|financial|academic|professional|commercial|fashion|virgin) suicides?
  - (not|t|never) ((going|about|willing|want|trying) to |gonna )?kill(ing)? (myself|ourselves) (over|for|to|at|with|\w+ing)
  - kill(ing|s|ed)? \w+sel(f|ves) (\w+ing|at (work|the gym|\w+ job)|with work|to (make|pay|keep|get|provide|afford|finish))
  - (cutting|cuts?) \w+sel(f|ves) (off|out|short|some|a|an|on|while|shaving|by accident)
  - (accidentally|avoid|without|from) (cutting|harming|killing) \w+sel(f|ves)
  - hang(ing)? \w+sel(f|ves) out
  - (oilseed rape|rape (seed|oil|fields?))
  - grop(ed|es|ing) (for|around|about|along|blindly|in the dark|through|\w+ way|(the|my|his|her|their) \w+ for)
  - grop(ed|es|ing) the (floor|ground|wall|walls|carpet|table|shelf|air|dark|darkness)
  - csa (box|boxes|share|shares|farm|pickup|vegetables)
  - sa (bahay|akin|amin|kanya|kanila|mga|isang|labas|loob|trabaho)
  - (in|from|to|near|around|visit|visiting|left|rural|adelaide|wa|nsw) sa(?! (me|her|him|them|someone))
  - sa (tx|texas|australia|time|government|border)
  - sh (t|tty|it|itty|ts)
  - (the|an|that) end it all
  - (dog|dogs|cat|cats|horse|puppy|pet|trail|slope|well)( \w+){0,12} groom(ed|ing)
  - groom(ed|ing) (me|her|him) (to (take|be|become|succeed|run)|for)
# Common English words that are rare in other languages. English prose is about a third these.
english: >
  the and to of that it for with my i she he her his him they them their you we our this but not have has had be been
  were are at on from about would could when what because if just out up did didn don said told asked got there then
  after who which some very now than
