//! Questions about the library itself: its hours, its rules and its services.

use serde_json::json;

use super::{Answerer, Ask, Fact, Grasp, Kind, LIKELY, unexpected};
use crate::calendar::{Calendar, named_days};
use crate::catalogue::Medium;
use crate::error::Result;
use crate::values::text;
use crate::wording::{self, Rule};

const MOST_DAYS: usize = 4;
impl Answerer<'_, '_> {
    pub(super) async fn hours(&mut self, ask: &Ask) -> Result<()> {
        let week = self.call("opening_hours", json!({})).await?;
        let Fact::Hours { information, .. } = &week else { return Err(unexpected(&week)) };
        let mut days =
            named_days::within(&ask.typed, self.today, self.draft.context.days.last().copied(), &information.calendar);
        // "And when do you shut?" is about the same day.
        if days.is_empty() && self.draft.context.kind == Some(Kind::Hours) && ask.rest.starts_with("and ") {
            days.clone_from(&self.draft.context.days);
        }
        self.draft.context.days.clone_from(&days);
        if days.is_empty() || days.len() > MOST_DAYS {
            // It may name a day in some way that only a model can read.
            self.doubt(week.sentence());
        } else {
            days.into_iter().for_each(|day| self.say(wording::day_hours(information, day)));
        }
        Ok(())
    }

    pub(super) fn names_a_day(&self, ask: &Ask) -> bool {
        !named_days::within(&ask.typed, self.today, self.draft.context.days.last().copied(), &Calendar::default())
            .is_empty()
    }

    /// That a book is in is no help on a day when the library is shut.
    pub(super) async fn warn_if_closed_then(&mut self, ask: &Ask, line: usize) -> Result<()> {
        let days = named_days::within(&ask.rest, self.today, None, &Calendar::default());
        if let Some(&day) = days.iter().find(|&&day| day > self.today).filter(|_| !self.draft.about.is_empty())
            && let Fact::Hours { information, .. } = self.call("opening_hours", json!({"day": day})).await?
            && !information.calendar.is_open(day)
        {
            self.draft.lines.insert(line, wording::day_hours(&information, day));
        }
        Ok(())
    }

    pub(super) async fn rules(&mut self, ask: &Ask) -> Result<()> {
        let book = match ask.titles.first() {
            Some(name) => self.find(&name.title).await?.the_work().map(|work| work.id),
            None => self
                .draft
                .context
                .books
                .first()
                .filter(|_| text::mentions(&ask.rest, "it|that|this"))
                .map(|work| work.id),
        };
        let item = ask.medium.and_then(Medium::mark).map(String::from).or(book.map(|id| id.to_string()));
        let fact = self.call("lending_rules", json!({"item": item})).await?;
        let Fact::Rules(rules) = &fact else { return Err(unexpected(&fact)) };
        let asked: &[Rule] = match ask.kind {
            Kind::LoanLength => &[Rule::Length, Rule::Renewals],
            Kind::RenewalRule => &[Rule::Renewals, Rule::Length],
            Kind::LoanLimit => &[Rule::MostLoans],
            Kind::FineRule => &[Rule::Fines],
            _ => &[Rule::MostHolds, Rule::Pickup],
        };
        self.say(if ask.sureness < LIKELY { fact.sentence() } else { wording::some_rules(rules, asked) });
        Ok(())
    }

    pub(super) async fn service(&mut self, ask: &Ask, service: &str) -> Result<()> {
        let is_on_the_page = self.paragraph(ask, Some(service)).await?;
        if service == "pin" && !is_on_the_page {
            self.say(wording::OWN_PIN);
        } else if !is_on_the_page && (ask.sureness >= LIKELY || !self.perhaps(ask.perhaps.as_ref()).await?) {
            self.doubt(wording::paragraph(None));
        }
        Ok(())
    }

    /// Gives the paragraph of the staff's page that answers, if there is one.
    pub(super) async fn paragraph(&mut self, ask: &Ask, service: Option<&str>) -> Result<bool> {
        let arguments = json!({"question": ask.typed, "service": service.filter(|&service| service != "other")});
        let Fact::Paragraph(Some(mut paragraph)) = self.call("library_service", arguments).await? else {
            return Ok(false);
        };
        paragraph.is_sure &= service.is_some() && ask.sureness >= LIKELY;
        if !paragraph.is_sure {
            self.grasp = Grasp::Unsure;
        }
        self.say(wording::paragraph(Some(&paragraph)));
        Ok(true)
    }

    /// "Do you have Hoopla?" is about a service, if the staff's page has that name.
    pub(super) async fn paragraph_naming(&mut self, name: &str) -> Result<bool> {
        match self.call("library_service", json!({"question": name})).await? {
            Fact::Paragraph(Some(paragraph))
                if (paragraph.is_sure || name.contains(' '))
                    && text::mentions(&text::fold(&paragraph.text), &text::fold(name)) =>
            {
                self.doubt(paragraph.text);
                Ok(true)
            }
            _ => Ok(false),
        }
    }
}
