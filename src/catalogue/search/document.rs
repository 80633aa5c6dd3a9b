//! A title's searchable text, folded.

use crate::catalogue::naming::{fold_title, without_article};
use crate::catalogue::{Title, main_title};
use crate::values::text;

pub struct Document {
    pub main: String,
    pub subtitle: String,
    pub authors: String,

    pub series: String,
    /// The number in a series, and the volume.
    pub numbers: String,
    pub subjects: String,
    pub variants: Vec<String>,
}

impl Document {
    pub fn of(title: &Title) -> Self {
        let main = main_title(&title.title);
        let details = &title.details;
        let fold_all = |parts: &mut dyn Iterator<Item = &String>| {
            parts.map(|part| text::fold(part)).reduce(|all, part| all + " " + &part).unwrap_or_default()
        };
        Self {
            main: fold_title(main),
            subtitle: text::fold(&title.title[main.len()..]),
            authors: fold_all(&mut title.authors.iter()),

            series: details.series.as_deref().map(fold_title).unwrap_or_default(),
            numbers: fold_all(&mut details.series_number.iter().chain(&details.volume)),
            subjects: fold_all(&mut details.subjects.iter()),
            variants: details
                .variant_titles
                .iter()
                .chain(&details.upc)
                .map(|variant| fold_title(main_title(variant)))
                .collect(),
        }
    }

    /// What people call the book besides its title: "Prisoner of Azkaban", "Harry Potter 3".
    pub fn other_names(&self) -> Vec<String> {
        let Self { main, series, numbers, .. } = self;
        let mut names = self.variants.clone();
        if !series.is_empty() {
            let after_series = without_article(main).strip_prefix(without_article(series));
            names.extend(after_series.and_then(|rest| rest.strip_prefix(" and ")).map(str::to_owned));
        }
        if !numbers.is_empty() && series.is_empty() {
            names.extend(["", "volume ", "vol "].map(|word| format!("{main} {word}{numbers}")));
        } else if !numbers.is_empty() {
            names.extend(["", "book "].map(|word| format!("{series} {word}{numbers}")));
            names.push(format!("{main} {series} {numbers}"));
        }
        names
    }
}
