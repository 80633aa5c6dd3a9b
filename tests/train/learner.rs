//! Stochastic gradient descent on the likelihood of each example's marks and kind, with AdaGrad's steps.

use std::collections::BTreeMap;

use bookdesk::assistant::learnt::features::{self, OfWords};
use bookdesk::assistant::learnt::kinds::KINDS;
use bookdesk::assistant::learnt::marking::{self, LABELS, Mark, Role, WORD_OUTPUTS};
use bookdesk::assistant::learnt::softmax;
use bookdesk::assistant::learnt::weights::{Feature, STEP, Weights};
use fastrand::Rng;
use foldhash::HashMap;

use crate::variation::Lesson;

const RATE: f32 = 0.2;
/// The share of the kind's features that each step ignores, so that no one word decides.
const DROPOUT: f32 = 0.25;
const MARKINGS_COMPARED: usize = 6;
/// Smaller weights are left out of the file. A word's sense has one for every kind, and most are noise.
const LEAST_WEIGHT: f32 = 0.15;
const LEAST_WEIGHT_OF_SENSE: f32 = 0.8;

#[derive(Default)]
pub struct Learner {
    rows: HashMap<u32, Row>,
    /// By the feature of a word's sense: the features of the encoder's vector of that word, whose weights stand for its own.
    pub senses: HashMap<u32, Vec<Feature>>,
}

struct Row {
    weights: Vec<f32>,
    squared_gradients: f32,
}

impl Weights for Learner {
    fn add(&self, (hash, strength): Feature, scores: &mut [f32]) {
        for (score, weight) in scores.iter_mut().zip(self.rows.get(&hash).map_or(&[][..], |row| &row.weights)) {
            *score += strength * weight;
        }
    }
}

/// What one example asks of each feature's weights.
#[derive(Default)]
struct Gradient(HashMap<u32, Vec<f32>>);

impl Gradient {
    fn add(&mut self, features: &[Feature], towards: &[f32]) {
        for &(hash, strength) in features {
            let row = self.0.entry(hash).or_insert_with(|| vec![0.0; towards.len()]);
            row.iter_mut().zip(towards).for_each(|(part, towards)| *part += strength * towards);
        }
    }
}

impl Learner {
    pub fn set(&mut self, hash: u32, weight: f32) {
        self.rows.insert(hash, Row { weights: vec![weight], squared_gradients: 0.0 });
    }

    /// The marks are learnt alone too, since the beam sees them without the kind.
    pub fn learn(&mut self, lesson: &Lesson, chance: &mut Rng) {
        let words = OfWords::new(self, &lesson.message, &lesson.held);
        let likeliest = marking::likeliest(self, &words).into_iter().take(MARKINGS_COMPARED);
        let others = likeliest.map(|marking| marking.marks).filter(|marks| *marks != lesson.marks);
        let markings: Vec<Vec<Mark>> = [lesson.marks.clone()].into_iter().chain(others).collect();
        let parts: Vec<_> = markings.iter().map(|marks| parts_of(&words, marks)).collect();
        let score = |(features, outputs, output): &Part| self.scores(features, *outputs)[*output];
        let of_marks: Vec<f32> = parts.iter().map(|parts| parts.iter().map(score).sum()).collect();

        let salt = chance.u32(..) | 1;
        let kept = |(hash, strength): Feature| {
            (hash.wrapping_mul(salt) as f32 > DROPOUT * u32::MAX as f32).then_some((hash, strength / (1.0 - DROPOUT)))
        };
        let of_kind = |marks: &Vec<Mark>| features::of_kind(&lesson.message, marks, &lesson.held).into_iter();
        let of_kinds: Vec<Vec<Feature>> =
            markings.iter().map(|marks| self.with_senses_spelt_out(of_kind(marks).filter_map(kept))).collect();
        let together = of_kinds.iter().zip(&of_marks).flat_map(|(features, of_marks)| {
            self.scores(features, KINDS.len()).into_iter().map(move |score| score + of_marks)
        });
        let together = shortfall(together.collect(), lesson.kind);
        let alone = shortfall(of_marks, 0);

        let mut gradient = Gradient::default();
        for (at, towards) in together.chunks(KINDS.len()).enumerate() {
            if towards.iter().any(|towards| towards.abs() > 0.002) {
                gradient.add(&of_kinds[at], towards);
            }
            let pull = towards.iter().sum::<f32>() + alone[at];
            for (features, outputs, output) in parts[at].iter().filter(|_| pull.abs() > 0.002) {
                let mut towards = vec![0.0; *outputs];
                towards[*output] = pull;
                gradient.add(features, &towards);
            }
        }
        self.step(gradient);
    }

    pub fn learn_kind(&mut self, features: &[Feature], kind: usize) {
        let mut gradient = Gradient::default();
        gradient.add(features, &shortfall(self.scores(features, KINDS.len()), kind));
        self.step(gradient);
    }

    /// Gives each word's sense weights of its own, rounds them all, and gives the file but for its checksum.
    pub fn finish(&mut self) -> Vec<u8> {
        for (hash, parts) in std::mem::take(&mut self.senses) {
            let mut weights = self.scores(&parts, KINDS.len());
            weights.iter_mut().filter(|weight| weight.abs() < LEAST_WEIGHT_OF_SENSE).for_each(|weight| *weight = 0.0);
            self.rows.insert(hash, Row { weights, squared_gradients: 0.0 });
        }
        let (mut features, mut weights) = (Vec::new(), Vec::new());
        for (hash, row) in BTreeMap::from_iter(&mut self.rows) {
            let start = weights.len();
            for (output, weight) in (0..).zip(&mut row.weights) {
                let steps = if weight.abs() < LEAST_WEIGHT { 0 } else { (*weight / STEP).round() as i8 };
                weights.extend((steps != 0).then_some([output, steps.cast_unsigned()]));
                *weight = f32::from(steps) * STEP;
            }
            features.extend((weights.len() > start).then_some([*hash, weights.len() as u32].map(u32::to_le_bytes)));
        }
        [&(features.len() as u32).to_le_bytes(), features.as_flattened().as_flattened(), weights.as_flattened()]
            .concat()
    }

    fn with_senses_spelt_out(&self, features: impl Iterator<Item = Feature>) -> Vec<Feature> {
        let (mut others, mut total): (Vec<Feature>, Vec<Feature>) = Default::default();
        for (hash, strength) in features {
            let Some(parts) = self.senses.get(&hash) else {
                others.push((hash, strength));
                continue;
            };
            if total.is_empty() {
                total.extend(parts.iter().map(|&(part, _)| (part, 0.0)));
            }
            total.iter_mut().zip(parts).for_each(|(total, part)| total.1 += strength * part.1);
        }
        [others, total].concat()
    }

    fn step(&mut self, gradient: Gradient) {
        for (hash, towards) in gradient.0 {
            let new = || Row { weights: vec![0.0; towards.len()], squared_gradients: 0.5 };
            let row = self.rows.entry(hash).or_insert_with(new);
            row.squared_gradients += towards.iter().map(|part| part * part).sum::<f32>() / 8.0;
            let rate = RATE / row.squared_gradients.sqrt();
            row.weights.iter_mut().zip(towards).for_each(|(weight, towards)| *weight += rate * towards);
        }
    }
}

/// Some features, how many outputs they have, and the one that counts.
type Part = (Vec<Feature>, usize, usize);

/// All that goes into the score of a marking.
fn parts_of(words: &OfWords, marks: &[Mark]) -> Vec<Part> {
    let mut parts = Vec::new();
    for (at, Mark { label, words: run }) in marks.iter().enumerate() {
        let roles = [(run.start, Role::First), (run.end - 1, Role::Last)];
        for (word, role) in roles.into_iter().chain(run.clone().map(|word| (word, Role::Within))) {
            parts.push((words.each[word].clone(), WORD_OUTPUTS, role.output(*label)));
        }
        let whole = words.of_run(run.clone()).into_iter().chain([features::after(marks[..at].last(), run.start)]);
        parts.push((whole.map(|hash| (hash, 1.0)).collect(), LABELS.len(), *label as usize));
    }
    parts
}

/// How far each probability is below what it should be.
fn shortfall(scores: Vec<f32>, right: usize) -> Vec<f32> {
    softmax(scores).into_iter().enumerate().map(|(at, chance)| f32::from(u8::from(at == right)) - chance).collect()
}
