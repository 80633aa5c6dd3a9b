//! Everything that a person can do, who may do it, and whether it can be undone.
//!
//! Operations, routes, menus and tools all read this one table.

use self::{Needs::*, Role::*, Undo::*};
use crate::values::{stored_as_text, word_enum};

word_enum! {
    /// Each may do all that those before it may.
    #[derive(Default)]
    Role {
        Volunteer = "volunteer",
        Librarian = "librarian",
        #[default]
        Manager = "manager",
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Needs {
    Nothing,
    /// Or that it is a member, acting on their own record.
    OwnerOr(Role),
    Staff(Role),
}

/// What `undo` does on meeting the action in the log.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Undo {
    Reverses,
    Stops,
    /// It stops too, but the rows are kept for `import undo`.
    LeavesToImportUndo,
    /// The action is housekeeping, or only reads and so is never logged.
    PassesOver,
}

macro_rules! actions {
    ($($(#[$attribute:meta])* $variant:ident = $word:literal, $needs:expr, $undo:expr;)+) => {
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
        pub enum Action { $($(#[$attribute])* $variant,)+ }

        impl Action {
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            fn row(self) -> (&'static str, Needs, Undo) {
                match self { $(Self::$variant => ($word, $needs, $undo),)+ }
            }
        }
    };
}

// The words stand in libraries' logs, so none is ever changed or removed.
actions! {
    #[default]
    Browse = "browse", Nothing, PassesOver;
    Ask = "ask", Nothing, PassesOver;
    SignIn = "sign in", Nothing, PassesOver;

    CheckOut = "checkout", Staff(Volunteer), Reverses;
    Return = "return", Staff(Volunteer), Reverses;
    Renew = "renew", OwnerOr(Volunteer), Reverses;
    PlaceHold = "hold place", OwnerOr(Volunteer), Reverses;
    CancelHold = "hold cancel", OwnerOr(Volunteer), Reverses;
    SuspendHold = "hold suspend", OwnerOr(Volunteer), Reverses;
    ResumeHold = "hold resume", OwnerOr(Volunteer), Reverses;
    /// Reading the pull list and the hold shelf.
    WorkHolds = "work holds", Staff(Volunteer), PassesOver;
    TakePayment = "fine payment", Staff(Volunteer), Reverses;
    AddMember = "member add", Staff(Volunteer), Reverses;
    ShowMember = "member show", OwnerOr(Volunteer), PassesOver;
    /// By card, or by three letters or more of a name.
    FindMember = "member find", Staff(Volunteer), PassesOver;
    ShowCopy = "copy show", Staff(Volunteer), PassesOver;
    ShowMeaning = "meaning status", Staff(Volunteer), PassesOver;
    /// One's own. Anyone else's also needs `SetRole`.
    SetPassword = "staff password", Staff(Volunteer), Stops;
    Undo = "undo", Staff(Volunteer), PassesOver;

    /// Going ahead in spite of a refusal, or with a due date of one's own.
    Override = "override", Staff(Librarian), PassesOver;
    ListLoans = "loan list", Staff(Librarian), PassesOver;
    EditLoan = "loan edit", Staff(Librarian), Reverses;
    MarkLost = "loan lost", Staff(Librarian), Reverses;
    MarkClaimed = "loan claimed returned", Staff(Librarian), Reverses;
    ListHolds = "hold list", Staff(Librarian), PassesOver;
    ReorderHold = "hold reorder", Staff(Librarian), Reverses;
    Waive = "fine waiver", Staff(Librarian), Reverses;
    Charge = "fine charge", Staff(Librarian), Reverses;
    Refund = "fine refund", Staff(Librarian), Reverses;
    ListMembers = "member list", Staff(Librarian), PassesOver;
    EditMember = "member edit", Staff(Librarian), Reverses;
    SetPin = "member pin", OwnerOr(Librarian), Stops;
    LookUpIsbn = "look up", Staff(Librarian), PassesOver;
    AddTitle = "title add", Staff(Librarian), Reverses;
    EditTitle = "title edit", Staff(Librarian), Reverses;
    SetCover = "title cover", Staff(Librarian), Reverses;
    RemoveTitle = "title remove", Staff(Librarian), Reverses;
    JoinWorks = "title join", Staff(Librarian), Reverses;
    SplitWork = "title split", Staff(Librarian), Reverses;
    AddCopy = "copy add", Staff(Librarian), Reverses;
    EditCopy = "copy edit", Staff(Librarian), Reverses;
    LabelCopy = "copy label", Staff(Librarian), Reverses;
    PrintLabels = "print labels", Staff(Librarian), PassesOver;
    MarkDamaged = "copy damaged", Staff(Librarian), Reverses;
    MarkMissing = "copy missing", Staff(Librarian), Reverses;
    Withdraw = "copy withdrawn", Staff(Librarian), Reverses;
    RestockCopy = "copy found", Staff(Librarian), Reverses;
    Import = "import", Staff(Librarian), LeavesToImportUndo;
    ListImports = "import list", Staff(Librarian), PassesOver;
    UndoImport = "import undo", Staff(Librarian), Stops;
    /// Titles, loans and holds.
    Export = "export", Staff(Librarian), PassesOver;
    ReadReports = "report", Staff(Librarian), PassesOver;
    ReadNotices = "notices", Staff(Librarian), PassesOver;
    Stocktake = "stocktake", Staff(Librarian), PassesOver;

    SetHours = "calendar hours", Staff(Manager), Reverses;
    Close = "calendar close", Staff(Manager), Reverses;
    Reopen = "calendar reopen", Staff(Manager), Reverses;
    SetPolicy = "policy set", Staff(Manager), Reverses;
    RemovePolicy = "policy remove", Staff(Manager), Reverses;
    SetMeaning = "meaning", Staff(Manager), PassesOver;
    ShowSettings = "settings show", Staff(Manager), PassesOver;
    ChangeSettings = "settings", Staff(Manager), Reverses;
    ExportMembers = "export members", Staff(Manager), PassesOver;
    EraseMember = "member erase", Staff(Manager), Stops;
    ReadLog = "log", Staff(Manager), PassesOver;
    ListSignIns = "staff list", Staff(Manager), PassesOver;
    AddStaff = "staff add", Staff(Manager), Stops;
    RemoveStaff = "staff remove", Staff(Manager), Stops;
    AddToken = "token add", Staff(Manager), Stops;
    RemoveToken = "token remove", Staff(Manager), Stops;
    SetRole = "role", Staff(Manager), Stops;
    Daily = "daily", Staff(Manager), PassesOver;
    Backup = "backup", Staff(Manager), PassesOver;
    Restore = "restore", Staff(Manager), PassesOver;
    Check = "check", Staff(Manager), Stops;
}

impl Action {
    /// Those that add to a member's ledger by hand.
    pub const OF_THE_LEDGER: [Self; 4] = [Self::TakePayment, Self::Waive, Self::Charge, Self::Refund];

    pub fn word(self) -> &'static str {
        self.row().0
    }

    pub fn needs(self) -> Needs {
        self.row().1
    }

    pub fn undo(self) -> Undo {
        self.row().2
    }
}

impl std::fmt::Display for Action {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.word())
    }
}

impl std::str::FromStr for Action {
    type Err = String;

    fn from_str(word: &str) -> Result<Self, String> {
        Self::ALL
            .iter()
            .copied()
            .find(|action| action.word() == word)
            .ok_or_else(|| format!("there is no action \"{word}\""))
    }
}

stored_as_text!(Action);
