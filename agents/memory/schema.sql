CREATE TABLE entries (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    place TEXT NOT NULL,
    about TEXT NOT NULL,
    text TEXT NOT NULL,
    count REAL NOT NULL,
    UNIQUE (kind, place, about, text)
);
-- The episodes that were learned from, so that none counts twice.
CREATE TABLE learned (episode TEXT PRIMARY KEY);

CREATE VIRTUAL TABLE search USING fts5(about, text, content = entries, content_rowid = id, tokenize = porter);
CREATE TRIGGER inserted AFTER INSERT ON entries BEGIN
    INSERT INTO search (rowid, about, text) VALUES (new.id, new.about, new.text);
END;
CREATE TRIGGER deleted AFTER DELETE ON entries BEGIN
    INSERT INTO search (search, rowid, about, text) VALUES ('delete', old.id, old.about, old.text);
END;
CREATE TRIGGER updated AFTER UPDATE OF about, text ON entries BEGIN
    INSERT INTO search (search, rowid, about, text) VALUES ('delete', old.id, old.about, old.text);
    INSERT INTO search (rowid, about, text) VALUES (new.id, new.about, new.text);
END;
