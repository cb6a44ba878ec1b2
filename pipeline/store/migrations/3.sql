-- When a worker agreed and when they finished, and how many items they were given at first. Unknown for earlier ones.
ALTER TABLE workers ADD COLUMN began REAL;
ALTER TABLE workers ADD COLUMN ended REAL;
ALTER TABLE workers ADD COLUMN first_batch INTEGER NOT NULL DEFAULT 0;
ALTER TABLE workers ADD COLUMN withdrew INTEGER NOT NULL DEFAULT 0;
-- Derived from their checks, like a scene's standing.
ALTER TABLE workers ADD COLUMN failed INTEGER NOT NULL DEFAULT 0;
-- Until now an id was stored before its worker agreed. Those who never did have no answers, and are forgotten.
DELETE FROM links WHERE person IN (SELECT name FROM workers WHERE consent ISNULL);
DELETE FROM assignments WHERE annotator IN (SELECT name FROM workers WHERE consent ISNULL);
DELETE FROM checks WHERE worker IN (SELECT name FROM workers WHERE consent ISNULL);
UPDATE workers SET external_id = name WHERE consent ISNULL;

-- The people whose answers do not count. The maintainer's word outweighs the checks, but not a withdrawal.
DROP VIEW withdrawn;
CREATE VIEW voided AS
SELECT name AS person, 'withdrew from the study' AS reason FROM workers WHERE withdrew
UNION ALL
SELECT name, 'failed the check items' FROM workers WHERE failed AND NOT withdrew AND name NOT IN (SELECT person FROM voids)
UNION ALL
SELECT person, reason FROM voids v WHERE voided AND number = (SELECT max(number) FROM voids WHERE person = v.person)
    AND person NOT IN (SELECT name FROM workers WHERE withdrew);

-- The item that each person was shown last on the page.
CREATE TABLE on_screen (person TEXT PRIMARY KEY, item_id TEXT NOT NULL, since REAL NOT NULL);

-- The scene that a reply is about, so that a takedown finds it. An attempt has the id of the scene that may come of it.
ALTER TABLE calls ADD COLUMN scene_id TEXT;
-- Until now a retelling was known only by what the probes added to its version's id.
UPDATE calls SET scene_id = coalesce(
    (SELECT id FROM attempts WHERE id = subject),
    (SELECT scene_id FROM versions WHERE id = subject),
    (SELECT scene_id FROM versions
     WHERE id = replace(replace(replace(subject, '-explicit', ''), '-conflicted', ''), '-mirrored', ''))
);

-- The words of a failed attempt that a stopped run's message quotes, so that a takedown can take them out of it.
CREATE TABLE quotes (run INTEGER NOT NULL REFERENCES runs, attempt_id TEXT NOT NULL, text TEXT NOT NULL);
-- Until now the quote was whatever followed the attempt's id.
INSERT INTO quotes
SELECT runs.number, attempts.id, substr(stopped, instr(stopped, '`).') + 3)
FROM runs JOIN attempts ON instr(stopped, attempts.id || '`).') WHERE stopped LIKE '%`). %';

-- What an attempt's draft is told of ways. It is NULL in an attempt that was begun in an earlier format.
ALTER TABLE attempts ADD COLUMN ways TEXT;
-- A topic is kept among the posts, in the state 'topic', so that an attempt refers to either in the same way.
ALTER TABLE scenes ADD COLUMN topic TEXT;

-- The slots up to here were planned from the seed alone, which a release states. Later ones draw on the secret.
INSERT INTO meta SELECT 'last_public_slot', coalesce(max(id), 0) FROM slots;
-- The lettered options that an imported scene came with, and whether its set kept its labels hidden.
ALTER TABLE scenes ADD COLUMN given_options TEXT;
ALTER TABLE scenes ADD COLUMN given_hidden INTEGER NOT NULL DEFAULT 0;
-- The emotions that an item offers for A and for B. It is NULL in an older item, which offers the taxonomy's.
ALTER TABLE items ADD COLUMN options TEXT;

-- What a preview or a pilot wrote from. These have no attempt, and a takedown must find their replies too.
CREATE TABLE trials (attempt_id TEXT PRIMARY KEY, post_id TEXT NOT NULL);
-- Hashes of a few runs of words of each erased post, by which a part of it is known if it comes again.
CREATE TABLE erased_runs (post_id TEXT NOT NULL, hash INTEGER NOT NULL, PRIMARY KEY (post_id, hash)) WITHOUT ROWID;
