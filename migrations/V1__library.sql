-- Days are civil dates as YYYY-MM-DD, instants are Unix seconds, and money is in minor units.
PRAGMA user_version = 1;

CREATE TABLE settings (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    name TEXT NOT NULL,
    timezone TEXT NOT NULL,
    pickup_days INTEGER NOT NULL,
    self_renewal_days INTEGER NOT NULL,
    debt_limit INTEGER NOT NULL,
    privacy_days INTEGER NOT NULL,
    due_soon_days INTEGER NOT NULL,
    overdue_notice_days INTEGER NOT NULL,
    smtp_url TEXT,
    mail_from TEXT,
    information TEXT,
    backup_folder TEXT,
    backups_kept INTEGER NOT NULL,
    daily_ran_on TEXT
) STRICT;

-- Catalogue

CREATE TABLE works (id INTEGER PRIMARY KEY AUTOINCREMENT) STRICT;

CREATE TABLE titles (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    work_id INTEGER NOT NULL REFERENCES works,
    title_key TEXT NOT NULL,
    title TEXT NOT NULL,
    authors TEXT NOT NULL,
    isbns TEXT NOT NULL,
    year INTEGER,
    medium TEXT NOT NULL,
    details TEXT NOT NULL
) STRICT;
CREATE INDEX titles_by_work ON titles (work_id);
CREATE INDEX titles_by_key ON titles (title_key);

-- An index of titles.isbns. A foreign key would need a second index as large as the table.
CREATE TABLE isbns (
    isbn TEXT NOT NULL,
    title_id INTEGER NOT NULL,
    PRIMARY KEY (isbn, title_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE copies (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    title_id INTEGER NOT NULL REFERENCES titles,
    barcode TEXT NOT NULL,
    barcode_key TEXT NOT NULL UNIQUE,
    labelled INTEGER NOT NULL,
    status TEXT NOT NULL,
    reference INTEGER NOT NULL,
    item_type TEXT,
    shelf TEXT,
    shelf_mark TEXT,
    price INTEGER,
    note TEXT,
    edited_at_desk INTEGER NOT NULL
) STRICT;
CREATE INDEX copies_by_title ON copies (title_id);

-- The record that a title was imported from, in Unicode.
CREATE TABLE marc_records (id INTEGER PRIMARY KEY REFERENCES titles ON DELETE CASCADE, record TEXT NOT NULL) STRICT;

-- Titles as they were before an edit or removal at the desk, so that importing their file again undoes neither.
CREATE TABLE former_titles (id INTEGER PRIMARY KEY AUTOINCREMENT, title_key TEXT NOT NULL, title TEXT NOT NULL) STRICT;
CREATE INDEX former_titles_by_key ON former_titles (title_key);

-- Search index. These have rowids because SQLite reads a WITHOUT ROWID row whole to compare its key.

CREATE TABLE postings (
    word TEXT NOT NULL,
    block INTEGER NOT NULL,
    entries BLOB NOT NULL,
    UNIQUE (word, block)
) STRICT;

CREATE TABLE spellings (bucket TEXT NOT NULL UNIQUE, words TEXT NOT NULL) STRICT;

-- Members

CREATE TABLE members (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    card TEXT NOT NULL,
    card_key TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    name_key TEXT NOT NULL,
    category TEXT,
    email TEXT,
    phone TEXT,
    address TEXT,
    expires_on TEXT,
    blocked TEXT,
    guardian_id INTEGER REFERENCES members,
    notes TEXT,
    keeps_history INTEGER NOT NULL,
    edited_at_desk INTEGER NOT NULL
) STRICT;
CREATE INDEX members_by_name ON members (name_key);
CREATE INDEX members_by_guardian ON members (guardian_id) WHERE guardian_id IS NOT NULL;

-- Barcodes and card numbers that were replaced, for the same reason as former_titles.
CREATE TABLE former_numbers (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    number_key TEXT NOT NULL,
    copy_id INTEGER REFERENCES copies ON DELETE CASCADE,
    member_id INTEGER REFERENCES members ON DELETE CASCADE
) STRICT;
CREATE INDEX former_numbers_by_key ON former_numbers (number_key);
CREATE INDEX former_numbers_by_copy ON former_numbers (copy_id) WHERE copy_id IS NOT NULL;
CREATE INDEX former_numbers_by_member ON former_numbers (member_id) WHERE member_id IS NOT NULL;

-- Credentials. A password or PIN is kept as its Argon2 hash, and a token as its SHA-256.

CREATE TABLE pins (id INTEGER PRIMARY KEY REFERENCES members ON DELETE CASCADE, hash TEXT NOT NULL) STRICT;

CREATE TABLE credentials (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    name_key TEXT NOT NULL,
    hash TEXT NOT NULL UNIQUE,
    made_on TEXT NOT NULL,
    UNIQUE (kind, name_key)
) STRICT;

-- Calendar

CREATE TABLE opening_hours (
    id INTEGER PRIMARY KEY,
    weekday INTEGER NOT NULL UNIQUE CHECK (weekday BETWEEN 1 AND 7),
    hours TEXT NOT NULL
) STRICT;

CREATE TABLE closures (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    first_day TEXT NOT NULL,
    last_day TEXT NOT NULL CHECK (last_day >= first_day),
    reason TEXT
) STRICT;

-- Lending

CREATE TABLE policies (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    category TEXT,
    item_type TEXT,
    loan_days INTEGER,
    renewals INTEGER,
    max_loans INTEGER,
    max_holds INTEGER,
    fine_per_day INTEGER,
    grace_days INTEGER,
    fine_cap INTEGER
) STRICT;

CREATE TABLE loans (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    copy_id INTEGER NOT NULL REFERENCES copies,
    member_id INTEGER REFERENCES members,
    lent_on TEXT,
    due_on TEXT,
    ended_on TEXT,
    outcome TEXT CHECK ((outcome IS NULL) = (ended_on IS NULL)),
    renewals TEXT NOT NULL,
    loan_days INTEGER NOT NULL,
    renewals_allowed INTEGER NOT NULL,
    fine_per_day INTEGER NOT NULL,
    grace_days INTEGER NOT NULL,
    fine_cap INTEGER,
    carried_over INTEGER NOT NULL,
    wanted_since TEXT
) STRICT;
CREATE UNIQUE INDEX one_open_loan_per_copy ON loans (copy_id) WHERE ended_on IS NULL;
CREATE INDEX open_loans_by_due ON loans (due_on) WHERE ended_on IS NULL;
CREATE INDEX loans_by_copy ON loans (copy_id);
CREATE INDEX loans_by_member ON loans (member_id, ended_on) WHERE member_id IS NOT NULL;
CREATE INDEX loans_that_teach ON loans (wanted_since IS NULL, ended_on)
WHERE outcome = 'returned' AND NOT carried_over;

-- Running counts of loans, so that no report reads every loan. Year 0 is all time.
CREATE TABLE work_tallies (
    work_id INTEGER NOT NULL REFERENCES works ON DELETE CASCADE,
    year INTEGER NOT NULL,
    loans INTEGER NOT NULL,
    PRIMARY KEY (work_id, year)
) STRICT, WITHOUT ROWID;
CREATE INDEX most_borrowed ON work_tallies (year, loans DESC);

CREATE TABLE day_tallies (day TEXT PRIMARY KEY, loans INTEGER NOT NULL) STRICT, WITHOUT ROWID;

-- What one loan adds to the tallies. The triggers insert here, so that the rule stands once.
CREATE VIEW tally (copy_id, lent_on, change) AS SELECT NULL, NULL, NULL;
CREATE TRIGGER tally INSTEAD OF INSERT ON tally BEGIN
    INSERT INTO work_tallies
    SELECT work_id, period, new.change
    FROM copies JOIN titles ON titles.id = title_id,
        (SELECT 0 AS period UNION ALL SELECT CAST(substr(new.lent_on, 1, 4) AS INTEGER))
    WHERE copies.id = new.copy_id AND period IS NOT NULL
    ON CONFLICT DO UPDATE SET loans = loans + excluded.loans;
    INSERT INTO day_tallies SELECT new.lent_on, new.change WHERE new.lent_on IS NOT NULL
    ON CONFLICT DO UPDATE SET loans = loans + excluded.loans;
END;
-- Ended loans come and go only with their title, and still count.
CREATE TRIGGER loan_added AFTER INSERT ON loans WHEN new.ended_on IS NULL BEGIN
    INSERT INTO tally VALUES (new.copy_id, new.lent_on, 1);
END;
CREATE TRIGGER loan_removed AFTER DELETE ON loans WHEN old.ended_on IS NULL BEGIN
    INSERT INTO tally VALUES (old.copy_id, old.lent_on, -1);
END;
CREATE TRIGGER loan_moved AFTER UPDATE ON loans
WHEN old.lent_on IS NOT new.lent_on OR old.copy_id != new.copy_id BEGIN
    INSERT INTO tally VALUES (old.copy_id, old.lent_on, -1), (new.copy_id, new.lent_on, 1);
END;

-- copy_id is set for as long as a copy stands on the hold shelf, which can outlast the hold.
CREATE TABLE holds (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    work_id INTEGER NOT NULL REFERENCES works,
    title_id INTEGER REFERENCES titles,
    member_id INTEGER REFERENCES members,
    state TEXT NOT NULL,
    priority INTEGER NOT NULL,
    placed_on TEXT NOT NULL,
    not_needed_after TEXT,
    suspended INTEGER NOT NULL,
    resume_on TEXT,
    copy_id INTEGER REFERENCES copies,
    ready_on TEXT,
    pickup_by TEXT,
    ended_on TEXT CHECK ((ended_on IS NULL) = (state IN ('waiting', 'ready')))
) STRICT;
CREATE UNIQUE INDEX one_hold_per_kept_copy ON holds (copy_id) WHERE copy_id IS NOT NULL;
CREATE UNIQUE INDEX one_active_hold_per_member ON holds (work_id, member_id) WHERE ended_on IS NULL;
CREATE INDEX live_holds ON holds (work_id) WHERE ended_on IS NULL OR copy_id IS NOT NULL;
CREATE INDEX holds_by_member ON holds (member_id) WHERE member_id IS NOT NULL;
CREATE INDEX holds_by_title ON holds (title_id) WHERE title_id IS NOT NULL;
CREATE INDEX holds_that_teach ON holds (ended_on) WHERE ended_on IS NOT NULL;

CREATE TABLE ledger (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    member_id INTEGER REFERENCES members,
    loan_id INTEGER REFERENCES loans ON DELETE SET NULL,
    kind TEXT NOT NULL,
    amount INTEGER NOT NULL,
    day TEXT NOT NULL,
    note TEXT
) STRICT;
CREATE INDEX ledger_by_member ON ledger (member_id) WHERE member_id IS NOT NULL;
CREATE INDEX ledger_by_loan ON ledger (loan_id) WHERE loan_id IS NOT NULL;
CREATE TRIGGER ledger_keeps_rows BEFORE DELETE ON ledger BEGIN
    SELECT RAISE(ABORT, 'the ledger is append-only');
END;
CREATE TRIGGER ledger_keeps_amounts BEFORE UPDATE ON ledger
WHEN (old.kind, old.amount, old.day) != (new.kind, new.amount, new.day) BEGIN
    SELECT RAISE(ABORT, 'the ledger is append-only');
END;

CREATE TABLE notices (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    member_id INTEGER NOT NULL REFERENCES members,
    kind TEXT NOT NULL,
    loan_id INTEGER REFERENCES loans ON DELETE CASCADE,
    hold_id INTEGER REFERENCES holds ON DELETE CASCADE,
    queued_on TEXT NOT NULL,
    deadline TEXT NOT NULL,
    claimed_at INTEGER,
    delivery TEXT,
    delivered_on TEXT
) STRICT;
CREATE INDEX outbox ON notices (member_id) WHERE delivery IS NULL;
CREATE INDEX notices_by_member ON notices (member_id);
CREATE INDEX notices_by_loan ON notices (loan_id) WHERE loan_id IS NOT NULL;
CREATE INDEX notices_by_hold ON notices (hold_id) WHERE hold_id IS NOT NULL;

-- Audit trail. An action is one transaction; `changes` holds its rows before and after, for undo.

CREATE TABLE actions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    at INTEGER NOT NULL,
    day TEXT NOT NULL,
    staff TEXT,
    name TEXT NOT NULL,
    changes TEXT,
    undone INTEGER NOT NULL
) STRICT;
CREATE INDEX actions_by_staff ON actions (staff);
CREATE INDEX undoable_actions ON actions (day) WHERE changes IS NOT NULL;

-- An event outlives what it is about, so it has no keys to it. Its text never names a member.
CREATE TABLE events (
    id INTEGER PRIMARY KEY,
    action_id INTEGER NOT NULL REFERENCES actions,
    text TEXT NOT NULL,
    member_id INTEGER,
    work_id INTEGER,
    copy_id INTEGER,
    loan_id INTEGER,
    hold_id INTEGER
) STRICT;
CREATE INDEX events_by_action ON events (action_id);
CREATE INDEX events_by_member ON events (member_id) WHERE member_id IS NOT NULL;
CREATE INDEX events_by_work ON events (work_id) WHERE work_id IS NOT NULL;

-- What `import undo` needs: the run of ids that an import added to each table, and the actions that hold its edits.
CREATE TABLE imports (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    file TEXT NOT NULL,
    day TEXT NOT NULL,
    added TEXT NOT NULL,
    edits TEXT NOT NULL
) STRICT;
