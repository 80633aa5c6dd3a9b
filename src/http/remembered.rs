//! What a browser's session carries from one page to the next.

use std::{collections::VecDeque, sync::Arc, sync::Mutex, sync::PoisonError, time::Instant};

use super::{assistant::Pending, fields::Fields, files::Upload};
use crate::assistant::{Memory, Source};
use crate::desk::{Desk, Line};
use crate::error::Refusal;
use crate::values::WorkId;

#[derive(Default)]
pub struct Remembered {
    pub flash: Mutex<Option<Flash>>,
    /// The last form that was acted on, and where it led.
    pub last_done: tokio::sync::Mutex<Option<(Fields, String)>>,
    /// It is never held while a question is being answered.
    pub talk: Arc<tokio::sync::Mutex<Talk>>,
    pub desk: tokio::sync::Mutex<Option<DeskScreen>>,
    pub upload: tokio::sync::Mutex<Option<Arc<Upload>>>,
}

pub enum Flash {
    Done(String),
    Refused { refusal: Box<Refusal>, action: &'static str, fields: Fields },
}

impl Remembered {
    pub fn leave(&self, flash: Flash) {
        *self.flash() = Some(flash);
    }

    pub fn flash(&self) -> std::sync::MutexGuard<'_, Option<Flash>> {
        self.flash.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[derive(Default)]
pub struct Talk {
    pub memory: Memory,
    pub turns: VecDeque<Exchange>,
    /// Those of the last answer. Their cards are looked up afresh for each showing.
    pub books: Vec<WorkId>,
    pub pending: Vec<Pending>,
    pub open: Option<OpenQuestion>,
    /// How many questions there have been. Each form carries the count, so that a second tap can be told from a new question.
    pub asked: usize,
}

/// A question that has no answer yet.
pub struct OpenQuestion {
    pub question: String,
    /// Nothing until the work has begun. Its sender is dropped when that ends.
    pub work: Option<tokio::sync::watch::Receiver<()>>,
}

pub struct Exchange {
    pub question: String,
    pub answer: String,
    pub source: Source,
}

pub struct DeskScreen {
    pub desk: Desk,
    /// What each scan led to, latest first.
    pub scans: VecDeque<Vec<Line>>,
    pub last_scan: Instant,
}
