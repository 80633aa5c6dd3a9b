//! How to put a refusal right, in the terms of the interface that the person is using.

use crate::error::{Advice, Refusal, Remedy};
use crate::exchange::import::Report;

#[derive(Clone, Copy)]
pub enum Interface {
    /// The command line, and the API, whose fields are named after its flags.
    Commands,
    Pages,
}

impl Interface {
    /// The refusal, with its remedy at the end of its message.
    pub fn refusal(self, refusal: &Refusal) -> Refusal {
        Refusal { message: self.with_remedy(&refusal.message, refusal.remedy), ..refusal.clone() }
    }

    pub fn report(self, mut report: Report) -> Report {
        for Advice { text, remedy } in &mut report.notes {
            *text = self.with_remedy(text, *remedy);
        }
        for remark in &mut report.warnings {
            remark.reason = self.with_remedy(&remark.reason, remark.remedy);
        }
        report
    }

    fn with_remedy(self, text: &str, remedy: Option<Remedy>) -> String {
        let Some(remedy) = remedy else { return text.to_owned() };
        let how = match self {
            Self::Commands => as_command(remedy),
            Self::Pages => on_a_page(remedy).to_owned(),
        };
        format!("{}; {how}{}", text.trim_end_matches('.'), if text.ends_with('.') { "." } else { "" })
    }
}

fn as_command(remedy: Remedy) -> String {
    match remedy {
        Remedy::MapColumn { field, likely } => format!("say which it is, as in --map {field}={likely}"),
        Remedy::NameEncoding { likely } => format!("name the file's encoding, as in --encoding {likely}"),
        Remedy::ChooseDateOrder => "say which with --date-order day-first or --date-order month-first".into(),
        Remedy::ChooseSheet => "--sheet names the one to import".into(),
        Remedy::LoadAsLoans => "load the members, then this file with --kind loans".into(),
        Remedy::LoadAsDelivery => "--add-copies brings it back".into(),
        Remedy::GiveCopies => {
            "--copies 1 gives each a copy, and --map 'barcode=949$i' reads copies from another field".into()
        }
        Remedy::IgnoreOwnership => "--map copies= and --map owned= ignore those columns".into(),
        Remedy::ExportAsXml => "export with --format marcxml instead".into(),
        Remedy::UndoImport => "`import undo` takes an import back".into(),
        Remedy::GiveTitle => "give the --title".into(),
        Remedy::AddCopy { title } => format!("`copy add title:{title}` adds a copy of it"),
        Remedy::RestockCopy => "`copy found` puts it back in stock".into(),
    }
}

fn on_a_page(remedy: Remedy) -> &'static str {
    match remedy {
        Remedy::MapColumn { .. } => "choose it under \"Read as\"",
        Remedy::NameEncoding { .. } => "fill in \"Encoding\", which is often windows-1252",
        Remedy::ChooseDateOrder => "choose the \"Date order\"",
        Remedy::ChooseSheet => "name the one to import under \"Sheet\"",
        Remedy::LoadAsLoans => "load the members, then this file again as loans",
        Remedy::LoadAsDelivery => "loading the file as a new delivery brings it back",
        Remedy::GiveCopies => "set \"Copies\" to 1 to give each a copy",
        Remedy::IgnoreOwnership => "read its copies and owned columns as \"Not used\" to ignore that",
        Remedy::ExportAsXml => "choose the format marcxml instead",
        Remedy::UndoImport => "an import is taken back under Import",
        Remedy::GiveTitle => "fill in the title yourself",
        Remedy::AddCopy { .. } => "use \"Add a copy\" on its page",
        Remedy::RestockCopy => "a librarian can put it back in stock on the copy's page",
    }
}
