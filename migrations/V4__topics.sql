PRAGMA user_version = 4;

CREATE TABLE summaries (id INTEGER PRIMARY KEY REFERENCES titles ON DELETE CASCADE, summary TEXT NOT NULL) STRICT;

-- A title names its cover in its details. `looked_up_on` is set until one does.
CREATE TABLE covers (id INTEGER PRIMARY KEY, looked_up_on TEXT, media_type TEXT NOT NULL, image BLOB NOT NULL) STRICT;
CREATE INDEX unclaimed_covers ON covers (looked_up_on) WHERE looked_up_on IS NOT NULL;

ALTER TABLE copies ADD COLUMN issue TEXT;

-- Steps that SQL can't take. The program takes each, and deletes its row, before it does anything else.
CREATE TABLE unfinished_upgrades (step TEXT PRIMARY KEY) STRICT;
INSERT INTO unfinished_upgrades SELECT 'reread marc' WHERE EXISTS (SELECT 1 FROM marc_records);

-- Search by topic. All that follows is derived from the titles, some time after they change.

CREATE VIRTUAL TABLE topic_words USING fts5(
    title, subjects, summary, content = '', contentless_delete = 1, tokenize = 'porter ascii'
);

-- Of the titles whose records tell the age of their youngest readers.
CREATE TABLE topic_ages (id INTEGER PRIMARY KEY, youngest INTEGER NOT NULL) STRICT;
CREATE INDEX topic_ages_by_age ON topic_ages (youngest);

CREATE TABLE topic_vectors (
    id INTEGER PRIMARY KEY,
    revision INTEGER NOT NULL,
    signs BLOB NOT NULL,
    vector BLOB NOT NULL
) STRICT;
CREATE INDEX topic_signs ON topic_vectors (revision, signs);

CREATE TABLE topic_word_signs (id INTEGER PRIMARY KEY, signs BLOB NOT NULL) STRICT;

-- An index has every title up to the id `up_to`, but for those in its backlog. `revision` counts its updates.
CREATE TABLE topic_indexes (
    name TEXT PRIMARY KEY,
    is_enabled INTEGER NOT NULL,
    up_to INTEGER NOT NULL DEFAULT 0,
    revision INTEGER NOT NULL DEFAULT 0
) STRICT;
INSERT INTO topic_indexes (name, is_enabled) VALUES ('words', 1), ('meaning', 0);

CREATE TABLE topic_backlog (name TEXT NOT NULL, id INTEGER NOT NULL, PRIMARY KEY (name, id)) STRICT, WITHOUT ROWID;

-- New titles need no trigger, which would slow an import: their ids are past `up_to`.
CREATE TRIGGER title_changed AFTER UPDATE ON titles BEGIN
    INSERT OR IGNORE INTO topic_backlog SELECT name, new.id FROM topic_indexes WHERE up_to >= new.id;
END;
CREATE TRIGGER title_removed AFTER DELETE ON titles BEGIN
    INSERT OR IGNORE INTO topic_backlog SELECT name, old.id FROM topic_indexes WHERE up_to >= old.id;
END;
