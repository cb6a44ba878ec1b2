# What the leakage validator looks for. docs/validators.md explains the pattern notation.

# The published list (Bommana, Saim and Jiang, 2026), matched as written.
paper:
  terms: [
    happy, happily, joy, joyful, delighted, proud, pride, prideful, relieved, relief, grateful, gratitude, thankful,
    excited, excitement, eager, eagerly, sad, sadly, sorrow, sorrowful, angry, anger, furious, mad, enraged, fear,
    fearful, afraid, scared, terrified, guilty, guilt, regret, regretful, disgust, disgusted, disgusting, revolting,
    repulsed, embarrassed, embarrassment, ashamed, humiliated, shame, upset, annoyed, frustrated, dismayed,
    slumped shoulders, tight jaw, teary eyes, welling eyes, visibly, clearly, nervously, nods, smiles, frowns, glares,
    cries, screams, laughs, grins, claps, snatches, pumps, yanks, raises a fist, jumps for joy, throws up his hands]
  by_emotion:
    joy: [cheers]
    sadness: [sobs]

# Words that name a feeling. Each is matched in all the inflections of its kind.
feelings:
  verbs: >
    abhor adore aggravate agonize agonise amaze amuse anger annoy appall astonish astound bewilder brood crave
    dishearten delight demoralize depress despair despise detest devastate disappoint disconcert discourage disgust
    dismay distress dread elate embarrass embitter enjoy enrage enthuse envy exasperate excite exhilarate exult fear
    fluster fret frighten frustrate fume gladden gloat gratify grieve hate horrify humiliate incense infuriate
    intimidate irk irritate loathe mope mortify mourn nauseate outrage panic peeve perturb petrify regret rejoice relieve
    repulse resent revolt sadden scare seethe shame sicken startle sulk terrify thrill unnerve unsettle upset vex
    worry yearn
    appreciate bemoan begrudge cherish covet crow daunt deplore disenchant disillusion displease disquiet exalt gall hanker lament
    rankle revel rile rue savor savour
  adjectives: >
    afraid aghast angry antsy anxious apprehensive ashamed bashful blissful cheerful cheery chagrined chuffed cranky
    crestfallen dejected delightful desolate despondent disgruntled distraught doleful downcast downhearted eager
    ecstatic enthusiastic envious euphoric exuberant exultant fearful forlorn frantic fretful furious giddy glad gleeful
    gloomy glum grateful grumpy guilty happy heartbreaking heartbroken brokenhearted heartsick homesick hopeful hopeless
    hysterical impatient inconsolable indignant irate irritable jealous jittery joyful joyless joyous jubilant livid lonely
    mad melancholy miserable morose mournful nervous overjoyed panicky pleased prideful proud queasy regretful
    remorseful repulsive resentful rueful sad shameful sheepish smug sorrowful stoked sullen tearful teary thankful
    triumphant uneasy unhappy ungrateful wistful woeful appreciative abashed devastating disgusting shocked stunned
    offended overwhelmed flabbergasted spooked creeped pissed miffed bummed psyched
    aggrieved affronted discontent discontented dissatisfied malcontent contrite discomfited disconsolate
    dispirited dumbfounded distrustful edgy fraught heartened heartsore humbled incredulous irksome lovesick lovelorn
    nonplussed nostalgic optimistic pessimistic pensive plaintive rapturous reassured regrettable repentant sanguine
    satisfied somber sombre timid unamused unimpressed unenthusiastic upbeat wary worrisome wretched contented
    uncomfortable troubled bothered flattered gutted indebted jumpy longing yearning
  nouns: >
    agitation amazement amusement anguish annoyance anxiety apprehension awe bliss chagrin contempt contentment
    dejection desperation devastation disappointment disbelief disdain displeasure elation embarrassment enjoyment
    enthusiasm euphoria exasperation excitement exhilaration fright frustration fury glee gratitude grief guilt hatred
    heartache heartbreak hope horror humiliation indignation irritation jealousy joy jubilation misery mortification
    pleasure pride rage relief remorse repulsion resentment revulsion sorrow terror trepidation unease wrath
    admiration adoration affection ambivalence angst appreciation aversion consternation contrition disapproval
    discomfiture disgruntlement dissatisfaction distaste exultation fondness discomfort foreboding gratification ire misgiving
    nostalgia optimism pique qualm rapture repugnance satisfaction umbrage vexation woe

# Words that show a feeling through the body.
behaviour:
  verbs: >
    bawl blanch blush chuckle clap cower cringe cry exhale fidget flinch frown gape gasp giggle glare glower grimace
    grin groan guffaw gulp hyperventilate laugh nod pout quiver recoil retch scoff scowl scream shiver shriek shrug
    shudder sigh smile smirk sneer snicker sniffle snigger sob squeal squirm stammer swoon tremble wail weep whimper
    whoop wince
  adjectives: shaky
  nouns: laughter goosebump teardrop
  exact: visibly clearly snatches yanks pumps cheers

irregular:
  bite: bit bitten
  blow: blew blown
  break: broke broken
  catch: caught
  come: came
  creep: crept
  draw: drew drawn
  fall: fell fallen
  feel: felt
  fight: fought
  fly: flew flown
  freeze: froze frozen
  get: got gotten
  go: went gone
  grind: ground
  grow: grew grown
  hang: hung
  hide: hid hidden
  hold: held
  leap: leapt
  light: lit
  lose: lost
  make: made
  panic: panicked panicking
  rise: rose risen
  run: ran
  see: saw seen
  shake: shook shaken
  shine: shone
  sink: sank sunk
  spin: spun
  stand: stood
  stick: stuck
  sting: stung
  swell: swollen
  take: took taken
  throw: threw thrown
  weep: wept
  wring: wrung

classes:
  own: my your his her their our its 's
  self: myself yourself himself herself themselves
  eyes: eye eyes gaze
  brows: brow brows eyebrow eyebrows forehead
  lips: lip lips mouth
  cheeks: face faces cheek cheeks ears
  hands: hand hands fist fists finger fingers palm palms knuckles grip
  belly: stomach gut guts belly insides tummy
  colour: red pink scarlet crimson white pale hot ashen purple green gray grey colorless colourless
  become: go~ turn~ grow~ get~ is are was were feel~ become~ became

idioms:
  - over the moon
  - on cloud nine
  - in seventh heaven
  - on top of the world
  - walk~ on air
  - tickled pink
  - in high|low|good spirits
  - $own spirits lift~|soar~|sink~|rise~|fall~
  - down in the dumps
  - beside $self
  - on edge
  - on tenterhooks
  - on pins and needles
  - at $own wit|wits 's? end
  - see~ red
  - hit~ the roof
  - blow~ a fuse|gasket
  - lose~ $own temper|cool|nerve|composure
  - fly~ off the handle
  - fed up
  - freak~ ... out
  - gross~ ... out
  - stressed out
  - choke~ up
  - tear~|well~ up at|over|when|as
  - weight ... off $own shoulders|chest|mind
  - breathe~ easy|easier|freely
  - can|cannot|could|can't|couldn't hardly|barely|scarcely wait
  - can't|cannot|couldn't wait to|for
  - look~ forward to
  - want~|wish~ ... ground|floor|earth ... swallow~
  - want~ to disappear|vanish|die|hide
  - die~ inside
  - storm~|stomp~ off|out|away
  - cold feet|sweat
  - heavy|broken|sinking|pounding|racing heart
  - break~ $own heart
  - heart broken|sick|warming|wrenching|breaking
  - sick to $own stomach
  - butterflies in
  - self conscious|consciously|satisfied
  - feel~ so?|very?|really?|quite? awful|terrible|bad|good|great|wonderful|sick|hurt|small|stupid|foolish|silly|low|down|blue|lucky|blessed|betrayed|crushed|helpless|exposed|content|tense|sorry|uncomfortable|awkward|stressed|alone|safe|accomplished
  - in shock|agony
  - to $own surprise|satisfaction
  - with anticipation|longing
  - express~|voice~|convey~|share~|show~|signal~|register~|air~|vent~|hide~|swallow~ $own? deep?|great?|some?|mild?|open?|strong?|sincere? concern|concerns|thanks|surprise|alarm|shock|discomfort|doubt|doubts|reservations|sympathy|feelings|emotion|emotions|approval|love|hurt
  - is|are|was|were|seem~|look~|sound~ so?|very?|quite?|rather?|less?|not?|a? than?|little?|bit? content|uncomfortable|disturbed|touched|moved|shaken|stressed|tense|cross|hurt|sorry|bitter|alarmed|rattled|deflated|stung|calm by|with|about|at|that|over|,|.
  - taken aback
  - $become|seem~|look~ so?|very?|increasingly?|quite? concerned
  - concerned about|that|for|by|over|,
  - with|in|growing|rising concern
  - expresses|expressed|expressing|voiced|voicing
  - voices $own|a|an|some|how|that
  - is|are|was|were|seem~|look~ ill? at ease|peace
  - longs|longed|pines|pined|pining|itches|itching for|to
  - has|have|had $own heart set
  - take~ offense|offence|exception|comfort|heart
  - miss~ ... terribly|dearly|badly|sorely
  - wish~ he|she|they could|had|were
  - dream~ of|about
  - hope~ to|for|that|he|she|they
  - hoping|hoped
  - mixed|hard|hurt feelings
  - peace of mind
  - sense of loss|achievement|accomplishment|belonging|injustice|betrayal|doom
  - none too pleased|keen
  - relishes|relished|relishing the|his|her|their|every
  - keen to|on

body:
  - tears stream~|run~|roll~|fall~|well~|flow~|slide~|slid|spill~|prick~|fill~|form~|pour~|drip~|come~|start~|blur~|sting~|trickle~
  - in|into|to|of|back|with|through|shed~|wipe~|away|the|two|hot|many tears
  - $own tears
  - tear|tears ... $own $eyes|$cheeks
  - a|single tear ... fall~|roll~|slip~|slide~|escape~|run~
  - roll~|widen~|narrow~|avert~|lower~|squeeze~|dab~|wipe~|shut~|close~|rub~ at? $own $eyes
  - eye roll~
  - $eyes ... widen~|wide|narrow~|light~|shine~|sparkle~|twinkle~|gleam~|glisten~|well~|water~|brim~|sting~|burn~|blaze~|flash~|bulge~|dart~|mist~|soften~|harden~|darken~|roll~|glow~|pop~|fill~|wet|moist
  - wide|wet|misty|watery|shining|welling|narrowed|downcast|bright|starry|dewy $eyes|eyed
  - look|twinkle|gleam|glint|sparkle|fire|light|pain in $own $eyes
  - raise~|arch~|furrow~|knit~|lift~|quirk~|cock~|crease~|wrinkle~ ... $brows
  - $brows ... raise~|rise~|arch~|furrow~|knit~|shoot~|shot|crease~|lift~|wrinkle~|draw~
  - bite~|chew~|purse~|curl~|lick~|press~|cover~ ... $own lower?|bottom? $lips|tongue|cheek|nails
  - pursed|tight|curled|thin lips|lipped
  - $lips ... curl~|twitch~|purse~|tighten~|twist~|quirk~|curve~|thin~|dry|agape|drop~|hang~|fall~|open|part~
  - hand|hands|fingers ... over|to $own mouth|heart
  - open mouthed
  - clench~|grit~|grind~|gnash~|bare~|set~|tighten~ $own teeth|jaw|fist|fists|hands
  - clenched|gritted|tight|slack|balled teeth|jaw|jawed|fist|fists|throat
  - jaw|teeth ... drop~|clench~|tighten~|tight|set~|tense~|fall~|hang~|chatter~|grit~
  - wrinkle~|scrunch~|screw~|crinkle~ up? $own nose|face
  - nose|nostrils wrinkle~|flare~|crinkle~
  - $own $cheeks ... flush~|burn~|redden~|glow~|flame~|heat~|warm~|pale~|drain~|fall~|light~|brighten~|darken~|crumple~|harden~|soften~|twist~|contort~|drop~|tighten~
  - $cheeks $become ... $colour
  - go~|turn~|flush~ bright?|beet?|deep? pale|crimson|scarlet|ashen
  - red|white|ashen|stony|pale|long faced
  - red in the face
  - blood|color|colour|heat drain~|rush~|rise~|creep~|flood~ ... $cheeks|neck
  - look|looks|expression ... on|across|over $own face|faces
  - $own expression fall~|harden~|soften~|darken~|change~|turn~|sour~
  - make~|pull~ a face
  - bury~|hide~|cover~ $own face|head
  - head|face in|into $own hand|hands|palms
  - shake~|hang~|duck~|bow~|scratch~|toss~ $own head|heads
  - head ... held high
  - $own head spin~|reel~|droop~|swim~
  - $own heart ... sink~|race~|pound~|leap~|skip~|swell~|ache~|break~|drop~|hammer~|thump~|thud~|flutter~|soar~|melt~|lurch~|clench~|hurt~|jump~|sing~|twist~|squeeze~|shatter~|burst~|throb~|beat~
  - heart ... in $own throat|mouth|chest
  - ache|pang|pain|squeeze~|clutch~ in?|at? $own heart
  - pulse|heartbeat ... race~|quicken~|pound~|spike~|jump~|speed~
  - $own $belly ... drop~|sink~|churn~|lurch~|turn~|twist~|knot~|knots|clench~|flip~|tighten~|flutter~|heave~|roil~|plummet~|fall~
  - knot|knots|pit|fire|feeling|lump in|of $own $belly|throat|chest
  - turn~ $own stomach
  - $own throat|chest ... tighten~|tight|close~|constrict~|swell~|choke~|dry|catch~|heave~|ache~
  - clear~ $own throat
  - swallow~ hard|thickly
  - puff~ out?|up? $own chest
  - hold~ $own breath
  - breath catch~|hitch~|quicken~
  - deep|sharp|long|ragged breath
  - let~ out ... breath
  - $own voice ... crack~|break~|shake~|waver~|falter~|catch~
  - blood boil~|freeze~|curdle~
  - blood run~|go~|turn~ cold
  - skin|flesh crawl~|prickle~|creep~
  - down|up $own spine
  - hair|hairs ... stand~ on end
  - $own $hands ... shake~|clench~|sweat~|sweaty|clammy|tighten~|ball~|whiten~|twitch~
  - shaking|sweaty|clammy|white $hands|knuckled
  - wring~ $own hands
  - throw~ up? $own hands|arms
  - pump~|shake~|raise~|pound~|slam~|ball~|bang~ $own|a fist|fists
  - fist pump~
  - punch~ the air
  - high five~
  - cross~|fold~ $own arms
  - drum~|tap~|stamp~|stomp~|shuffle~ $own fingers|foot|feet
  - shoulders ... slump~|sag~|droop~|drop~|relax~|tense~|hunch~|loosen~|stiffen~|fall~|shake~
  - slump~|hunch~|sag~|droop~|square~ $own? shoulders
  - knees|legs ... weak|buckle~|shake~|wobble~|jelly
  - jump~|bounce~ up and down
  - beam~ at|with|proudly|broadly
  - he|she|they beam~|gag~|stiffen~|bristle~
  - beaming
  - freeze~ at|in $own?|the? sight|sound|place|spot|unexpected|tracks

# A match inside one of these is no violation.
innocent:
  - relief pitcher|pitchers|worker|workers|fund|funds|effort|efforts|agency|driver|shift|valve|map|supplies|teacher|crew|nurse|package|payment|grant|carving|camp|truck|convoy|check|program|cook|staff|work
  - tax|debt|disaster|pain|flood|famine|drought|rent|comic|bas|hurricane|earthquake|emergency relief
  - relieve~ ... of ... duty|duties|command|post
  - relieve~ the? pain|pressure|congestion|night|day
  - pumps the?|some?|more?|up?|out? gas|petrol|fuel|diesel|water|air|iron|milk|tire|tires|tyre|tyres|brakes|basement|cellar|oil|blood|septic
  - pumps up|out
  - gas|fuel|petrol|water|heat|sump|bike|breast|insulin|the|of|two pumps
  - pride parade|march|month|flag|festival|week|event|float
  - pride of lions|place
  - lion|lions|gay 's? pride
  - happy hour|birthday|meal|anniversary|holidays
  - happy new year
  - plead~|pled|find~|found|not guilty
  - find~|found ... guilty of
  - guilty plea|verdict|party
  - horror film|films|movie|movies|novel|story|game|show|section|festival|marathon
  - anger management
  - grief counselor|counsellor|counseling|counselling|group
  - anxiety medication|disorder|pills
  - panic button|room|bar|alarm
  - nervous system
  - terror attack|alert|suspect
  - hate crime|speech|mail
  - road rage
  - storm|fire|wildfire|blizzard|wind|war|battle rages
  - thrill ride
  - pleasure boat|cruise|craft
  - joy ride|stick
  - hope chest
  - turkish|afternoon delight
  - bomb|health|pregnancy|cancer scare
  - upset stomach|win|victory
  - stomach upset
  - upset~ the|a table|tray|cart|boat|vase|bucket|canoe|jug|glass|cup|pot
  - mad cow|hatter|scientist|dash|rush|libs
  - depressed area|economy|market|fracture
  - depress~ the button|pedal|lever|clutch|plunger
  - burn~|light~|of|the|some incense
  - incense stick|sticks|burner|smoke
  - paint|exhaust|toxic|gas|chemical|diesel|the|of|bleach|petrol|glue fumes
  - fume hood
  - sun|screen|headlight|window 's? glare
  - glare of|from|off
  - glaring error|errors|mistake|omission|gap|typo|flaw
  - clearly marked|labeled|labelled|printed|written|posted|visible|stated|signed|numbered|legible|audible
  - speak~|spoke|hear~|heard|see~|read~|write~|print~|mark~|label~|explain~ ... clearly
  - nod~ off
  - thunder claps|clap
  - clap of thunder
  - baby|infant|newborn 's? cry~
  - cry~ wolf|foul
  - far|battle|rallying cry
  - siren|sirens|alarm|kettle|tires|tyres|brakes|wind wail~|scream~|squeal~|shriek~
  - feedback|microphone|speaker|hinge|pig squeal~
  - floor|ground|bridge|building|walls|engine|train|elevator|lift tremble~|shudder~|groan~
  - weeping willow
  - laughing gas
  - gaping hole|gap|wound
  - blanch~ the? almonds|beans|vegetables|spinach|tomatoes
  - shaky ladder|table|bridge|connection|signal|video|footage|start|ground|railing|scaffold|stool
  - quiver of
  - brood of
  - frets on|of
  - guitar 's? fret|frets
  - peasant|tax|armed|a revolt
  - lonely road|planet|stretch|beach
  - the tears in the
  - uncomfortable chair|seat|bed|mattress|shoes|sofa|couch|bench|cot
  - the|their|hear~|loud|raised|two voices
  - customer|client|job|guest satisfaction
  - satisfaction survey|score|scores|rating|ratings|guarantee
  - teacher|staff|customer|employee|volunteer|art|music appreciation
  - the|a|two|of|some crow|crows
  - rooster|cock crow~
  - crow bar|bars
  - gall bladder|stone|stones
  - coveted
  - never|not|hasn't|hadn't bothered
  - can't|cannot|couldn't|not|never be bothered
  # A lasting condition shows no feeling.
  - whose|has|have|had|lifelong|childhood|severe|mild|$own a? stammer|stutter
  - machine|drain|engine|pump|printer|shredder|slot|pipe gulp~
  - the|tall|old pines
  - amazing|astonishing|astounding|overwhelming|aggravated

# Given names that are also feelings. They pass when written as names.
names: Joy Hope Bliss Glee Happy Merry Pride
# Beside these words, such a name is the feeling after all.
feeling_before: feel~ pure sheer such much utter great
feeling_after: fill~ flood~ wash~ spread~ surge~ swell~ overwhelm~ bubble~ radiate~ fade~
