//! Writes rejected rows out, to be mended and imported again.

use std::{fs::File, io::BufWriter, path::Path, path::PathBuf};

use tempfile::TempPath;

use super::batches::Raw;
use crate::error::{Result, refuse};
use crate::formats::{Format, Source, TableFormat, TableWriter, UNREADABLE, marc::Record, marc::RecordWriter};

pub struct Rejects {
    path: PathBuf,
    draft: TempPath,
    sink: Sink,
}

enum Sink {
    /// With the number of the file's own columns, which the reason comes after.
    Rows(TableWriter<BufWriter<File>>, usize),
    Records(RecordWriter<BufWriter<File>>),
}

impl Rejects {
    pub fn create(path: &Path, source: &Source, header: Option<&[String]>) -> Result<Self> {
        let input = source.path().and_then(|input| input.canonicalize().ok());
        if input.is_some() && input == path.canonicalize().ok() {
            refuse!(
                invalid,
                "file_in_use",
                "The rejects can't go to {}, which is the file being imported.",
                path.display()
            );
        }
        let draft = crate::db::files::draft_for(path)?;
        let out = BufWriter::new(File::create(&draft)?);
        let sink = match source.format() {
            Format::Marc => Sink::Records(RecordWriter::new(false, out)?),
            Format::MarcXml | Format::MarcJson => Sink::Records(RecordWriter::new(true, out)?),
            _ => {
                let columns =
                    header.map(|header| [header, &["rejected_because".to_owned()]].concat()).unwrap_or_default();
                Sink::Rows(TableWriter::new(TableFormat::Csv, &columns, out)?, columns.len().saturating_sub(1))
            }
        };
        Ok(Self { path: path.to_owned(), draft, sink })
    }

    pub fn write(&mut self, raw: Raw, reason: &str) -> Result<()> {
        match (&mut self.sink, raw) {
            (Sink::Rows(rows, width), Raw::Cells(mut cells)) => {
                if *width > 0 {
                    cells.resize(cells.len().max(*width), String::new());
                    cells.push(reason.to_owned());
                }
                rows.write(cells.into_iter().map(|cell| cell.replace(UNREADABLE, "?").into()).collect())
            }
            (Sink::Records(records), Raw::Record(stored)) => records.write(&Record::from_stored(stored)),
            (Sink::Records(records), Raw::Bytes(bytes)) => records.write_raw(&bytes),
            _ => Ok(()),
        }
    }

    pub fn finish(self) -> Result<()> {
        match self.sink {
            Sink::Rows(rows, _) => rows.finish()?,
            Sink::Records(records) => records.finish()?,
        }
        Ok(self.draft.persist(self.path)?)
    }
}
