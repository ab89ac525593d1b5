-- Up to this SCN the redo has gaps, and its records have lost their changes.
ALTER TABLE lifecycle ADD COLUMN trimmed_scn INTEGER NOT NULL DEFAULT 0;

PRAGMA user_version = 2;
