//! Reads a file on a thread of its own, in batches, while the database works on the one before.

use std::{ops::ControlFlow, sync::Arc};

use tokio::sync::mpsc;

use super::{cells::Cells, layout::Layout, listing::Listing, marc_titles::MarcReading};
use crate::error::Result;
use crate::formats::{Row, Source};

const BATCH: usize = 1024;
/// A batch of very long rows ends sooner.
const BATCH_BYTES: usize = 8 << 20;

/// One row or record.
pub struct Item<T> {
    pub number: usize,
    pub raw: Raw,
    /// What it says, or why it is rejected. A row of sums says nothing.
    pub read: Result<Option<T>, String>,
    pub warnings: Vec<String>,
}

/// What goes to the file of rejects.
pub enum Raw {
    Cells(Vec<String>),
    Record(String),
    Bytes(Vec<u8>),
}

impl Raw {
    fn bytes(&self) -> usize {
        match self {
            Self::Cells(cells) => cells.iter().map(|cell| size_of::<String>() + cell.len()).sum(),
            Self::Record(record) => record.len(),
            Self::Bytes(bytes) => bytes.len(),
        }
    }
}

pub type Batches<T> = mpsc::Receiver<Result<Vec<Item<T>>>>;

pub fn rows<T: Send + 'static>(
    source: Arc<Source>,
    layout: Layout,
    read: impl Fn(&mut Cells) -> Result<T, String> + Send + 'static,
) -> Batches<T> {
    in_batches(move |emit| {
        layout.each_row(&source, |row: Row| {
            let mut cells = Cells::new(&layout, &row);
            if cells.is_garbled() {
                return Err(source.wrong_encoding(row.number).into());
            }
            let read = if cells.is_totals() {
                cells.warnings.push("it is a row of totals, and was passed over".to_owned());
                Ok(None)
            } else {
                cells.check_shape().and_then(|()| read(&mut cells)).map(Some)
            };
            Ok(emit(Item { number: row.number, read, warnings: cells.warnings, raw: Raw::Cells(row.cells) }))
        })
    })
}

pub fn records(source: Arc<Source>, reading: MarcReading) -> Batches<Listing> {
    in_batches(move |emit| {
        source.each_record(&mut |(number, record)| {
            let mut warnings = Vec::new();
            let (read, raw) = match record {
                Ok(record) => (reading.read(&record, &mut warnings).map(Some), Raw::Record(record.into_stored())),
                Err(unreadable) => (Err(unreadable.reason), Raw::Bytes(unreadable.bytes)),
            };
            Ok(emit(Item { number, raw, read, warnings }))
        })
    })
}

fn in_batches<T: Send + 'static>(
    produce: impl FnOnce(&mut dyn FnMut(Item<T>) -> ControlFlow<()>) -> Result<()> + Send + 'static,
) -> Batches<T> {
    let (sender, receiver) = mpsc::channel(1);
    std::thread::spawn(move || {
        let mut batch = Vec::with_capacity(BATCH);
        let mut bytes = 0;
        let mut emit = |item: Item<T>| {
            bytes += item.raw.bytes();
            batch.push(item);
            if batch.len() < BATCH && bytes < BATCH_BYTES {
                return ControlFlow::Continue(());
            }
            bytes = 0;
            let full = std::mem::replace(&mut batch, Vec::with_capacity(BATCH));
            if sender.blocking_send(Ok(full)).is_err() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        // A panic in a parser must not look like the end of the file.
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| produce(&mut emit)));
        let outcome = outcome.unwrap_or_else(|_| Err(anyhow::anyhow!("the file's reader failed").into()));
        let _ = sender.blocking_send(outcome.map(|()| batch));
    });
    receiver
}
