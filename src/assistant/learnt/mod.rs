//! The part of the built-in reader that is learnt from `examples/`. It does no I/O, and `tests/train` makes its weights.
//!
//! A reading is a marking (which words are a title, an author, a subject…) and a kind. Both are scored by linear models
//! that were trained together, so that "these words are a title" has to win against every other reading.

pub mod features;
pub mod kinds;
pub mod marking;
pub mod weights;

use self::kinds::{KINDS, Kind};
use self::marking::{Held, Mark, Marking};
use self::weights::{Stored, Weights};
use crate::catalogue::topics::encoder::Vector;
use crate::values::message::Message;

/// By words alone, and with the encoder. They make the probabilities those of being right on examples that were set aside.
const TEMPERATURES: [f32; 2] = [1.0, 1.5];
/// How much the encoder's opinion of the kind counts beside that of the words.
const MEANING_WEIGHT: f32 = 0.9;

/// Every way of reading a message that is worth a thought.
pub struct Readings {
    pub markings: Vec<Marking>,
    /// For each marking, the probability of it together with each kind.
    chances: Vec<Vec<f32>>,
}

impl Readings {
    pub fn of(message: &Message, held: &Held, meaning: Option<&Vector>) -> Self {
        Self::by(&Stored, message, held, meaning)
    }

    pub fn by(weights: &impl Weights, message: &Message, held: &Held, meaning: Option<&Vector>) -> Self {
        let markings = marking::likeliest(weights, &features::OfWords::new(weights, message, held));
        let by_meaning = meaning.map(|meaning| weights.scores(&features::of_meaning(meaning), KINDS.len()));
        let score = |marking: &Marking| {
            let mut scores = weights.scores(&features::of_kind(message, &marking.marks, held), KINDS.len());
            for (at, score) in scores.iter_mut().enumerate() {
                let meant = by_meaning.as_ref().map_or(0.0, |scores| MEANING_WEIGHT * scores[at]);
                *score = (*score + marking.score + meant) / TEMPERATURES[usize::from(meaning.is_some())];
            }
            scores
        };
        let scores: Vec<f32> = markings.iter().flat_map(score).collect();
        Self { chances: softmax(scores).chunks(KINDS.len()).map(<[f32]>::to_vec).collect(), markings }
    }

    /// The likeliest kind, and the likeliest marks that go with it.
    pub fn best(&self) -> (Kind, &[Mark]) {
        let kind = likeliest(self.of_kinds().into_iter());
        (KINDS[kind], &self.markings[likeliest(self.chances.iter().map(|chances| chances[kind]))].marks)
    }

    /// The probability of each of `KINDS`.
    pub fn of_kinds(&self) -> Vec<f32> {
        (0..KINDS.len()).map(|kind| self.chances.iter().map(|chances| chances[kind]).sum()).collect()
    }

    /// The probability of all the readings whose kind and marks pass.
    pub fn chance(&self, of_kind: impl Fn(Kind) -> bool, of_marks: impl Fn(&[Mark]) -> bool) -> f32 {
        let passing = self.markings.iter().zip(&self.chances).filter(|(marking, _)| of_marks(&marking.marks));
        let by_kind = passing.flat_map(|(_, chances)| KINDS.iter().zip(chances));
        by_kind.filter(|(kind, _)| of_kind(**kind)).map(|(_, chance)| chance).sum()
    }

    pub fn chance_of_kind(&self, test: impl Fn(Kind) -> bool) -> f32 {
        self.chance(test, |_| true)
    }
}

pub fn softmax(mut scores: Vec<f32>) -> Vec<f32> {
    let highest = scores.iter().copied().fold(f32::MIN, f32::max);
    scores.iter_mut().for_each(|score| *score = (*score - highest).exp());
    let total: f32 = scores.iter().sum();
    scores.into_iter().map(|score| score / total).collect()
}

fn likeliest(chances: impl Iterator<Item = f32>) -> usize {
    chances.enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(at, _)| at)
}
