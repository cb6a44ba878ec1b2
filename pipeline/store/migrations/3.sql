-- The people whose answers do not count. "Withdrawn" is said of posts.
DROP VIEW withdrawn;
CREATE VIEW voided AS
SELECT person, reason FROM voids v WHERE voided AND number = (SELECT max(number) FROM voids WHERE person = v.person);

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
