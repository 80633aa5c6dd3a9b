//! What a message can ask. `examples/README.md` says what each kind covers.

use std::sync::LazyLock;

use crate::operations::discovery::staff_page;

macro_rules! kinds {
    ($($family:ident: $($kind:ident $name:literal),+;)+) => {
        #[derive(Debug, Clone, Copy, PartialEq)]
        pub enum Kind { $($($kind,)+)+ Service(&'static str) }

        /// Kinds that are easily taken for each other, and that one fuller answer serves.
        #[derive(Debug, Clone, Copy, PartialEq)]
        pub enum Family { $($family,)+ Service(&'static str) }

        /// In the order of the weights.
        pub static KINDS: LazyLock<Vec<Kind>> =
            LazyLock::new(|| [$($(Kind::$kind,)+)+].into_iter().chain(staff_page::services().map(Kind::Service)).collect());

        impl Kind {
            pub fn name(self) -> String {
                match self { $($(Self::$kind => $name.to_owned(),)+)+ Self::Service(name) => format!("service-{name}") }
            }

            pub fn family(self) -> Family {
                match self { $($(Self::$kind => Family::$family,)+)+ Self::Service(name) => Family::Service(name) }
            }
        }
    };
}

kinds! {
    Book: Have "have", Again "again", Next "next", Previous "previous", Series "series";
    Record: WhoWrote "who-wrote", Published "published", SeriesPlace "series-place", Describe "describe", Suits "suits";
    List: ByAuthor "by-author", Like "like", Topic "topic", Recall "recall", New "new", Popular "popular", More "more",
        WhichIn "which-in";
    Hours: Hours "hours";
    Rules: LoanLength "loan-length", LoanLimit "loan-limit", RenewalRule "renewal-rule", FineRule "fine-rule",
        PickupRule "pickup-rule", HoldLimit "hold-limit";
    Account: MyLoans "my-loans", MyHolds "my-holds", MyFines "my-fines";
    Renewing: Renew "renew", HowRenew "how-renew";
    Holding: Hold "hold", HowHold "how-hold";
    Cancelling: Cancel "cancel";
    Private: WhoHas "who-has";
    Staff: OverdueList "overdue-list", PullList "pull-list", DeskWork "desk-work";
    Distress: Distress "distress";
    Talk: Greeting "greeting", Thanks "thanks", Abilities "abilities", Remark "remark", OffTopic "off-topic";
    Weather: Weather "weather";
    Foreign: Foreign "foreign";
}
