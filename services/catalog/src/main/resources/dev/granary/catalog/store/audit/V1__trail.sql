-- AUTOINCREMENT, so that an id is never used again after old records have gone.
CREATE TABLE trail (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    time_millis INTEGER NOT NULL,
    user        TEXT    NOT NULL,
    action      TEXT    NOT NULL,
    object_name TEXT    NOT NULL,
    -- An AuditLine, as a protocol buffer.
    line        BLOB    NOT NULL
) STRICT;

CREATE INDEX trail_by_time ON trail (time_millis);

PRAGMA user_version = 1;
