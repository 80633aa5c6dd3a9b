//! The commands, and the flags that they all take.

use std::path::PathBuf;

use super::{access, admin, assistant, catalogue, files, lending, meaning, members, serving, session::Globals};
use crate::operations::admin::{daily, init, settings};
use crate::operations::circulation::{check_in, check_out, outbox, renew};
use crate::operations::discovery::{availability, browse, find};
use crate::operations::reports::log;

/// A town library's catalogue, lending desk and assistant
#[derive(clap::Parser)]
#[command(name = "bookdesk", version, after_help = "Try it: bookdesk --demo ask \"Can I borrow The Hobbit today?\"")]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub globals: Globals,
}

#[derive(clap::Subcommand)]
pub enum Command {
    /// Make a new library
    #[command(after_help = "Example: bookdesk init --name \"Elmford Library\" --timezone Europe/London")]
    Init(init::Init),
    /// Load titles, members, loans or holds from a spreadsheet, JSON or MARC
    #[command(after_help = "Example: bookdesk import books.csv --dry-run")]
    Import(files::ImportArguments),
    /// Write titles, members, loans or holds out
    #[command(after_help = "Example: bookdesk export --format marc --output catalogue.mrc")]
    Export(files::ExportArguments),
    /// Find books by title, author, series, subject, ISBN or barcode, or by what they are about
    #[command(after_help = "Example: bookdesk search hobit tolkien")]
    Search {
        /// Any of title, author, series and subject; or an ISBN or a barcode
        words: Vec<String>,
        #[command(flatten)]
        request: find::Find,
    },
    /// List the catalogue's subjects, authors, audiences or formats, with how many works have each
    #[command(after_help = "Example: bookdesk browse author --starting a")]
    Browse(browse::Browse),
    /// Say whether a book can be borrowed today, and if not, when
    #[command(after_help = "Example: bookdesk availability \"The Martian\"")]
    Availability(availability::AskAvailability),
    /// Answer a question in plain words
    #[command(after_help = "Example: bookdesk ask \"Can I borrow Emma today? If not, when?\"")]
    Ask {
        /// The question
        #[arg(required = true)]
        question: Vec<String>,
        #[command(flatten)]
        arguments: assistant::AskArguments,
    },
    /// Ask one question after another; Ctrl-C cancels a turn, and Ctrl-D leaves
    #[command(after_help = "Example: bookdesk chat --member M001")]
    Chat(assistant::AskArguments),
    /// Lend copies to a member
    #[command(after_help = "Example: bookdesk checkout M004 \"The Hobbit\"")]
    Checkout(check_out::CheckOut),
    /// Take copies back, or scan one for a hold
    #[command(after_help = "Example: bookdesk return \"The Hobbit\" --on 2026-10-11")]
    Return(check_in::CheckIn),
    /// Renew loans
    #[command(after_help = "Example: bookdesk renew --member M001")]
    Renew(renew::Renew),
    /// Lend and return with a barcode scanner
    #[command(after_help = "Example: bookdesk desk --idle 30")]
    Desk {
        /// A member's turn ends after this long without a scan
        #[arg(long, value_name = "SECONDS", default_value_t = crate::desk::IDLE_SECONDS, value_parser = clap::value_parser!(u64).range(1..=3600))]
        idle: u64,
    },
    /// List and correct loans, and record losses
    #[command(subcommand, after_help = "Example: bookdesk loan list --overdue")]
    Loan(lending::LoanCommand),
    /// Place holds and manage queues
    #[command(subcommand, after_help = "Example: bookdesk hold place M004 \"The Martian\"")]
    Hold(lending::HoldCommand),
    /// Add, show and correct titles
    #[command(subcommand, after_help = "Example: bookdesk title add --title Middlemarch --author \"George Eliot\"")]
    Title(Box<catalogue::TitleCommand>),
    /// Add, show and correct copies
    #[command(subcommand, after_help = "Example: bookdesk copy add Emma --barcode 30500")]
    Copy(catalogue::CopyCommand),
    /// Register, find and correct members
    #[command(subcommand, after_help = "Example: bookdesk member show M001")]
    Member(members::MemberCommand),
    /// See what a member owes, and take payments
    #[command(subcommand, after_help = "Example: bookdesk fine list M001")]
    Fine(members::FineCommand),
    /// Reverse your last action
    #[command(after_help = "Example: bookdesk undo --dry-run")]
    Undo(admin::UndoArguments),
    /// Show who did what
    #[command(after_help = "Example: bookdesk log --member M001")]
    Log(log::ReadLog),
    /// Show or set opening hours and closures
    #[command(after_help = "Example: bookdesk calendar close 2026-12-24 2026-12-28 --reason Christmas")]
    Calendar {
        #[command(subcommand)]
        command: Option<admin::CalendarCommand>,
    },
    /// Show or set loan periods, limits and fines
    #[command(after_help = "Example: bookdesk policy set --item-type dvd --loan-days 7")]
    Policy {
        #[command(subcommand)]
        command: Option<admin::PolicyCommand>,
    },
    /// Show or change the settings that hold for the whole library
    #[command(after_help = "Example: bookdesk settings --pickup-days 10")]
    Settings(settings::ChangeSettings),
    /// Let search by topic go by meaning as well as words
    #[command(subcommand, after_help = "Example: bookdesk meaning status")]
    Meaning(meaning::MeaningCommand),
    /// Expire holds, forget old borrowers, send notices, and make the day's backup
    #[command(after_help = "Example: bookdesk daily")]
    Daily(daily::RunDaily),
    /// Show the notices that are waiting to go out
    #[command(after_help = "Example: bookdesk notices --printed-on 2026-10-12")]
    Notices(outbox::AskLetters),
    /// List overdue loans, copies to pull, the most borrowed and more
    #[command(after_help = "Example: bookdesk report overdue --format csv")]
    Report(admin::ReportArguments),
    /// Compare a file of scanned barcodes with the records
    #[command(after_help = "Example: bookdesk stocktake scans.txt --shelf Fiction")]
    Stocktake(files::StocktakeArguments),
    /// Copy the library to a new file
    #[command(after_help = "Example: bookdesk backup library-2026-10-12.db")]
    Backup {
        /// It must not exist yet
        file: PathBuf,
    },
    /// Check a backup, and make it the library; the file that it replaces is kept
    #[command(after_help = "Example: bookdesk restore library-2026-10-12.db")]
    Restore {
        /// The backup, which stays as it is
        file: PathBuf,
        /// Take a sound file even if its lending records contradict each other
        #[arg(long)]
        despite_problems: bool,
    },
    /// Test the library's file, its lending records and its search index
    #[command(after_help = "Example: bookdesk check")]
    Check {
        /// Make the search index afresh first
        #[arg(long, visible_alias = "rebuild")]
        rebuild_index: bool,
    },
    /// Serve the catalogue, the staff's pages and the API over HTTP
    #[command(after_help = "Example: bookdesk serve --listen 127.0.0.1:8080")]
    Serve(serving::ServeArguments),
    /// Give staff their sign-ins to the pages
    #[command(subcommand, after_help = "Example: bookdesk staff add desk")]
    Staff(access::StaffCommand),
    /// Give programs their tokens for the API
    #[command(subcommand, after_help = "Example: bookdesk token add kiosk")]
    Token(access::TokenCommand),
    /// Serve the read-only tools to an MCP client on standard input and output
    #[command(after_help = "Example: bookdesk mcp --member M001")]
    Mcp(assistant::ToolArguments),
    /// Print the script that lets a shell complete these commands
    #[command(after_help = "Example: bookdesk completions bash")]
    Completions {
        /// Which shell
        shell: clap_complete::Shell,
    },
}
