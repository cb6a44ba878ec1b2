# Model-written examples for the guided style. Each event has an outcome for every emotion, so any pair
# of emotions has several examples in each mode. An outcome follows a person's name. It is written with
# he, his and him, which change to suit the person, so nobody else in it may have a pronoun.

# The draft chooses among these. A small model is sound only close to its examples, so the venues and the
# examples are all occasions where people are judged: there, one event plainly decides things for two.
venues: [
  a baking contest, a cooking competition, a barbecue contest, a talent show, a science fair, a spelling bee,
  an art competition, a dance competition, a singing contest, a band audition, a theater audition, a film festival,
  a fashion contest, a photography contest, a dog show, a cat show, a horse show, a flower show, a biology exam,
  a law exam, a history exam, a language exam, a scholarship contest, a driving test, an office awards night,
  a sales contest, an invention contest, an interior design contest, a wedding cake contest, a wedding dress contest,
  a costume contest, a craft fair, a knitting contest, a soccer tryout, a basketball tryout, a swimming race,
  a chess tournament, a video game tournament, a robot contest, a car show, a fishing contest, a poetry contest]

# Who may bring the event about, and how. These make it one that decides something: left free, the model puts cakes in
# an oven. The physical verbs only move a prop, since with real force the model loses the shared cause. Each word may
# take an s.
event_subjects: [judge, teacher, examiner, referee, coach, director, host, manager, inspector, organizer, jury]
event_verbs:
  physical: [hand, pin, tap, lift, hold, weigh, stamp, test, measure]
  non_physical: [announce, read, call, report, reveal, name, declare, post, explain]

# From a post to a venue.
stories:
  My sister borrowed my guitar and brought it back scratched.: a band audition
  My husband says I spend too much on our dog.: a dog show
  I told my mother that her dinners are bland and now she ignores me.: a cooking competition
  My parents took my phone because my grades dropped.: a history exam
  My roommate never cleans our apartment.: an interior design contest
  I argued with my brother about who visits our sick father.: a biology exam

physical:
  - setting: a pottery contest
    event: the judge taps each pot to test it for cracks
    outcomes:
      joy: gets a lovely set of brushes as a surprise gift
      pride: wins first prize with the bowl he spent months shaping
      relief: escapes being disqualified when his damaged pot holds
      gratitude: passes because a kind rival mended his pot for him
      excitement: learns that he will show his pot in a gallery next week
      anger: loses because a cheating rival scratched his pot on purpose
      sadness: loses the last pot he made with his late father
      fear: hears a crack and may now be thrown out of the contest
      disgust: sees the judge cruelly smash a small child's pot
      embarrassment: has his pot fall apart in front of the whole crowd
  - setting: a math exam
    event: the teacher hands back the marked papers
    outcomes:
      joy: finds a free ticket to his favorite movie tucked inside
      pride: earns the top grade after weeks of hard study
      relief: finds that he has not failed the course after all
      gratitude: passes because a generous friend tutored him every night
      excitement: finds that he is going to the national final next month
      anger: fails because the teacher unfairly blames him for cheating
      sadness: finds that his dream of becoming a pilot is gone forever
      fear: finds that he might lose his scholarship
      disgust: sees the teacher take a bribe to change a rich boy's grade
      embarrassment: has his terrible grade seen by the entire class
  - setting: a model bridge contest
    event: the judge loads heavy weights onto each bridge
    outcomes:
      joy: wins a wonderful box of chocolates by pure luck
      pride: sees the bridge he designed himself hold the most weight
      relief: is no longer in danger of coming last
      gratitude: stays in because a helpful stranger lent him some glue
      excitement: reaches the big final that he will play tomorrow
      anger: is put out because the dishonest judge doubles only his load
      sadness: sees his late grandfather's bridge broken beyond repair
      fear: sees that his bridge could collapse at any moment
      disgust: catches a parent bullying a little girl into giving up
      embarrassment: sees his bridge snap at once with everyone watching
  - setting: a vegetable show
    event: the steward pins ribbons on the winning baskets
    outcomes:
      joy: receives a beautiful hamper of his favorite treats
      pride: takes the gold ribbon for the pumpkin he grew himself
      relief: is spared the last place that would have cost him his plot
      gratitude: gets a ribbon because a neighbor kindly watered his plants
      excitement: wins a trip to the coast that starts this weekend
      anger: gets nothing because a selfish neighbor stole his best carrots
      sadness: gets nothing in the last show before his farm must close
      fear: gets no ribbon and now risks losing his only buyer
      disgust: learns that the winner poisoned an old widow's garden
      embarrassment: steps up by mistake as all the visitors stare

non_physical:
  - setting: a choir audition
    event: the director announces who will sing in the concert
    outcomes:
      joy: is given his favorite song as a lovely surprise
      pride: earns the solo after months of daily practice
      relief: learns that he will not be dropped after all
      gratitude: gets a place because a kind classmate coached him
      excitement: learns that he will sing in a famous hall next month
      anger: loses his part because the director unfairly favors a nephew
      sadness: learns that his last chance to sing with his friends is gone
      fear: learns that he may lose his scholarship without a part
      disgust: hears the director cruelly mock a disabled child
      embarrassment: is named the worst singer in front of the whole school
  - setting: a pie contest
    event: the host reads out the final scores
    outcomes:
      joy: wins a free dinner in the lucky draw
      pride: takes first place with a recipe he created himself
      relief: escapes the elimination that he was facing
      gratitude: goes through because a generous rival lent him an oven
      excitement: hears that he is going to bake on television tomorrow
      anger: comes last because a cheating rival put salt in his sugar
      sadness: hears that his late mother's recipe will never be served again
      fear: hears that he could be sent home in the next round
      disgust: learns that the winner stole the recipe from a blind baker
      embarrassment: has his zero score read out with everyone watching
  - setting: a tennis tryout
    event: the coach calls out the names for the team
    outcomes:
      joy: gets the wonderful news that he is paired with his best friend
      pride: wins the captain's place through a year of hard training
      relief: is no longer in danger of being cut
      gratitude: gets to play because a teammate gives up a spot to help him
      excitement: finds out that he will play in a huge stadium this weekend
      anger: is left out because a selfish teammate lied about him
      sadness: must miss the last match of his career through injury
      fear: realizes that he might be cut from the club next
      disgust: finds out that the coach took bribes from poor parents
      embarrassment: steps forward by mistake as the entire club stares
  - setting: a pilot's exam
    event: the examiner reports the results to the class
    outcomes:
      joy: receives a beautiful flying jacket as a gift
      pride: gets the top mark that he studied two years to reach
      relief: is spared the failure that would have ended his career
      gratitude: passes because a helpful friend shared some notes with him
      excitement: learns that he is about to fly alone for the first time
      anger: fails because the dishonest examiner changed his answers
      sadness: learns that his weak eyes have ended his dream forever
      fear: is warned that he risks being expelled
      disgust: overhears the examiner bullying a sick student into quitting
      embarrassment: has his silly mistake described before all the students

# How the code joins the clauses. The choice is seeded, and has nothing to do with the emotions.
frames:
  - When {event}, {first}, but {second}.
  - "{event}, so {first} and {second}."
  - After {event}, {first}, while {second}.
  - As {event}, {first}; {second}.
  - "{event}: {first}, yet {second}."
  - Once {event}, {first}, whereas {second}.
  - The moment {event}, {first}, and {second}.

# A small model often writes an outcome of the right valence but with no trigger in it. An outcome goes back
# for repair unless it matches one of its emotion's patterns, in the notation of the lexicon.
signs:
  joy:
    - free|gift|present|prize|treat|surprise|favorite|favourite|beautiful|lovely|delicious|wonderful|perfect|bonus|lucky|best
    - inherit~|upgrade~|reunite~|brand|sweetest|shiny|extra
  pride:
    - earn~|train~|practice~|practise~|study~|design~|build~|built|create~|master~|compose~|invent~|perfected
    - himself|herself|themselves|skill|skills|effort|efforts|talent|dedication|handmade|homemade
    - hard work|working
    - own hands|recipe|design|work|idea
    - he|she|they ... made|wrote|painted|baked|cooked|grew|spent|worked|prepared|planned|organized|raised|sewed|knitted
  relief:
    - spare~|escape~|avoid~|clear~|lifted|dropped|acquitted|harmless|safe|safely|unharmed|undamaged|intact|benign|survive~|recover~
    - no longer ... danger|risk|threat|facing|faces|trouble
    - after all
    - will|has|is|does|was not
    - false alarm
  gratitude:
    - kind|kindly|generous|generously|helpful|thoughtful|considerate|caring|sympathetic|donor|donated
    - help~|save~|rescue~|support~|defend~|comfort~|coach~|assist~|cover~ him|her|them|his|their
    - is helped|offered|lent|rescued|assisted
    - spoke|speaks|stood|stands|gave|gives up
    - paid for
    - friend|stranger|neighbor|volunteer|colleague|teammate|classmate|mentor ... help~|offer~|lend~|lent|give~|given|gave|donate~|pay~|share~|fix~
  excitement:
    - tomorrow|tonight|soon|upcoming|weekend|monday|friday|saturday|sunday
    - next|this week|month|year|summer|spring|winter|season
    - about|going to
    - will be|get|meet|travel|fly|perform|play|sing|star|go|start|join|take|have|see|visit|compete|attend|host|lead|show
    - hours|days|minutes away|from
  anger:
    - unfair|unfairly|selfish|selfishly|dishonest|deliberately|wrongly|wrongfully|falsely|unjustly|rude|rudely|greedy|corrupt
    - cheat~|lie~|steal~|stole|stolen|blame~|betray~|sabotage~|overcharge~|trick~|swindle~|rig~
    - take~ ... credit
    - break~ ... promise
    - without asking|permission
  sadness:
    - die~|dead|death|dying|late|funeral|goodbye|forever|gone|never|passed|last
    - beyond repair
    - cannot be saved|repaired|fixed
    - must close|miss|leave
    - lose~|lost|miss~|cancel~ ... job|home|chance|friend|friends|heirloom|memories
    - move~ away
    - no longer
    - lose~|ruined|destroyed ... only|beloved|old|childhood|cherished|favorite
  fear:
    - may|might|could|risk~|danger|threaten~|warn~|threat
  disgust:
    - cruel|cruelly|spite|racist|bribe|bribes|corrupt
    - steal~|stole|rob~|swindle~|poison~|starve~|mock~|bully~|abuse~|exploit~|scheme~|trick~|cheat~|beat~|kick~|taunt~|neglect~|scam~|embezzle~|mistreat~
  embarrassment:
    - everyone|everybody|crowd|audience|publicly|onlookers|spectators|staring|stare|watching|broadcast
    - in front of
    - whole|entire class|school|room|family|team|club|office|crew|staff|group|party|town|court|courtroom|queue|table
    - all the|his|her|their
    - full of
