//! The commands that read or write records as files: `import`, `export` and `stocktake`.

use std::{fs::File, io::BufWriter, io::IsTerminal, path::Path, path::PathBuf, time::Duration, time::Instant};

use indicatif::{ProgressBar, ProgressStyle};

use super::{output::Status, output::cell, output::table, session::Session};
use crate::error::{Result, refuse};
use crate::exchange::export::{self, Export, ExportFormat};
use crate::exchange::import::{self, Import, Remark, Report, undo, undo::PastImport, undo::UndoImport};
use crate::formats::Source;
use crate::operations::reports::stocktake::{self, Finding, Stocktake, TakeStock};
use crate::values::text;
use crate::wording::{Interface, import_outcome, import_undone_text};

const REMARKS_SHOWN: usize = 10;
/// A shorter import is over before a bar could be read.
const BAR_DELAY: Duration = Duration::from_millis(400);

#[derive(clap::Args)]
#[command(subcommand_negates_reqs = true, disable_help_subcommand = true)]
pub struct ImportArguments {
    /// A file, or - for standard input
    #[arg(required = true)]
    file: Option<PathBuf>,
    /// Report what would happen, and change nothing
    #[arg(long, global = true)]
    dry_run: bool,
    #[command(flatten)]
    request: Import,
    #[command(subcommand)]
    command: Option<ImportCommand>,
}

#[derive(clap::Subcommand)]
enum ImportCommand {
    /// List the imports, latest first
    #[command(after_help = "Example: bookdesk import list")]
    List,
    /// Take one import back
    #[command(after_help = "Example: bookdesk import undo 4 --dry-run")]
    Undo {
        #[command(flatten)]
        request: UndoImport,
        /// Don't ask first, as is otherwise done at a terminal
        #[arg(long)]
        yes: bool,
    },
}

#[derive(clap::Args)]
pub struct ExportArguments {
    #[command(flatten)]
    request: Export,
    /// The file to write [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct StocktakeArguments {
    /// A barcode on each line, perhaps followed by the shelf it was on; - for standard input
    file: PathBuf,
    #[command(flatten)]
    request: TakeStock,
}

pub async fn import(session: &Session, arguments: ImportArguments) -> Result<Status> {
    match arguments.command {
        Some(ImportCommand::List) => list_imports(session).await,
        Some(ImportCommand::Undo { request, yes }) => undo_import(session, request, arguments.dry_run, yes).await,
        None => load(session, arguments).await,
    }
}

async fn list_imports(session: &Session) -> Result<Status> {
    let row = |import: &PastImport| {
        let added = import.added.in_words().join(", ");
        [import.id.to_string(), import.day.to_string(), import.file.clone(), cell(&import.by), added]
    };
    session.out.show(&undo::list(&session.library, &session.staff).await?, |list| {
        table(&["Id", "Day", "File", "By", "Added"], list.imports.iter().map(row), "There are no imports.")
    })
}

async fn undo_import(session: &Session, mut request: UndoImport, dry_run: bool, yes: bool) -> Result<Status> {
    if dry_run || (!yes && std::io::stdin().is_terminal()) {
        let described = undo::undo(&session.library.dry_run(), &session.staff, request).await?;
        if dry_run {
            return session.out.show(&described, |described| import_undone_text("Would take back", described));
        }
        if !session.out.confirm(&format!("{}\nGo ahead?", import_undone_text("This takes back", &described))) {
            refuse!(conflict, "not_confirmed", "Nothing was taken back.");
        }
        request.id = Some(described.id);
    }
    let undone = undo::undo(session.writing(), &session.staff, request).await?;
    session.out.show(&undone, |undone| import_undone_text("Took back", undone))
}

async fn load(session: &Session, arguments: ImportArguments) -> Result<Status> {
    let library = if arguments.dry_run { session.library.dry_run() } else { session.writing().clone() };
    let encoding = arguments.request.encoding;
    let source = || Source::open(&arguments.file.unwrap_or_default(), encoding);
    let bar = ProgressBar::new(1000).with_style(ProgressStyle::with_template("Loading {wide_bar} {percent}%")?);
    let began = Instant::now();
    let progress = |done: f64| {
        if began.elapsed() > BAR_DELAY {
            bar.set_position((done * 1000.0) as u64);
        }
    };
    let report = import::import(&library, &session.staff, source, arguments.request, &progress).await;
    bar.finish_and_clear();
    let report = Interface::Commands.report(report?);
    session.out.show(&report, summary)?;
    Ok(if report.rejected_count > 0 { Status::Refused } else { Status::Done })
}

fn summary(report: &Report) -> String {
    let name = |column: &import::Column| {
        if column.name.is_empty() { format!("column {}", column.position) } else { column.name.clone() }
    };
    let used: Vec<String> =
        report.columns.iter().filter_map(|column| Some(format!("{} as {}", name(column), column.field?))).collect();
    let unused: Vec<String> = report.columns.iter().filter(|column| column.field.is_none()).map(name).collect();
    let mut lines = vec![format!(
        "Read {} of {} from {}.",
        text::count(report.rows, "row", "rows"),
        cell(&report.kind),
        report.file
    )];
    lines.extend((!used.is_empty()).then(|| format!("Columns: {}.", used.join(", "))));
    lines.extend((!unused.is_empty()).then(|| format!("Not used: {}.", unused.join(", "))));
    lines.extend(remarks("Warning", &report.warnings, report.warning_count));
    lines.extend(remarks("Rejected", &report.rejected, report.rejected_count));
    lines.extend(report.notes.iter().map(|note| note.text.clone()));
    lines.push(format!(
        "{}.{}",
        import_outcome(report),
        if report.dry_run { " This was a dry run, so nothing was saved." } else { "" }
    ));
    lines.extend(report.id.map(|id| format!("`bookdesk import undo {id}` takes it back.")));
    lines.join("\n")
}

fn remarks(kind: &str, remarks: &[Remark], count: usize) -> Vec<String> {
    let shown =
        remarks.iter().take(REMARKS_SHOWN).map(|remark| format!("{kind}, row {}: {}.", remark.row, remark.reason));
    shown
        .chain((count > REMARKS_SHOWN).then(|| format!("… and {} more; --json lists them.", count - REMARKS_SHOWN)))
        .collect()
}

pub async fn export(session: &Session, ExportArguments { mut request, output }: ExportArguments) -> Result<Status> {
    let ending = output.as_ref().and_then(|path| path.extension()?.to_str()).map(str::to_lowercase);
    let by_ending = ending.and_then(|ending| ExportFormat::of_ending(&ending));
    request.format = request.format.or(by_ending).or(session.out.json.then_some(ExportFormat::Json));
    let Some(path) = output.filter(|path| path != Path::new("-")) else {
        if request.format == Some(ExportFormat::Xlsx) && std::io::stdout().is_terminal() {
            refuse!(invalid, "no_output", "A workbook can't be shown here; name a file with --output.");
        }
        export::export(&session.library, &session.staff, request, BufWriter::new(std::io::stdout())).await?;
        return Ok(Status::Done);
    };
    let draft = crate::db::files::draft_for(&path)?;
    let exported =
        export::export(&session.library, &session.staff, request, BufWriter::new(File::create(&draft)?)).await?;
    draft.persist(&path)?;
    session.out.show(&exported, |exported| {
        let things = exported.kind.word();
        format!("Wrote {} to {}.", text::count(exported.records, things.trim_end_matches('s'), things), path.display())
    })
}

pub async fn stocktake(session: &Session, arguments: StocktakeArguments) -> Result<Status> {
    let scans = import::stocktake_file::read(&Source::open(&arguments.file, arguments.request.encoding)?)?;
    let render = |found: &Stocktake| {
        let row = |f: &Finding| {
            [f.barcode.to_string(), f.title.clone(), cell(&f.shelf), cell(&f.shelf_mark), f.detail.clone()]
        };
        let section = |(name, findings): (&str, &Vec<Finding>)| {
            format!(
                "{name}: {}\n{}",
                findings.len(),
                table(&["Barcode", "Title", "Shelf", "Mark", "Detail"], findings.iter().map(row), "")
            )
        };
        let mut parts = vec![format!("Scanned {}.", text::count(found.scanned, "barcode", "barcodes"))];
        parts.extend(
            [
                ("Missing", &found.missing),
                ("Misplaced", &found.misplaced),
                ("On the shelf but marked out", &found.marked_out),
            ]
            .map(section),
        );
        parts.extend((!found.unknown.is_empty()).then(|| format!("Unknown barcodes: {}", found.unknown.join(", "))));
        parts.extend((found.unlabelled > 0).then(|| {
            format!("{} no label, and could not be checked.", text::count(found.unlabelled, "copy has", "copies have"))
        }));
        parts.iter().map(|part| part.trim_end()).collect::<Vec<_>>().join("\n\n")
    };
    session.out.show(&stocktake::stocktake(&session.library, &session.staff, scans, arguments.request).await?, render)
}
