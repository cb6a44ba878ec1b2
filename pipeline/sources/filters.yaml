# Words and phrases that mark a post's topic. `ingest.exclude_topics` chooses among these.
topics:
  sexual_abuse: [
    rape, raped, rapes, raping, rapist, molest, molested, molesting, molester, molestation, groped, groping, incest,
    sexual abuse, sexually abused, sexually abusing, sexually abusive, sexual assault, sexually assaulted,
    sexually assaulting, sexual harassment, sexually harassed, sexually harassing, sex offender, pedophile, paedophile,
    pedophilia, child porn, revenge porn, groomed me, groomed her, groomed him, csa, sa'd, sa'ed]
  self_harm: [
    suicide, suicidal, self harm, self harmed, self harming, self harms, selfharm, kill myself, kill herself,
    kill himself, kill themselves, killed herself, killed himself, killed themselves, killing myself, killing herself,
    killing himself, cutting myself, cutting herself, cutting himself, end my life, end her life, end his life,
    took her own life, took his own life, take my own life, take her own life, take his own life, hanged himself,
    hanged herself, hung himself, hung herself, unalive, slit my wrists]

# Common English words that are rare in other languages. English prose is about a third these.
english: >
  the and to of that it for with my i she he her his him they them their you we our this but not have has had be been
  were are at on from about would could when what because if just out up did didn don said told asked got there then
  after who which some very now than
