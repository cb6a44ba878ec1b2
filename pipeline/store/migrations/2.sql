-- Facts are only ever added, and `standing.py` derives from them what counts.
-- `created` is NULL in a fact that format 1 kept without a time.

CREATE TABLE revisions (
    number INTEGER PRIMARY KEY,
    version_id TEXT NOT NULL REFERENCES versions (id),
    version TEXT NOT NULL,
    gold_a TEXT,                      -- the gold and the annotators' labels that a file brought
    gold_b TEXT,
    annotations TEXT NOT NULL,
    keeps_gold INTEGER NOT NULL,      -- answers to the revision before still count
    reason TEXT NOT NULL,
    created TEXT DEFAULT CURRENT_TIMESTAMP
);
CREATE INDEX revisions_by_version ON revisions (version_id);
-- Where a version has answers, format 1 wrote what followed from them over anything that was imported.
INSERT INTO revisions
SELECT v.number, v.id, v.version, iif(answered, NULL, gold_a), iif(answered, NULL, gold_b),
       iif(answered, '{}', annotations), 0, iif(imported, 'imported', 'built'), NULL
FROM (SELECT *, id IN (SELECT version_id FROM items JOIN answers ON item_id = items.id) AS answered FROM versions) v
JOIN scenes ON scenes.id = scene_id;

-- What the validators found in a scene, whose newest revision then was `revision`.
CREATE TABLE findings (
    number INTEGER PRIMARY KEY,
    scene_id TEXT NOT NULL REFERENCES scenes (id),
    revision INTEGER NOT NULL REFERENCES revisions,
    codes TEXT NOT NULL,
    own_rules INTEGER NOT NULL,       -- it breaks the project's own rules, and not only the packaged ones
    created TEXT DEFAULT CURRENT_TIMESTAMP
);
CREATE INDEX findings_by_scene ON findings (scene_id);
INSERT INTO findings
SELECT NULL, id, (SELECT max(number) FROM versions WHERE scene_id = scenes.id), reason, state = 'invalid', NULL
FROM scenes WHERE state IN ('accepted', 'invalid') AND reason NOTNULL ORDER BY number;

CREATE TABLE drops (
    number INTEGER PRIMARY KEY,
    scene_id TEXT NOT NULL REFERENCES scenes (id),
    dropped INTEGER NOT NULL,         -- 0 is a restoration, which also lifts the skips and rulings up to `last_answer`
    last_answer INTEGER NOT NULL,
    reason TEXT,
    created TEXT DEFAULT CURRENT_TIMESTAMP
);
CREATE INDEX drops_by_scene ON drops (scene_id);
INSERT INTO drops SELECT NULL, id, 1, 0, reason, NULL FROM scenes WHERE state = 'dropped' ORDER BY number;

ALTER TABLE answers ADD COLUMN revision INTEGER REFERENCES revisions;
-- Whether a skip leaves its scene out, as `review.skips` said when it was given.
ALTER TABLE answers ADD COLUMN leaves_out INTEGER NOT NULL DEFAULT 0;
UPDATE answers SET (revision, leaves_out) = (
    SELECT versions.number, items.state = 'skipped' FROM items JOIN versions ON versions.id = version_id
    WHERE items.id = item_id
);

-- How long it took, and for an answer from a file: a hash of the file's path, and the time that the file gives.
ALTER TABLE answers ADD COLUMN seconds REAL;
ALTER TABLE answers ADD COLUMN sheet TEXT;
ALTER TABLE answers ADD COLUMN given TEXT;

CREATE TABLE voids (
    number INTEGER PRIMARY KEY,
    person TEXT NOT NULL,
    voided INTEGER NOT NULL,          -- 0 undoes it
    reason TEXT NOT NULL,
    created TEXT DEFAULT CURRENT_TIMESTAMP
);
CREATE INDEX voids_by_person ON voids (person);
CREATE VIEW withdrawn AS
SELECT person, reason FROM voids v WHERE voided AND number = (SELECT max(number) FROM voids WHERE person = v.person);

CREATE TABLE workers (
    name TEXT PRIMARY KEY,
    external_id TEXT NOT NULL UNIQUE, -- the crowd platform's; it never leaves the store
    seen REAL NOT NULL,
    consent TEXT,                     -- the text that they agreed to
    finished INTEGER NOT NULL DEFAULT 0
);
-- A worker's practice and check items, whose gold is known. What is answered here makes no gold.
CREATE TABLE checks (
    worker TEXT NOT NULL REFERENCES workers,
    id TEXT NOT NULL,                 -- it looks like any item's
    version_id TEXT NOT NULL REFERENCES versions (id),
    practice INTEGER NOT NULL,
    right_labels INTEGER,             -- of two; NULL until it is answered
    PRIMARY KEY (worker, id)
);

-- An imported set's annotators are other people than the project's own, and come first.
CREATE TEMP TABLE everyone AS
SELECT DISTINCT 0 AS own, CAST(key AS INTEGER) AS number, 'imported:' || key AS name
FROM revisions, json_each(annotations)
UNION ALL SELECT 1, number, name FROM annotators;
DELETE FROM annotators;
INSERT INTO annotators (name) SELECT name FROM everyone ORDER BY own, number;
DROP TABLE everyone;

ALTER TABLE released ADD COLUMN revision INTEGER REFERENCES revisions;
ALTER TABLE released ADD COLUMN split TEXT;
UPDATE released SET
    revision = (SELECT number FROM versions WHERE id = version_id),
    split = (SELECT split FROM scenes WHERE id = scene_id);
CREATE INDEX released_by_scene ON released (scene_id);
-- The lettered options of a released scene, and how a release was made. Format 1 kept neither.
ALTER TABLE released ADD COLUMN options TEXT;
ALTER TABLE releases ADD COLUMN made TEXT;
CREATE TABLE retractions (
    version TEXT PRIMARY KEY REFERENCES releases (version), reason TEXT NOT NULL, created TEXT DEFAULT CURRENT_TIMESTAMP
);

-- Whether the scene came of a packaged narrative.
ALTER TABLE scenes ADD COLUMN sample INTEGER NOT NULL DEFAULT 0;
UPDATE scenes SET sample = NOT imported AND (state = 'sample' OR source_id IN (SELECT id FROM posts WHERE sample));
DELETE FROM meta WHERE key = 'own_sources' AND NOT EXISTS (SELECT 1 FROM posts WHERE NOT sample);
CREATE INDEX attempts_by_post ON attempts (post_id);

-- The words that an attempt is asked to do without. It is NULL in an attempt that was begun in format 1.
ALTER TABLE attempts ADD COLUMN avoid TEXT;
CREATE TABLE prompts (hash TEXT PRIMARY KEY, style TEXT NOT NULL, files TEXT NOT NULL);

CREATE TABLE runs (
    number INTEGER PRIMARY KEY,
    command TEXT NOT NULL,
    options TEXT NOT NULL,
    started TEXT NOT NULL,
    ended TEXT,                       -- NULL while it runs, and for good if it was killed
    exit_code INTEGER,
    stopped TEXT,
    flow_run TEXT,                    -- its name in Prefect
    calls INTEGER NOT NULL DEFAULT 0,
    tokens INTEGER NOT NULL DEFAULT 0,
    cost REAL NOT NULL DEFAULT 0,
    unpriced_calls INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE deeds (run INTEGER NOT NULL REFERENCES runs, what TEXT NOT NULL, count INTEGER NOT NULL, UNIQUE (run, what));

-- These two hold no facts. They keep what `standing.py` derived, so that it can be counted quickly.
CREATE TABLE standing (
    scene_id TEXT PRIMARY KEY,
    state TEXT NOT NULL,              -- accepted, invalid, skipped, rejected (in review), dropped or sample
    reason TEXT,
    split TEXT,
    gold_version TEXT,                -- the version whose gold stands for the scene
    gold_a TEXT,
    gold_b TEXT
) WITHOUT ROWID;
CREATE TABLE version_standing (
    version_id TEXT PRIMARY KEY,
    revision INTEGER NOT NULL,        -- its newest
    counts_from INTEGER NOT NULL,     -- the oldest revision whose answers count
    item_state TEXT,                  -- waiting, agreed, tiebreak, majority, disputed, skipped, ruled or dropped
    gold_a TEXT,
    gold_b TEXT,
    annotations TEXT NOT NULL
) WITHOUT ROWID;

ALTER TABLE scenes RENAME COLUMN split TO given_split;
ALTER TABLE scenes DROP COLUMN state;
ALTER TABLE scenes DROP COLUMN reason;
ALTER TABLE scenes DROP COLUMN gold_positive;
ALTER TABLE scenes DROP COLUMN gold_negative;
ALTER TABLE versions DROP COLUMN version;
ALTER TABLE versions DROP COLUMN annotations;
ALTER TABLE versions DROP COLUMN gold_a;
ALTER TABLE versions DROP COLUMN gold_b;
ALTER TABLE items DROP COLUMN state;
