//! Reads a row of a titles file.

use super::copy_status::{self, Status};
use super::listing::{ListedCopy, Listing, MAX_COPIES, Out};
use super::{cells::Cells, cells::without_number_dress, headings::Field, tidy_titles};
use crate::catalogue::{Copy, Medium, Title, is_web_address, language_code, title_key};
use crate::formats::split_list;
use crate::operations::edited_fields::MAX_FIELD_CHARS;
use crate::values::{Money, text, year_in};

/// `default_copies` is how many copies a row stands for when it gives no count.
pub fn read(cells: &mut Cells, default_copies: usize) -> Result<Listing, String> {
    let verbatim = cells.layout.verbatim;
    let mut listing = Listing { title: title(cells)?, is_whole_record: verbatim, ..Listing::default() };
    let isbns = cells.isbns();
    listing.set_isbns(isbns, &mut cells.warnings);
    match cells.raw(Field::Summary).next() {
        Some(summary) if verbatim => listing.set_summary(summary, &mut cells.warnings),
        // LibraryThing's summary is only the title and its author.
        Some(summary) if !is_citation(summary, &listing.title) => {
            listing.set_summary(&tidy_titles::without_markup(summary), &mut cells.warnings);
        }
        _ => {}
    }
    (listing.copies, listing.at_least) = copies(cells, default_copies)?;
    if verbatim {
        listing.work = Some(cells.text(Field::Work)?.unwrap_or_default());
    }
    Ok(listing)
}

fn is_citation(summary: &str, title: &Title) -> bool {
    summary.strip_prefix(&title.title).is_some_and(|rest| rest.starts_with(" by ") && rest.ends_with(')'))
}

fn title(cells: &mut Cells) -> Result<Title, String> {
    let verbatim = cells.layout.verbatim;
    let mut written = cells.code(Field::Title)?.ok_or("it has no title")?;
    if cells.heading(Field::Title).contains("245") {
        written = tidy_titles::without_full_stop(&written).to_owned();
    }
    if let Some(subtitle) = cells.text(Field::Subtitle)? {
        written = format!("{}: {subtitle}", tidy_titles::without_end_marks(&written));
    }
    let mut title = if verbatim { Title::named(written) } else { tidy_titles::title(&written) };
    title.authors.0 = authors(cells)?;
    let imprint = cells.text(Field::Imprint)?;
    title.year = cells.raw(Field::Year).chain(imprint.as_deref()).find_map(year_in);
    let formats = [Field::Medium, Field::ItemType].into_iter().filter_map(|field| cells.raw(field).next());
    let formats = formats.take(if verbatim { 1 } else { 2 });
    let medium = formats.filter_map(|format| format.parse().ok().or(Medium::described(format))).next();
    title.medium = medium.filter(|&medium| medium != Medium::Book).unwrap_or(title.medium);

    let details = &mut title.details.0;
    details.series = cells.text(Field::Series)?.or(details.series.take());
    // Calibre numbers every book 1, in a series or not.
    let number = cells.code(Field::SeriesNumber)?.filter(|_| verbatim || details.series.is_some());
    details.series_number = number.or(details.series_number.take());
    details.volume = cells.code(Field::Volume)?;
    details.edition = cells.code(Field::Edition)?;
    details.publisher = cells.text(Field::Publisher)?.or(imprint.as_deref().and_then(publisher_in));
    details.language = cells.raw(Field::Language).next().and_then(language_code);
    details.audience = cells.text(Field::Audience)?;
    let brief = |field| cells.raw(field).next().map(|cell| text::excerpt(cell, MAX_FIELD_CHARS - 1));
    details.reading_age = brief(Field::ReadingAge);
    details.class_number = brief(Field::ClassNumber);
    details.upc = brief(Field::Upc).map(|code| without_number_dress(&code).to_owned());
    details.extent = brief(Field::Extent).and_then(|extent| match without_number_dress(&extent).parse::<u32>() {
        Ok(pages) if !verbatim => (pages > 0).then(|| text::count(pages, "page", "pages")),
        _ => Some(extent),
    });
    details.links = cells.raw(Field::Links).flat_map(split_list).filter(|link| is_web_address(link)).collect();
    details.source_id = cells.code(Field::Record)?;
    details.subjects = cells.list(Field::Subjects);
    if verbatim {
        details.variant_titles = cells.list(Field::VariantTitles);
    } else {
        details.subjects.iter_mut().for_each(|subject| subject.truncate(tidy_titles::without_full_stop(subject).len()));
        let variants = cells.raw(Field::VariantTitles).filter_map(text::cleaned);
        details.variant_titles =
            variants.filter(|variant| variant.len() < 500 && title_key(variant) != title.title_key).collect();
    }
    Ok(title)
}

fn authors(cells: &mut Cells) -> Result<Vec<String>, String> {
    if cells.layout.verbatim {
        return Ok(cells.list(Field::Author));
    }
    let heading = cells.heading(Field::Author);
    let mut authors = match cells.text(Field::Author)? {
        Some(statement) if heading.contains("245") => tidy_titles::authors_in_statement(&statement),
        Some(names) => tidy_titles::authors(&names, heading.ends_with(['s', 'S', ')'])),
        None => Vec::new(),
    };
    authors.extend(cells.raw(Field::OtherAuthors).flat_map(|names| tidy_titles::authors(names, true)).take(50));
    text::dedup(&mut authors);
    Ok(authors)
}

/// From "London: Phaidon, 2000" or "Gallimard (1979), Poche".
fn publisher_in(imprint: &str) -> Option<String> {
    let after_place = imprint.split_once(':').map_or(imprint, |(_, rest)| rest);
    text::cleaned(after_place.split([',', '(']).next()?).filter(|name| name.contains(char::is_alphabetic))
}

/// The copies that the row lists, and the count that it states.
fn copies(cells: &mut Cells, default_copies: usize) -> Result<(Vec<ListedCopy>, usize), String> {
    let barcodes = cells.barcodes(Field::Barcode)?;
    let stated = if cells.flag(Field::Owned)? == Some(false) { Some(0) } else { cells.count(Field::Copies)? };
    let count = match barcodes.len() {
        0 => stated.unwrap_or(default_copies),
        labelled => labelled,
    };
    if count > MAX_COPIES {
        return Err(format!("it has {count} copies, more than the limit of {MAX_COPIES} for one row"));
    }
    let Status { status, is_out, is_reference } = status_of(cells);
    let shelf: Vec<String> = [cells.text(Field::Branch)?, cells.code(Field::Shelf)?].into_iter().flatten().collect();
    let copy = Copy {
        status,
        reference: is_reference
            || cells.is_marked_reference()
            || cells.flag(Field::Reference).unwrap_or(None) == Some(true),
        item_type: cells.text(Field::ItemType)?,
        shelf: text::cleaned(&shelf.join(", ")),
        shelf_mark: cells.text(Field::ShelfMark)?,
        issue: cells.code(Field::Issue)?,
        price: cells.money(Field::Price).filter(|&price| price >= Money::ZERO),
        note: cells.raw(Field::Note).next().map(|note| text::excerpt(note, 2000)),
        ..Copy::default()
    };
    let mut copies = vec![ListedCopy { copy, out: None }; count];
    copies.iter_mut().zip(barcodes).for_each(|(listed, barcode)| listed.copy.set_barcode(barcode));
    mark_loans(cells, &mut copies, is_out)?;
    Ok((copies, stated.unwrap_or(0).min(MAX_COPIES)))
}

fn status_of(cells: &mut Cells) -> Status {
    let says_reference =
        cells.raw(Field::Reference).next().and_then(copy_status::named).is_some_and(|said| said.is_reference);
    let named = cells.raw(Field::Status).next().map(|cell| copy_status::named(cell).ok_or(cell));
    if let Some(Err(cell)) = named {
        let cell = text::excerpt(cell, 30);
        cells.warnings.push(format!("its status, \"{cell}\", is not known, so the copy is taken to be in stock"));
    }
    let status = named.and_then(Result::ok).unwrap_or_default();
    Status { is_reference: status.is_reference || says_reference, ..status }
}

/// The due date is the next return, so it dates one of the loans.
fn mark_loans(cells: &mut Cells, copies: &mut [ListedCopy], marked_out: bool) -> Result<(), String> {
    let borrower = cells.code(Field::Card)?.or(cells.text(Field::Name)?);
    // Koha's "onloan" holds the due date.
    let (stated, due) = match cells.count(Field::OnLoan) {
        Ok(count) => (count, cells.day(Field::Due)?),
        Err(why) => (None, Some(cells.raw(Field::OnLoan).next().and_then(|cell| cell.parse().ok()).ok_or(why)?)),
    };
    let out = stated.unwrap_or(usize::from(marked_out || due.is_some() || borrower.is_some()));
    if out > copies.len() {
        return Err(format!("it has {out} on loan, but only {}", text::count(copies.len(), "copy", "copies")));
    }
    if out == 0 && due.is_some() {
        cells.warnings.push("it has a due date but nothing on loan, so the date was left out".to_owned());
    }
    let mut first = Some(Out { due, lent_on: cells.day(Field::LentOn)?, borrower });
    copies[..out].iter_mut().for_each(|listed| listed.out = Some(first.take().unwrap_or_default()));
    Ok(())
}
