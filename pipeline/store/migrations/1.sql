CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);

CREATE TABLE posts (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,          -- a hash of the text
    state TEXT NOT NULL,              -- fresh, used or dropped
    sample INTEGER NOT NULL,          -- one of the packaged narratives
    cues TEXT NOT NULL,               -- the emotions whose keywords it holds
    external_id TEXT,
    origin TEXT NOT NULL,
    reason TEXT,
    title TEXT NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX posts_by_state ON posts (state, sample, cues);

-- MinHash bands of posts and of versions, for finding near-duplicates.
CREATE TABLE post_bands (band INTEGER, number INTEGER, PRIMARY KEY (band, number)) WITHOUT ROWID;
CREATE TABLE version_bands (band INTEGER, number INTEGER, PRIMARY KEY (band, number)) WITHOUT ROWID;

CREATE TABLE slots (
    id INTEGER PRIMARY KEY,
    state TEXT NOT NULL,              -- open, filled or retired
    slot TEXT NOT NULL
);
CREATE INDEX slots_by_state ON slots (state);

CREATE TABLE attempts (
    id TEXT PRIMARY KEY,              -- also the id of the scene that comes of it
    slot_id INTEGER NOT NULL REFERENCES slots,
    post_id TEXT NOT NULL REFERENCES posts (id),
    state TEXT NOT NULL,              -- open, accepted or discarded
    reason TEXT,
    versions INTEGER NOT NULL DEFAULT 0,
    first_pass INTEGER NOT NULL DEFAULT 0,
    repairs INTEGER NOT NULL DEFAULT 0,
    slot TEXT NOT NULL,
    outcome TEXT
);
CREATE INDEX attempts_by_slot ON attempts (slot_id, state);
CREATE INDEX attempts_by_state ON attempts (state, reason, versions, first_pass, repairs);

CREATE TABLE violation_counts (validator TEXT, code TEXT, count INTEGER NOT NULL, PRIMARY KEY (validator, code));

CREATE TABLE scenes (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    state TEXT NOT NULL,              -- accepted, invalid, skipped, rejected (in review), dropped or sample
    reason TEXT,
    imported INTEGER NOT NULL,
    positive TEXT NOT NULL,           -- the emotions asked for
    negative TEXT NOT NULL,
    gold_positive TEXT,
    gold_negative TEXT,
    a_is_positive INTEGER NOT NULL,
    positive_first INTEGER,
    named INTEGER,
    scenario_type TEXT,
    source_id TEXT,
    generator TEXT,
    prompt_hash TEXT,
    split TEXT
);

CREATE TABLE versions (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    scene_id TEXT NOT NULL REFERENCES scenes (id),
    mode TEXT,
    judge TEXT,
    gold_a TEXT,
    gold_b TEXT,
    annotations TEXT NOT NULL,
    version TEXT NOT NULL
);
CREATE INDEX versions_by_scene ON versions (scene_id, mode);

-- The ledger. Prompts are not kept: they can be rebuilt, and they hold post text.
CREATE TABLE calls (
    key TEXT PRIMARY KEY,
    subject TEXT NOT NULL,            -- the attempt or item that the call was for
    stage TEXT NOT NULL,
    model TEXT NOT NULL,
    finish TEXT NOT NULL,
    prompt_tokens INTEGER NOT NULL,
    cached_tokens INTEGER NOT NULL,
    completion_tokens INTEGER NOT NULL,
    cost REAL,
    created TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
    text TEXT NOT NULL
);
CREATE INDEX calls_by_subject ON calls (subject);

-- Running totals, so that `status` need not read the ledger.
CREATE TABLE call_totals (
    stage TEXT, model TEXT, calls INTEGER, prompt_tokens INTEGER, cached_tokens INTEGER, completion_tokens INTEGER,
    cost REAL, unpriced INTEGER, PRIMARY KEY (stage, model)
);
CREATE TRIGGER count_call AFTER INSERT ON calls BEGIN
    INSERT INTO call_totals
    VALUES (new.stage, new.model, 1, new.prompt_tokens, new.cached_tokens, new.completion_tokens,
            coalesce(new.cost, 0), new.cost IS NULL)
    ON CONFLICT DO UPDATE SET
        calls = calls + 1, prompt_tokens = prompt_tokens + excluded.prompt_tokens,
        cached_tokens = cached_tokens + excluded.cached_tokens,
        completion_tokens = completion_tokens + excluded.completion_tokens,
        cost = cost + excluded.cost, unpriced = unpriced + excluded.unpriced;
END;

CREATE TABLE items (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,          -- what annotators see; it tells them nothing
    version_id TEXT NOT NULL UNIQUE REFERENCES versions (id),
    scene_id TEXT NOT NULL REFERENCES scenes (id),
    needed INTEGER NOT NULL,          -- how many answers settle it
    state TEXT NOT NULL               -- waiting, agreed, disputed, skipped, ruled or dropped
);
CREATE INDEX items_by_scene ON items (scene_id);

-- An annotator's items, in the order of their rowids.
CREATE TABLE assignments (item_id TEXT REFERENCES items (id), annotator TEXT, UNIQUE (item_id, annotator));
CREATE INDEX assignments_by_annotator ON assignments (annotator);

-- Answers and rulings are only ever added. A person's latest is the one that counts.
CREATE TABLE answers (
    number INTEGER PRIMARY KEY,
    item_id TEXT NOT NULL REFERENCES items (id),
    person TEXT NOT NULL,             -- empty for the adjudicator
    emotion_a TEXT,                   -- both NULL for a skip, or for the adjudicator's drop
    emotion_b TEXT,
    note TEXT NOT NULL,
    source TEXT NOT NULL,
    created TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
);
CREATE INDEX answers_by_item ON answers (item_id, person);

-- The number that stands for an annotator in exports and releases.
CREATE TABLE annotators (number INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);

-- Only a hash of each private link is kept.
CREATE TABLE links (hash TEXT PRIMARY KEY, person TEXT NOT NULL);

-- `manifest` is the hash of the manifest, and so of every file.
CREATE TABLE releases (number INTEGER PRIMARY KEY, version TEXT NOT NULL UNIQUE, manifest TEXT NOT NULL);
CREATE TABLE released (
    release TEXT REFERENCES releases (version), scene_id TEXT, version_id TEXT NOT NULL, labels TEXT NOT NULL,
    PRIMARY KEY (release, scene_id)
);
