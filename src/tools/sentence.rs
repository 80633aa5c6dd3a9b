//! What each tool's result says to a person.

use super::{Fact, Listed};
use crate::values::text::capitalised;
use crate::wording::{self, account, phrases::bracketed, phrases::counted, phrases::on_day, rules, week};

const MAX_LINES: usize = 20;

impl Fact {
    pub fn sentence(&self) -> String {
        match self {
            Self::Search { query, found } if query.is_empty() => match &found.topic {
                Some(topic) => wording::list(&wording::topic_heading(topic), &wording::nothing_near(topic), found),
                None => wording::list("The catalogue has", "I found nothing like that in the catalogue.", found),
            },
            Self::Search { query, found } => wording::search(query, found),
            Self::Book(book) => wording::availability(book),
            Self::Record(work) => wording::record(work),
            Self::Hours { information, day } => {
                day.map_or_else(|| week(information), |day| wording::day_hours(information, day))
            }
            Self::Rules(terms) => rules(terms),
            Self::Paragraph(paragraph) => wording::paragraph(paragraph.as_ref()),
            Self::HelpLine(help_line) => wording::help_in_distress(help_line.as_deref()),
            Self::Information(information) => [week(information), rules(&information.rules)]
                .into_iter()
                .chain(information.page.clone())
                .collect::<Vec<_>>()
                .join("\n"),
            Self::Account { account: held, own } => account(held, *own),
            Self::Overdue(copies) => staff_list(copies, "overdue", "overdue"),
            Self::PullList(copies) => staff_list(copies, "to fetch for holds", "pull-list"),
            Self::Done(sentence) => sentence.clone(),
            Self::Weather(weather) => {
                let conditions = weather.conditions.map(|conditions| format!(" ({conditions})")).unwrap_or_default();
                format!(
                    "It is {} °C in {}{conditions}. Weather data by Open-Meteo.com.",
                    weather.temperature_c, weather.location
                )
            }
        }
    }
}

fn staff_list(copies: &[Listed], what: &str, report: &str) -> String {
    let line = |copy: &Listed| {
        format!(
            "\n- \"{}\" ({}){}{}",
            copy.title,
            copy.barcode,
            on_day(", due", copy.due),
            bracketed(copy.shelf.as_deref())
        )
    };
    match copies.len() {
        0 => format!("No copy is {what}."),
        count => format!(
            "{} {what}:{}\nThe {report} report lists them all, with the members.",
            capitalised(&counted(count, "copy is", "copies are")),
            copies.iter().take(MAX_LINES).map(line).collect::<String>()
        ),
    }
}
