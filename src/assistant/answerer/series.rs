//! A series in its order, and a book by its place in one.

use std::sync::Arc;

use serde_json::json;

use super::{Answerer, Ask, Kind};
use crate::assistant::ask::Name;
use crate::catalogue::{Medium, search::has_words, series_place};
use crate::error::Result;
use crate::operations::discovery::{availability::Holding, find::Found};
use crate::{values::numbers::Nth, wording};

impl Answerer<'_, '_> {
    pub(super) async fn series(&mut self, ask: &Ask) -> Result<()> {
        if let (Kind::Series, Some(name)) = (ask.kind, ask.titles.first())
            && !self.in_series(&name.title, None).await?.results.is_empty()
        {
            return self.whole_series(&name.title).await;
        }
        let Some(last) = self.books_meant(&ask.plainly()).await?.pop() else { return Ok(()) };
        let Some((series, place)) = last.series.as_ref().zip(place_of(&last)) else {
            self.doubt(format!("The catalogue records no place in a series for {}.", last.label));
            let Some(author) = last.authors.first() else { return Ok(()) };
            return self.written_by(ask, author, Some(&last.title)).await;
        };
        let (wanted, side) = match ask.kind {
            Kind::Series => return self.whole_series(series).await,
            Kind::Previous => (place.ceil() - 1.0, "Before"),
            _ => (place.floor() + 1.0, "After"),
        };
        let all = self.in_series(series, ask.medium).await?;
        match at_place(&all, wanted).filter(|work| work.series == last.series) {
            Some(next) => {
                self.say(format!("{side} \"{}\" comes \"{}\", number {wanted} in {series}.", last.title, next.title));
                self.state_of(next).await?;
            }
            None if wanted < 1.0 => self.say(format!("{} is the first in {series}.", last.label)),
            None => {
                self.say(format!("{} is number {place} in {series}.", last.label));
                self.lacking_number(&all, wanted, series);
            }
        }
        Ok(())
    }

    pub(super) async fn whole_series(&mut self, series: &str) -> Result<()> {
        let found = self.in_series(series, None).await?;
        self.say(wording::list(&format!("Here is what we have in the series {series}"), "", &found));
        self.draft.offer(&found.results);
        Ok(())
    }

    /// The name may be the series', or that of any book in it. Or the number may be part of a title.
    pub(super) async fn nth_in_series(&mut self, name: &Name, nth: Nth, ask: &Ask) -> Result<Option<Holding>> {
        let mut all = self.in_series(&name.title, ask.medium).await?;
        if all.results.is_empty() {
            let found = self.find(&name.title).await?;
            match (found.the_work().and_then(|work| work.series.as_ref()), nth) {
                (Some(series), _) => all = self.in_series(series, ask.medium).await?,
                (None, _)
                    if !found.close
                        && found.results.iter().filter(|work| has_words(&work.title, &name.title)).count() > 2 =>
                {
                    self.doubt(wording::list("The catalogue doesn't give the order of these", "", &found));
                    self.draft.offer(&found.results);
                    return Ok(None);
                }
                (None, Nth::At(2..) | Nth::Last) if name.sureness > 0.0 && !found.results.is_empty() => {
                    let title =
                        if let Nth::At(place) = nth { format!("{} {place}", name.title) } else { name.title.clone() };
                    let sureness = if nth == Nth::Last { 0.0 } else { name.sureness };
                    return self.book(&Name { title, sureness, ..name.clone() }, ask).await;
                }
                (None, _) => return self.book(name, ask).await,
            }
        }
        let wanted = match nth {
            Nth::At(place) => place as f64,
            Nth::Last => all.results.iter().filter_map(place_of).fold(1.0, f64::max),
        };
        let work = at_place(&all, wanted).filter(|_| nth != Nth::Last || !all.more).cloned();
        match &work {
            Some(work) => self.say(format!(
                "Number {wanted} in {} is \"{}\".",
                work.series.as_ref().unwrap_or(&name.title),
                work.title
            )),
            None => self.lacking_number(&all, wanted, &name.title),
        }
        Ok(work)
    }

    fn lacking_number(&mut self, all: &Found, wanted: f64, series: &str) {
        let lack = format!("I can't find a number {wanted} of {series} in the catalogue.");
        self.doubt(wording::list(&format!("{lack} In that series we have"), &lack, all));
        self.draft.offer(&all.results);
    }

    async fn in_series(&mut self, series: &str, medium: Option<Medium>) -> Result<Arc<Found>> {
        self.search("find_book", json!({"query": "", "series": series, "medium": medium.and_then(Medium::mark)})).await
    }
}

fn place_of(work: &Holding) -> Option<f64> {
    series_place(work.series_number.as_deref()?)
}

/// The printed book before its twins. Nothing, if the results are of several series that each have such a number.
fn at_place(all: &Found, wanted: f64) -> Option<&Holding> {
    let there = all.results.iter().filter(|work| place_of(work) == Some(wanted));
    there
        .clone()
        .min_by_key(|work| work.medium != Medium::Book)
        .filter(|best| there.clone().all(|work| work.series == best.series))
}
