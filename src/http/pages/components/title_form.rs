//! The fields of a title, for adding or correcting one.

use maud::{Html, html};

use super::{books, forms::Form};
use crate::catalogue::Medium;
use crate::operations::cataloguing::titles::TitleFields;

pub fn fields(form: &Form, title: &TitleFields) -> Html {
    let media = Medium::ALL.iter().map(|&medium| (medium, books::medium_name(medium)));
    html! {
        .wide { (form.required("title", "Title, with any subtitle after a colon", title.title.as_ref())) }
        (form.paragraph("summary", "Summary", title.summary.as_ref()))
        (form.lines("authors", "Authors, one to a line", &title.authors))
        (form.lines("isbns", "ISBNs, one to a line", &title.isbns))
        (form.lines("subjects", "Subjects, one to a line", &title.subjects))
        (form.lines("variant_titles", "Other names that find it", &title.variant_titles))
        (form.choice("medium", "Format", media, title.medium.unwrap_or_default().word()))
        (form.text("year", "Year", title.year.as_ref()))
        (form.text("publisher", "Publisher", title.publisher.as_ref()))
        (form.text("edition", "Edition", title.edition.as_ref()))
        (form.text("series", "Series", title.series.as_ref()))
        (form.text("series_number", "Number in the series", title.series_number.as_ref()))
        (form.text("volume", "Volume", title.volume.as_ref()))
        (form.text("language", "Language", title.language.as_ref()))
        (form.text("audience", "Audience", title.audience.as_ref()))
        (form.text("reading_age", "Reading age, as Ages 8-12", title.reading_age.as_ref()))
        (form.text("extent", "Extent, as 310 pages", title.extent.as_ref()))
        (form.text("class_number", "Class number", title.class_number.as_ref()))
        (form.text("upc", "UPC", title.upc.as_ref()))
        (form.lines("links", "Links, one to a line", &title.links))
    }
}
