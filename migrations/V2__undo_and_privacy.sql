PRAGMA user_version = 2;

-- A token and a member of staff may share a name. Earlier actions count as the person's.
ALTER TABLE actions ADD COLUMN token_id INTEGER;

-- Log lines are deleted when their loan or hold loses its member.
CREATE INDEX events_by_loan ON events (loan_id) WHERE loan_id IS NOT NULL;
CREATE INDEX events_by_hold ON events (hold_id) WHERE hold_id IS NOT NULL;

ALTER TABLE imports ADD COLUMN staff TEXT;
ALTER TABLE imports ADD COLUMN token_id INTEGER;
ALTER TABLE imports ADD COLUMN is_latest INTEGER NOT NULL DEFAULT 0;
ALTER TABLE imports ADD COLUMN was_used INTEGER NOT NULL DEFAULT 0;
UPDATE imports SET is_latest = 1, staff = (SELECT staff FROM actions WHERE name = 'import' ORDER BY id DESC LIMIT 1)
WHERE id = (SELECT seq FROM sqlite_sequence WHERE name = 'imports');
-- Nothing says whose the anonymised loans and holds were, so they may have been those of any member imported by then.
UPDATE imports SET was_used = 1
WHERE added ->> '$.members.start' < added ->> '$.members.end' AND day <= (
    SELECT max(actions.day) FROM events JOIN actions ON actions.id = action_id
    WHERE NOT undone AND member_id IS NULL AND coalesce(loan_id, hold_id) IS NOT NULL
);

-- The search reads the few different audiences from this. Its condition spares other titles the parsing.
CREATE INDEX titles_by_audience ON titles (details ->> 'audience') WHERE instr(details, '"audience":');
