PRAGMA user_version = 3;

-- Everyone could do everything.
ALTER TABLE credentials ADD COLUMN role TEXT NOT NULL DEFAULT 'manager';

-- People have ids as tokens do. Nothing refers to the row, since the log outlives a sign-in.
ALTER TABLE actions RENAME COLUMN token_id TO staff_id;
ALTER TABLE actions ADD COLUMN by_token INTEGER NOT NULL DEFAULT 0;
UPDATE actions SET by_token = 1 WHERE staff_id IS NOT NULL;
ALTER TABLE imports RENAME COLUMN token_id TO staff_id;
