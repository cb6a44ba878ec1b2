# What tells people from places and things in a sentence.

role_nouns: >
  gran grandad granddad
  accountant actor actress adult agent applicant apprentice architect artist assistant athlete attendant aunt author
  baby babysitter baker banker barber barista bartender boss boy boyfriend bride bridesmaid brother builder busker
  butcher buyer camper candidate captain caregiver caretaker carpenter cashier caterer chef child classmate cleaner
  clerk client coach colleague commuter competitor conductor contestant contractor cook counselor courier cousin
  coworker curator customer cyclist dad dancer date daughter dentist designer developer diner director doctor driver
  drummer editor electrician employee employer engineer entrant ex fan farmer father fiance fiancee fiancé fiancée
  firefighter flatmate florist friend gardener girl girlfriend godfather godmother granddaughter grandfather grandma
  grandmother grandpa grandparent grandson groom guard guest guide guitarist hairdresser hiker homeowner host hostess
  houseguest housemate husband in-law inspector instructor intern janitor jogger journalist judge kid landlady landlord
  lawyer librarian lifeguard man manager mechanic mentor midwife model moderator mom mother mum musician nanny neighbor
  neighbour nephew newcomer niece nurse officer organiser organizer owner painter parent partner passenger pastor
  patient pharmacist photographer pianist pilot player plumber porter potter principal producer professor pupil ranger
  receptionist referee relative reporter researcher resident rider rival roommate runner salesman scientist secretary
  seller server shopkeeper shopper sibling singer sister solicitor son spouse staffer stepbrother stepdad stepdaughter
  stepfather stepmom stepmother stepsister stepson stranger student supervisor surgeon swimmer tailor teacher teammate
  technician teen teenager tenant therapist toddler tourist trainee trainer traveler traveller tutor twin uncle usher
  vendor vet visitor volunteer waiter waitress widow widower wife woman worker writer

# Role nouns that fit nearly any setting, for the guided style to assign.
everyday_roles: >
  neighbor cousin student teacher nurse baker tourist volunteer intern plumber librarian cyclist gardener musician
  driver cashier painter tailor dentist florist mechanic photographer waiter farmer barber carpenter

# Given names that the dictionary also lists, so that only a list can tell at the start of a sentence.
common_names: >
  aaron adam ahmed aiden alan alex ali alice amanda amy ana andrew andy angela ann anna anne ben beth bob brian carl
  carla carlos carol casey charles charlie chloe chris claire clara colin dan dana daniel dave david derek diana diego
  eli elena elizabeth ella emily emma eric ethan eva evan fatima frank fred gary george grace greg hannah harry helen
  henry hope ian isaac ivan jack jacob jake james jamie jane jason jay jeff jen jenny jess jessica jill jim joe john
  jordan jose josh joy juan julia karen kate katie ken kevin kim laura lauren lee lena leo liam lily linda lisa lucas lucy
  luis luke maria mark mary matt max maya megan mia michael mike molly nancy nick nina noah nora oliver olivia omar oscar
  owen pat paul pete peter rachel raj riley rob robert rosa ruth ryan sam sara sarah sean sofia sophie steve sue susan
  taylor ted tim tina tom tony tyler victor zoe

titles: mr mrs ms miss mx dr prof professor sir coach aunt auntie uncle grandma grandpa officer nurse judge chef captain

# A capitalised phrase that holds one of these is a place, body or event.
place_words: >
  academy airlines airport airways arena avenue award awards bakery bank bar bay beach boulevard bowl bridge building
  cafe café canyon castle cathedral center centre championship church cinema city clinic club coast college company
  corp council county court creek cup day department diner drive elementary eve express fair falls farm fc festival fund
  gallery games garden gardens gate grill group gym hall harbor harbour high hill hills hospital hotel house inc
  institute island lake lane league library ltd mall marathon market middle motors mount mountain museum night north
  south east west new ocean office palace park pizza plaza port prize rescue restaurant river road room saint san school
  sea shop society square st stadium state station store street studio table team theater theatre tower trail united
  university valley ward week year zoo

not_people: >
  monday tuesday wednesday thursday friday saturday sunday january february march september october november december
  july christmas easter thanksgiving halloween hanukkah diwali eid ramadan passover lent valentine olympics god internet
  wi-fi wifi covid english spanish french german italian chinese japanese korean arabic hindi russian portuguese greek
  latin thai indian mexican american british irish polish dutch turkish vietnamese african asian european math maths
  mass vespers
  atlantic pacific arctic antarctic baltic mediterranean caribbean adriatic aegean alps alpine andes himalayas sahara
  africa america asia europe australia antarctica argentina austria belgium brazil britain canada chile china colombia
  cuba denmark egypt england ethiopia finland france germany ghana greece iceland india indonesia iran ireland italy
  jamaica japan kenya korea mexico morocco nepal netherlands nigeria norway pakistan peru philippines poland portugal
  russia scotland singapore spain sweden switzerland taiwan thailand turkey ukraine vietnam wales alaska arizona
  california colorado florida hawaii michigan ohio oregon texas utah vermont accra amsterdam athens atlanta bali bangkok
  barcelona beijing berlin boston broadway cairo cambridge chicago dallas delhi denver detroit dubai dublin edinburgh
  harvard hollywood houston istanbul kyoto lagos lima lisbon london madrid manchester melbourne miami milan montreal
  moscow mumbai nairobi nashville osaka oslo oxford paris portland prague rome seattle seoul shanghai stanford stockholm
  tokyo toronto vancouver vegas venice vienna yale yosemite adidas airbnb aldi amazon android apple boeing chevy
  chipotle coke costco craigslist deliveroo delta discord disney disneyland etsy excel facebook ferrari ford gmail google
  honda hulu ikea instagram kickstarter kindle kroger lego lidl lufthansa lyft microsoft minecraft monopoly netflix nike
  nintendo nissan pepsi pokemon reddit ryanair safeway samsung scrabble skype slack snapchat sony spotify starbucks subaru
  subway target teams tesco tesla ticketmaster tinder toyota twitch twitter uber venmo visa volvo walgreens walmart xbox
  yelp zillow zoom

# After these, "to X" or "from X" is a place.
travel_words: >
  trip flight flights train bus ferry ticket tickets road route way move moves moved moving fly flies flew flying travel
  travels traveled drive drives drove sail sails return returns go goes went going transfer transfers transferred
  relocates visit tour holiday vacation admission admitted accepted scholarship bound leaves departs heads arrives

# Words that cannot end a role or a sentence.
articles: a an the
determiners: my your his her their our its this that these those another each every one some
prepositions: >
  about above across after against among around as at before behind below beside between by during for from in inside
  into near of off on onto outside over through to toward towards under until upon with within without
connectives: and but or nor so yet while whereas when because although though if who whom whose which where once since
auxiliaries: is are was were has have had will would can could may might must should does did
attributive: >
  loud big small new old young little large long short last first next other same own late early very only good bad
  high low shared local nearby upcoming

# Names, titles and nouns that settle a person's pronoun.
female: >
  actress aunt bride bridesmaid daughter fiancee fiancée girl girlfriend godmother granddaughter grandma grandmother
  hostess lady landlady miss mom mother mrs ms mum niece sister stepdaughter stepmom stepmother stepsister waitress widow
  wife woman alice amanda amy ana angela ann anna anne beth carla carol chloe claire clara diana elena elizabeth ella emily
  emma eva fatima grace hannah helen jane jen jenny jessica jill julia karen kate katie laura lauren lena lily linda lisa
  lucy mara maria mary maya megan mia molly nancy nina nora olivia priya rachel rosa ruth sara sarah sofia sophie sue susan
  tina zoe
male: >
  boy boyfriend brother dad father godfather grandfather grandpa grandson groom husband man mr nephew salesman sir son
  stepbrother stepdad stepfather stepson uncle widower aaron adam ahmed aiden alan andrew ben bob brian carl carlos charles
  colin dan daniel dave david derek diego eric ethan evan frank fred gary george greg harry henry ian isaac ivan jack jacob
  jake james jason jeff jim joe john jose josh juan ken kevin leo liam lucas luis luke marco mark matt michael mike nick
  noah oliver omar oscar owen paul pete peter raj rob robert ryan sean steve ted tim tom tony victor

# Past tenses that do not end in -ed.
past_forms: >
  was were had did couldn't didn't wasn't arose ate awoke became began bent bit bled blew bore bought broke brought built
  came caught chose clung crept dealt drank drew drove dug fed fell felt fled flew flung forgave forgot fought found froze
  gave got grew heard held hid hung kept knelt knew laid leapt led left lent lit lost made meant met overheard paid ran
  rang rode rose said sang sank sat saw sent shook shone shot shrank slept slid sold sought sped spent spoke sprang spun
  stole stood struck stuck stung swam swept swore swung taught thought threw told took tore understood went withdrew woke
  won wore wrote
