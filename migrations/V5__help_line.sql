PRAGMA user_version = 5;

ALTER TABLE settings ADD COLUMN help_line TEXT;
