-- Format 1. "IF NOT EXISTS", because two processes may both find the file blank.
CREATE TABLE IF NOT EXISTS entries (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    place TEXT NOT NULL,
    about TEXT NOT NULL,
    text TEXT NOT NULL,
    count REAL NOT NULL,
    UNIQUE (kind, place, about, text)
);
-- The episodes that were learned from, so that none counts twice.
CREATE TABLE IF NOT EXISTS learned (episode TEXT NOT NULL PRIMARY KEY);
-- How many of them came from each "world/split". A file may lack this table until it next learns.
CREATE TABLE IF NOT EXISTS sources (source TEXT NOT NULL PRIMARY KEY, episodes INTEGER NOT NULL);

-- An index of the entries, which the triggers keep true whoever edits them.
CREATE VIRTUAL TABLE IF NOT EXISTS search
    USING fts5(about, text, content = entries, content_rowid = id, tokenize = porter);
CREATE TRIGGER IF NOT EXISTS inserted AFTER INSERT ON entries BEGIN
    INSERT INTO search (rowid, about, text) VALUES (new.id, new.about, new.text);
END;
CREATE TRIGGER IF NOT EXISTS deleted AFTER DELETE ON entries BEGIN
    INSERT INTO search (search, rowid, about, text) VALUES ('delete', old.id, old.about, old.text);
END;
CREATE TRIGGER IF NOT EXISTS updated AFTER UPDATE OF id, about, text ON entries BEGIN
    INSERT INTO search (search, rowid, about, text) VALUES ('delete', old.id, old.about, old.text);
    INSERT INTO search (rowid, about, text) VALUES (new.id, new.about, new.text);
END;
