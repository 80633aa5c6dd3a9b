//! Which words of a message name a title, an author and so on: a semi-Markov model, searched with a beam.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::features::{self, OfWords};
use super::weights::Weights;

pub const LONGEST_NAME: usize = 30;
const BEAM: usize = 12;
/// A marking that is further behind the best than this is forgotten.
const HOPELESS: f32 = 11.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Label {
    Title,
    Author,
    Subject,
    Age,
    Dvd,
    Audio,
    LargePrint,
    Language,
    Number,
    Place,
}

/// Each with its name in the examples, and the most words that it can have.
pub const LABELS: [(Label, &str, usize); 10] = [
    (Label::Title, "t", LONGEST_NAME),
    (Label::Author, "a", 6),
    (Label::Subject, "s", LONGEST_NAME),
    (Label::Age, "age", 6),
    (Label::Dvd, "dvd", 4),
    (Label::Audio, "audio", 4),
    (Label::LargePrint, "large", 4),
    (Label::Language, "lang", 2),
    (Label::Number, "n", 3),
    (Label::Place, "place", 5),
];

/// A word has a score for each label in each of these parts.
#[derive(Clone, Copy)]
pub enum Role {
    First,
    Within,
    Last,
}

pub const WORD_OUTPUTS: usize = 3 * LABELS.len();

/// The runs of words that are titles in the catalogue.
pub type Held = HashSet<Range<usize>>;

#[derive(Debug, Clone, PartialEq)]
pub struct Mark {
    pub label: Label,
    pub words: Range<usize>,
}

#[derive(Debug, Clone, Default)]
pub struct Marking {
    pub marks: Vec<Mark>,
    pub score: f32,
}

impl Role {
    pub fn output(self, label: Label) -> usize {
        self as usize * LABELS.len() + label as usize
    }
}

/// Best first. An unmarked word scores nothing.
pub fn likeliest(weights: &impl Weights, words: &OfWords) -> Vec<Marking> {
    let of_word: Vec<Vec<f32>> = words.each.iter().map(|features| weights.scores(features, WORD_OUTPUTS)).collect();
    let mut known: HashMap<u32, Vec<f32>> = HashMap::default();
    let mut of_feature = |hash: u32, label: Label| {
        known.entry(hash).or_insert_with(|| weights.scores(&[(hash, 1.0)], LABELS.len()))[label as usize]
    };
    let mut ending_at = vec![vec![Marking::default()]];
    for end in 1..=of_word.len() {
        // Each is a score, a marking and what to add to it. Few are kept, and only those are copied.
        let mut steps: Vec<_> = ending_at[end - 1].iter().map(|before| (before.score, before, None)).collect();
        let mut best = steps[0].0;
        let runs: Vec<_> = (0..end).rev().take(LONGEST_NAME).map(|start| (start, words.of_run(start..end))).collect();
        for (label, _, longest) in LABELS {
            let mut within = of_word[end - 1][Role::Last.output(label)];
            for &(start, of_run) in runs.iter().take(longest) {
                within += of_word[start][Role::Within.output(label)];
                let whole: f32 = of_run.into_iter().map(|hash| of_feature(hash, label)).sum();
                let known = if label == Label::Title { words.as_a_title(start..end) } else { 0.0 };
                let own = within + whole + known + of_word[start][Role::First.output(label)];
                for before in &ending_at[start] {
                    if before.score + own < best - HOPELESS {
                        break;
                    }
                    let score = before.score + own + of_feature(features::after(before.marks.last(), start), label);
                    best = best.max(score);
                    steps.push((score, before, Some(Mark { label, words: start..end })));
                }
            }
        }
        steps.retain(|(score, ..)| *score >= best - HOPELESS);
        steps.sort_by(|a, b| b.0.total_cmp(&a.0));
        let kept = steps.iter().take(BEAM);
        let kept = kept
            .map(|(score, before, mark)| Marking { marks: [&before.marks, mark.as_slice()].concat(), score: *score });
        ending_at.push(kept.collect());
    }
    ending_at.pop().unwrap_or_default()
}
