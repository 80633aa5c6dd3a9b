//! `search`, `availability`, `title` and `copy`.

use std::{fs::File, io::Read, path::Path, path::PathBuf};

use anyhow::Context;

use super::output::{Status, cell, fields, table};
use super::{new_books, session::Session};
use crate::catalogue::{CopyStatus, covers::MAX_COVER_BYTES};
use crate::error::Result;
use crate::exchange::lookup::Sources;
use crate::operations::cataloguing::copies::{self, AdoptLabel, CopyFields, CopyRecord};
use crate::operations::cataloguing::covers;
use crate::operations::cataloguing::titles::{self, Edition, TitleFields, WorkView};
use crate::operations::cataloguing::works::{self, JoinWorks};
use crate::operations::discovery::availability::{self, AskAvailability, Holding};
use crate::operations::discovery::browse::{self, Browse};
use crate::operations::discovery::find::{self, Find, Found};
use crate::operations::discovery::topic_indexing;
use crate::wording::{self, put_aside};

#[derive(clap::Subcommand)]
pub enum TitleCommand {
    /// Add a title. With an ISBN and no title, look it up first
    #[command(group = clap::ArgGroup::new("named").args(["title", "isbns"]).required(true).multiple(true))]
    #[command(after_help = "Example: bookdesk title add --title Middlemarch --author \"George Eliot\"")]
    Add {
        #[command(flatten)]
        fields: TitleFields,
        /// Save what is looked up without asking
        #[arg(long)]
        yes: bool,
        #[command(flatten)]
        sources: Sources,
    },
    /// Catalogue a box of new books from a list of their ISBNs, and add a copy of each
    #[command(after_help = "Example: bookdesk title receive box.txt --shelf New")]
    Receive(new_books::ReceiveArguments),
    /// Give an edition the picture of its cover
    #[command(after_help = "Example: bookdesk title cover Holes --remove")]
    Cover {
        /// An ISBN, a barcode, an id or a title
        book: String,
        /// A JPEG, PNG, GIF or WebP file, of at most 2 MB
        #[arg(required_unless_present = "remove")]
        file: Option<PathBuf>,
        /// Go back to the drawn cover
        #[arg(long, conflicts_with = "file")]
        remove: bool,
    },
    /// Correct a title. An empty value clears a field
    #[command(after_help = "Example: bookdesk title edit Holes --subject Friendship")]
    Edit {
        /// An ISBN, a barcode, an id or a title
        book: String,
        #[command(flatten)]
        fields: TitleFields,
    },
    /// Show a work's editions and copies
    #[command(after_help = "Example: bookdesk title show Emma")]
    Show(Named),
    /// Remove an edition and its copies
    #[command(after_help = "Example: bookdesk title remove Holes")]
    Remove(Named),
    /// Make the editions of OTHER editions of BOOK, with one queue
    #[command(after_help = "Example: bookdesk title join Emma Persuasion")]
    Join {
        /// The work to keep
        book: String,
        #[command(flatten)]
        request: JoinWorks,
    },
    /// Make one edition a work of its own
    #[command(after_help = "Example: bookdesk title split 9780007119318")]
    Split(Named),
}

#[derive(clap::Args)]
pub struct Named {
    /// An ISBN, a barcode, an id or a title
    book: String,
}

#[derive(clap::Args)]
pub struct OneCopy {
    /// A barcode; or an ISBN, id or title, if it doesn't matter which copy
    copy: String,
}

#[derive(clap::Subcommand)]
pub enum CopyCommand {
    /// Add a copy of a title
    #[command(after_help = "Example: bookdesk copy add Emma --barcode 30500")]
    Add {
        #[command(flatten)]
        named: Named,
        #[command(flatten)]
        fields: CopyFields,
    },
    /// Correct a copy, or replace its label. An empty value clears a field
    #[command(after_help = "Example: bookdesk copy edit 30004 --shelf Fiction")]
    Edit {
        #[command(flatten)]
        one: OneCopy,
        #[command(flatten)]
        fields: CopyFields,
    },
    /// Give an unknown label to an unlabelled copy of BOOK, or to a new copy or title
    #[command(after_help = "Example: bookdesk copy label 30500 Holes")]
    Label(AdoptLabel),
    /// Show a copy, and who has it
    #[command(after_help = "Example: bookdesk copy show 30004")]
    Show(OneCopy),
    /// Take a copy out of the collection
    #[command(after_help = "Example: bookdesk copy withdraw 30004")]
    Withdraw(OneCopy),
    /// Record that a copy is not on its shelf
    #[command(after_help = "Example: bookdesk copy missing 30004")]
    Missing(OneCopy),
    /// Take a copy off the shelves for repair
    #[command(after_help = "Example: bookdesk copy damaged 30004")]
    Damaged(OneCopy),
    /// Put a lost, missing, damaged or withdrawn copy back in stock
    #[command(visible_alias = "repaired")]
    #[command(after_help = "Example: bookdesk copy found 30004")]
    Found(OneCopy),
}

pub async fn search(session: &Session, words: Vec<String>, request: Find) -> Result<Status> {
    let words = words.join(" ");
    let offset = request.offset;
    if request.topic.is_given() {
        topic_indexing::index_words(&session.library).await?;
    }
    let found = find::find(&session.library, Find { words: words.clone(), ..request }).await?;
    found.topic.iter().for_each(|topic| session.out.warn_all(&topic.warnings));
    session.out.show(&found, |found: &Found| {
        let row = |work: &Holding| {
            let marks = [
                work.medium.mark().map(str::to_owned),
                work.series.as_ref().map(|series| format!("{series} {}", cell(&work.series_number))),
            ];
            let title = marks
                .into_iter()
                .flatten()
                .fold(work.title.clone(), |title, mark| format!("{title} ({})", mark.trim()));
            let state = if work.available > 0 {
                format!("{} of {} on the shelf", work.available, work.copies)
            } else {
                wording::standing(work)
            };
            [work.id.to_string(), title, cell(&work.authors.first()), cell(&work.year), state]
        };
        let lead = match &found.corrected {
            _ if found.close && !found.results.is_empty() => {
                format!("Nothing has all of \"{words}\". These come close:\n")
            }
            Some(corrected) if !found.results.is_empty() => format!("Showing results for \"{corrected}\":\n"),
            _ if found.results.is_empty() => String::new(),
            _ => found.topic.as_ref().map(|topic| format!("{}:\n", wording::topic_heading(topic))).unwrap_or_default(),
        };
        let nothing = match &found.topic {
            None if !words.is_empty() => {
                "Nothing was found. To search by what a book is about, use --about.".to_owned()
            }
            None => "Nothing was found.".to_owned(),
            Some(topic) => wording::nothing_near(topic),
        };
        let more = if found.more {
            format!("\nThere are more: add --offset {}.", offset + found.results.len())
        } else {
            String::new()
        };
        format!(
            "{lead}{}{more}",
            table(&["Id", "Title", "Author", "Year", "Today"], found.results.iter().map(row), &nothing)
        )
    })
}

pub async fn browse(session: &Session, request: Browse) -> Result<Status> {
    session.out.show(&browse::browse(&session.library, request).await?, |browsed| {
        let rows = browsed.headings.iter().map(|heading| [heading.name.clone(), heading.works.to_string()]);
        let more = if browsed.more { "\nThere are more: add --offset or --starting." } else { "" };
        format!("{}{more}", table(&["Heading", "Works"], rows, "There are none."))
    })
}

pub async fn availability(session: &Session, request: AskAvailability) -> Result<Status> {
    session
        .out
        .show(&availability::availability(&session.library, &session.staff, request).await?, wording::availability)
}

pub async fn title(session: &Session, command: TitleCommand) -> Result<Status> {
    let staff = &session.staff;
    let (verb, work) = match command {
        TitleCommand::Show(Named { book }) => {
            return session.out.show(&titles::show(&session.library, &book).await?, work_text);
        }
        TitleCommand::Receive(arguments) => return new_books::receive(session, arguments).await,
        TitleCommand::Cover { book, file, .. } => {
            let image = file.as_deref().map(read_image).transpose()?;
            ("Saved the cover of", covers::set(session.writing(), staff, &book, image).await?)
        }
        TitleCommand::Add { mut fields, yes, sources } => {
            if fields.title.is_none() {
                fields = new_books::look_up(session, &sources, fields, yes).await?;
            }
            ("Added", titles::add(session.writing(), staff, fields).await?)
        }
        TitleCommand::Edit { book, fields } => ("Saved", titles::edit(session.writing(), staff, &book, fields).await?),
        TitleCommand::Remove(Named { book }) => ("Removed", titles::remove(session.writing(), staff, &book).await?),
        TitleCommand::Join { book, request } => {
            ("Joined them as", works::join(session.writing(), staff, &book, request).await?)
        }
        TitleCommand::Split(Named { book }) => ("Split off", works::split(session.writing(), staff, &book).await?),
    };
    session.out.warn_all(&work.warnings);
    session.out.show(&work, |work| {
        let next = if verb == "Added" {
            format!(" Add a copy with `bookdesk copy add {}`.", work.title_id)
        } else {
            String::new()
        };
        format!("{verb} {} ({}).{next}", work.holding.label, work.holding.id)
    })
}

/// Of a file that is too large, only enough to tell.
fn read_image(path: &Path) -> Result<Vec<u8>> {
    let mut image = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MAX_COVER_BYTES as u64 + 1).read_to_end(&mut image));
    read.with_context(|| format!("could not read {}", path.display()))?;
    Ok(image)
}

fn work_text(work: &WorkView) -> String {
    let edition = |edition: &Edition| {
        let details = &edition.details;
        let described = fields([
            ("Edition", Some(format!("{} ({})", edition.title, edition.title_id))),
            ("Authors", Some(edition.authors.join("; "))),
            ("ISBN", Some(edition.isbns.iter().map(ToString::to_string).collect::<Vec<_>>().join(", "))),
            (
                "Published",
                Some(
                    format!("{} {} {}", cell(&details.publisher), cell(&edition.year), cell(&details.edition))
                        .trim()
                        .to_owned(),
                ),
            ),
            ("Series", details.series.as_ref().map(|series| format!("{series} {}", cell(&details.series_number)))),
            ("Language", details.language.clone()),
            ("Audience", details.audience.clone()),
            ("Reading age", details.reading_age.clone()),
            ("Extent", details.extent.clone()),
            ("Class number", details.class_number.clone()),
            ("UPC", details.upc.clone()),
            ("Links", Some(details.links.join(" "))),
            ("Summary", edition.summary.clone()),
            ("Subjects", Some(details.subjects.join("; "))),
            ("Also called", Some(details.variant_titles.join("; "))),
        ]);
        let copies = edition.copies.iter().map(|copy| {
            let barcode = format!("{}{}", copy.barcode, if copy.labelled { "" } else { " (no label)" });
            [barcode, cell(&copy.shelf), cell(&copy.mark()), copy.whereabouts.to_string()]
        });
        format!("\n\n{described}{}", table(&["Barcode", "Shelf", "Mark", "Today"], copies, "No copies."))
    };
    format!(
        "{}  {}{}",
        work.holding.id,
        wording::brief(&work.holding),
        work.editions.iter().map(edition).collect::<String>()
    )
}

pub async fn copy(session: &Session, command: CopyCommand) -> Result<Status> {
    let staff = &session.staff;
    let mark =
        async |one: OneCopy, status| copies::take_out_of_stock(session.writing(), staff, &one.copy, status).await;
    let record = match command {
        CopyCommand::Show(one) => copies::show(&session.library, staff, &one.copy).await?,
        CopyCommand::Add { named, fields } => copies::add(session.writing(), staff, &named.book, fields).await?,
        CopyCommand::Edit { one, fields } => copies::edit(session.writing(), staff, &one.copy, fields).await?,
        CopyCommand::Label(request) => copies::adopt_label(session.writing(), staff, request).await?,
        CopyCommand::Withdraw(one) => mark(one, CopyStatus::Withdrawn).await?,
        CopyCommand::Missing(one) => mark(one, CopyStatus::Missing).await?,
        CopyCommand::Damaged(one) => mark(one, CopyStatus::Damaged).await?,
        CopyCommand::Found(one) => copies::put_back_in_stock(session.writing(), staff, &one.copy).await?,
    };
    session.out.show(&record, copy_text)
}

fn copy_text(record: &CopyRecord) -> String {
    let copy = &record.copy;
    let described = fields([
        (
            "Borrower",
            record.loan.as_ref().and_then(|loan| Some(format!("{} ({})", loan.name.as_ref()?, loan.card.as_ref()?))),
        ),
        ("Shelf", Some(format!("{} {}", cell(&copy.shelf), cell(&copy.shelf_mark)).trim().to_owned())),
        ("Issue", copy.issue.clone()),
        ("Item type", copy.item_type.clone()),
        ("Price", record.price.map(|price| price.to_string())),
        ("Note", record.note.clone()),
    ]);
    let label = if copy.labelled { "" } else { ", no label" };
    format!(
        "\"{}\" ({}{label}): {}.\n{described}{}",
        record.title,
        copy.barcode,
        copy.whereabouts,
        record.hold.as_ref().map(put_aside).unwrap_or_default()
    )
}
