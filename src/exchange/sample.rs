//! The sample town: the files in `seeds/`, loaded by the ordinary importer.

use super::import::{self, Import};
use crate::access::Actor;
use crate::clock::Clock;
use crate::error::Result;
use crate::formats::Source;
use crate::library::Library;
use crate::operations::admin::calendar::{self, Close, SetHours};
use crate::operations::admin::policy::{self, Scope, SetPolicy};
use crate::operations::admin::settings::{self, ChangeSettings};
use crate::values::Day;

/// The Monday on which the sample town's loans and holds stand as its files give them.
pub const SAMPLE_DAY: Day = Day::constant(2026, 10, 12);

const FILES: [(&str, &str); 4] = [
    ("the sample titles", include_str!("../../seeds/titles.csv")),
    ("the sample members", include_str!("../../seeds/members.csv")),
    ("the sample loans", include_str!("../../seeds/loans.csv")),
    ("the sample holds", include_str!("../../seeds/holds.csv")),
];

pub async fn fill(library: &Library) -> Result<()> {
    let library = &library.with_clock(Clock::OnDay(SAMPLE_DAY));
    let staff = &Actor::manager("sample");
    calendar::set_hours(library, staff, SetHours { hours: include_str!("../../seeds/hours.txt").trim().to_owned() })
        .await?;
    let christmas = Close {
        from: Day::constant(2026, 12, 24),
        to: Some(Day::constant(2026, 12, 28)),
        reason: Some("Christmas".to_owned()),
    };
    calendar::close(library, staff, christmas).await?;
    let dvds = Scope { category: None, item_type: Some("dvd".to_owned()) };
    policy::set(library, staff, SetPolicy { scope: dvds, loan_days: Some(7), ..SetPolicy::default() }).await?;
    let information = Some(include_str!("../../seeds/information.txt").to_owned());
    settings::change(library, staff, ChangeSettings { information, ..ChangeSettings::default() }).await?;
    for (name, text) in FILES {
        let report = import::import(
            library,
            staff,
            || Source::from_reader(name, text.as_bytes(), None),
            Import::default(),
            &|_| (),
        )
        .await?;
        if let Some(remark) = report.rejected.first().or(report.warnings.first()) {
            return Err(anyhow::anyhow!("row {} of {name}: {}", remark.row, remark.reason).into());
        }
    }
    Ok(())
}
