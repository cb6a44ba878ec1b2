# Model-written examples for the guided style. Each event has an outcome for every emotion, so any pair
# of emotions has several examples in each mode. An outcome follows a person's name. It is written with
# he, his and him, which change to suit the person, so nobody else in it may have a pronoun.

# The draft chooses among these. A small model writes far sounder scenes where something is decided in public.
venues: [
  a baking contest, a cooking competition, a talent show, a science fair, a spelling bee, an art exhibition,
  a dance competition, a music festival, a theater audition, a film festival, a fashion show, a photography contest,
  a dog show, a horse show, a vet clinic, a pet adoption fair, a hospital clinic, a medical school, a dental school,
  a school prize day, a university exam hall, a college admissions office, a graduation ceremony, a driving test center,
  a job fair, an office awards night, a company sales meeting, a factory inspection, a bank loan office,
  a housing lottery, an apartment inspection, a house auction, a town council meeting, a small claims court,
  a lawyer's will reading, a wedding dress shop, a wedding cake contest, a birthday raffle, a holiday craft market,
  a charity auction, a church fundraiser, a community garden contest, a family talent night, a children's sports day,
  a soccer tryout, a swimming meet, a marathon finish line, a chess tournament, a video game tournament, a gym contest,
  a car repair garage, a car show, a train station, a travel agency, a hotel front desk, a restaurant inspection,
  a supermarket prize draw, a library writing contest, a radio quiz show, a summer camp]

# From a post to a venue.
stories:
  My sister borrowed my guitar and brought it back scratched.: a music festival
  My husband says I spend too much on our dog.: a dog show
  I told my mother that her cooking is bland and now she ignores me.: a cooking competition
  My parents took my phone because my grades dropped.: a school prize day
  My roommate never pays his share of the rent on time.: an apartment inspection
  I argued with my brother about who visits our sick father.: a hospital clinic

physical:
  - setting: a pottery class
    event: the teacher pulls the finished pots out of the kiln
    outcomes:
      joy: is handed a beautiful spare vase to keep for free
      pride: sees the bowl he spent weeks shaping come out perfect
      relief: finds that his pot has not cracked after all
      gratitude: finds that a classmate kindly mended his broken jug for him
      excitement: gets the piece that he will show in a real gallery next week
      anger: finds that a selfish classmate threw out his pot to make room
      sadness: finds the mug he made for his late father cracked beyond repair
      fear: spots a crack that could make him fail the whole course
      disgust: sees a parent smash a small child's pot out of spite
      embarrassment: has his lopsided mess held up in front of the whole class
  - setting: a town post office
    event: a clerk tips a sack of delayed mail onto the counter
    outcomes:
      joy: receives a surprise box of his favorite sweets
      pride: gets the diploma he earned through years of night classes
      relief: recovers the lost passport he was about to be fined over
      gratitude: finds that an old friend has sent money to cover his rent
      excitement: gets the tickets for the dream trip he takes tomorrow
      anger: discovers that his landlord has cheated him out of his deposit
      sadness: receives word that his childhood friend has died
      fear: gets a letter warning that he may lose his home
      disgust: catches a sorter stealing cash from an old widow's card
      embarrassment: has his private love poems spill out for the entire queue to read
  - setting: a village garden show
    event: a gust of wind tears the cover off the display table
    outcomes:
      joy: gets a lovely first view of the roses he likes best
      pride: sees the giant pumpkin he grew himself draw a crowd
      relief: sees that his seedlings have escaped the frost that threatened them
      gratitude: has his falling plants caught by a helpful stranger
      excitement: glimpses the rare orchid he will take home on Friday
      anger: sees that a rival has stolen his flowers and entered them
      sadness: loses the last rose from his grandmother's garden
      fear: stands under a loose pole that might crash down on him
      disgust: sees that a grower has been poisoning birds to protect a crop
      embarrassment: has his rotten cabbages exposed as all the neighbors stare
  - setting: a bicycle repair shop
    event: the mechanic wheels the repaired bikes out of the workshop
    outcomes:
      joy: gets his bike back with a shiny new bell as a gift
      pride: sees the wheel he built with his own hands spin perfectly
      relief: is spared the huge repair bill he was facing
      gratitude: finds that a generous neighbor has already paid for his repair
      excitement: can now set off on his big mountain tour this weekend
      anger: is charged double by the dishonest owner for work never done
      sadness: sees that the old bike he rode all his life cannot be saved
      fear: notices a worn brake that could fail on his steep ride home
      disgust: watches the owner swindle a blind customer over the bill
      embarrassment: falls off his bike at once before a shop full of customers
  - setting: an office moving day
    event: a mover pries open a jammed filing cabinet
    outcomes:
      joy: finds a forgotten envelope of birthday money inside
      pride: gets to show the award he won for his hard work
      relief: finds the missing receipt that clears him of theft
      gratitude: discovers that a coworker secretly finished his reports to help him
      excitement: finds the plans for the sunny office he moves into on Monday
      anger: finds proof that his boss took the credit for his work
      sadness: finds his only photos of his mother ruined by damp
      fear: glimpses a list showing that his job might be cut
      disgust: finds records of the manager robbing a children's charity
      embarrassment: has his silly diary tumble open with all his colleagues watching

non_physical:
  - setting: a school choir audition
    event: the director announces who will sing in the spring concert
    outcomes:
      joy: hears that he has been given his favorite song as a treat
      pride: earns the solo after months of daily practice
      relief: learns that he will not be dropped from the choir after all
      gratitude: gets a place because a kind classmate stayed late to coach him
      excitement: learns that he will sing in a famous hall next month
      anger: loses his part because the director unfairly favors a nephew
      sadness: learns that his last chance to sing with his old friends is gone
      fear: learns that he may lose his scholarship without a part
      disgust: hears the director cruelly mock a disabled child on the list
      embarrassment: is named as the worst singer in front of the whole school
  - setting: an airport gate
    event: the loudspeaker reports a change to the evening flight
    outcomes:
      joy: hears that he has been upgraded to first class for free
      pride: hears the new schedule he designed himself put to use
      relief: is no longer in danger of missing his connection
      gratitude: is offered a seat by a stranger who gives it up for him
      excitement: learns that he is only hours away from his dream holiday
      anger: learns that the airline sold his paid seat to someone richer
      sadness: will never get to say goodbye to his dying grandfather
      fear: realizes that his medicine could run out before he lands
      disgust: overhears a passenger scheming to trick an old man out of a seat
      embarrassment: has his booking blunder broadcast to a hundred staring passengers
  - setting: a restaurant staff meeting
    event: the owner reads out the results of the yearly review
    outcomes:
      joy: learns that he has won a free dinner in the staff draw
      pride: is named best cook for the menu he created himself
      relief: hears that the complaint threatening his job has been dropped
      gratitude: learns that a coworker spoke up for him and saved his bonus
      excitement: hears that he is going to cook abroad this summer
      anger: is blamed for a mistake that the manager made and lied about
      sadness: hears that the kitchen he has worked in for thirty years must close
      fear: is warned that he might be fired by the end of the week
      disgust: learns that the chef has been stealing tips from the poorest staff
      embarrassment: has his clumsiest mistake described while everyone turns to look
  - setting: an animal shelter
    event: the vet posts the latest news about the animals
    outcomes:
      joy: learns that the sweetest puppy is now his
      pride: reads that the stray he trained for months has passed every test
      relief: reads that his dog's suspected tumor is harmless
      gratitude: reads that a generous donor has paid for his cat's operation
      excitement: sees that he can bring his new kitten home on Saturday
      anger: sees that a worker broke a promise and gave his dog away
      sadness: reads that his old cat has died in the night
      fear: learns that his puppy may not survive the operation
      disgust: reads that an owner starved three dogs on purpose
      embarrassment: is shown to a room full of visitors as the one who left the cages open
  - setting: a town sports club
    event: the coach calls out the team for the final
    outcomes:
      joy: hears that he has been paired with his best friend
      pride: wins the captain's place through a year of hard training
      relief: hears that the ban hanging over him has been lifted
      gratitude: gets to play because a teammate gives up a spot to help him
      excitement: finds out that he is about to play in a huge stadium
      anger: is left out because a rival teammate lied about him
      sadness: must miss the last match of his career through injury
      fear: realizes that he risks a serious injury against the toughest rival
      disgust: finds out that the coach took bribes from poor parents
      embarrassment: steps forward by mistake with the entire club watching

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
    - win~|won|inherit~|upgrade~|reunite~|brand|sweetest|shiny|extra
  pride:
    - earn~|train~|practice~|practise~|study~|design~|build~|built|create~|master~|compose~|invent~|perfected
    - himself|herself|themselves|skill|skills|effort|efforts|talent|dedication|handmade|homemade
    - hard work|working
    - own hands|recipe|design|work|idea
    - he|she|they ... made|wrote|painted|baked|cooked|grew|spent|worked|prepared|planned|organized|raised|sewed|knitted
  relief:
    - spare~|escape~|avoid~|clear~|lifted|dropped|acquitted|harmless|safe|safely|unharmed|undamaged|intact|benign|survive~|recover~
    - no longer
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
