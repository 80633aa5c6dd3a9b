//! Trains the built-in reader on `src/assistant/examples`, and writes its weights.
//!
//!     cargo run --release --example train -- ENCODER_FOLDER [--try]
//!
//! With `--try` it writes nothing: it sets a tenth of the examples aside, and says how well it reads those.

mod examples;
mod learner;
mod variation;

use std::{collections::BTreeSet, collections::HashMap, path::Path};

use bookdesk::{assistant::learnt::weights::Feature, values::text};

use bookdesk::assistant::learnt::{Readings, features};
use bookdesk::assistant::learnt::{kinds::KINDS, marking::Label, marking::Mark};
use bookdesk::catalogue::topics::encoder::{Encoder, Vector};
use fastrand::Rng;

use crate::{examples::Example, learner::Learner, variation::Variation};

const WEIGHTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src/assistant/learnt/weights.bin");
const PASSES: usize = 12;
const PASSES_FOR_MEANING: usize = 6;
const SENSE_STRENGTH: f32 = 8.0;
/// A word is as usual as the number of these that its count outside names reaches.
const USUAL_COUNTS: [usize; 4] = [2, 6, 25, 150];

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let folder = Path::new(arguments.first().expect("name the encoder's folder"));
    let encoder = Encoder::load(folder).unwrap();
    let is_a_try = arguments.iter().any(|argument| argument == "--try");
    let mut chance = Rng::with_seed(1);
    let encoded = |example: Example| (encoder.encode(&example.text()).unwrap().whole, example);
    let mut all: Vec<(Vector, Example)> = examples::all().into_iter().map(encoded).collect();
    chance.shuffle(&mut all);
    let set_aside = all.split_off(if is_a_try { all.len() * 9 / 10 } else { all.len() });
    let variation = Variation::new(&all.iter().map(|(_, example)| example.clone()).collect::<Vec<_>>());

    let mut learner = Learner::default();
    count_usual_words(&mut learner, &all, &variation);
    learner.senses = senses(&encoder, folder, &all);
    for pass in 0..PASSES {
        chance.shuffle(&mut all);
        for (meaning, example) in &all {
            let lesson = variation.varied(example, &mut chance);
            learner.learn(&lesson, &mut chance);
            if pass < PASSES_FOR_MEANING {
                learner.learn_kind(&features::of_meaning(meaning), lesson.kind);
            }
        }
    }
    let file = [examples::checksum().to_vec(), learner.finish()].concat();
    println!("{} examples gave {} bytes of weights.", all.len(), file.len());
    match is_a_try {
        true => report(&learner, &set_aside, &variation),
        false => std::fs::write(WEIGHTS, file).unwrap(),
    }
}

/// Of the examples' words, and of those that the encoder knows whole.
fn senses(encoder: &Encoder, folder: &Path, all: &[(Vector, Example)]) -> foldhash::HashMap<u32, Vec<Feature>> {
    let tokenizer: serde_json::Value = serde_json::from_str(&examples::read(&folder.join("tokenizer.json"))).unwrap();
    let vocabulary = tokenizer["model"]["vocab"].as_object().unwrap();
    let common = vocabulary.keys().cloned();
    let unmarked = all.iter().flat_map(|(_, example)| &example.pieces).filter(|(_, mark)| mark.is_none());
    let used = unmarked.flat_map(|(words, _)| words.split(' ').map(text::fold));
    let words: BTreeSet<String> =
        common.chain(used).filter(|word| word.len() > 2 && word.bytes().all(|b| b.is_ascii_lowercase())).collect();
    let vectors: Vec<Vector> = words.iter().map(|word| encoder.encode(word).unwrap().whole).collect();
    let mean: Vector =
        std::array::from_fn(|at| vectors.iter().map(|vector| vector[at]).sum::<f32>() / vectors.len() as f32);
    let parts = |vector: &Vector| {
        let part = |at: usize| (features::sense(&format!("#{at}")), SENSE_STRENGTH * (vector[at] - mean[at]));
        (0..vector.len()).map(part).collect()
    };
    words.iter().zip(&vectors).map(|(word, vector)| (features::sense(word), parts(vector))).collect()
}

fn count_usual_words(learner: &mut Learner, all: &[(Vector, Example)], variation: &Variation) {
    let mut counts: HashMap<String, usize> = HashMap::new();
    for (_, example) in all {
        let lesson = variation.as_written(example, &mut Rng::with_seed(0));
        for (at, word) in lesson.message.words.into_iter().enumerate() {
            *counts.entry(word.folded).or_default() +=
                usize::from(!lesson.marks.iter().any(|mark| mark.words.contains(&at)));
        }
    }
    for (word, count) in counts {
        learner.set(features::usualness(&word), USUAL_COUNTS.partition_point(|&least| least <= count) as f32);
    }
}

fn report(learner: &Learner, set_aside: &[(Vector, Example)], variation: &Variation) {
    let titles = |marks: &[Mark]| marks.iter().filter(|mark| mark.label == Label::Title).cloned().collect::<Vec<_>>();
    for (heading, by_meaning) in [("By words", false), ("By meaning too", true)] {
        let (mut right_family, mut right_titles, mut sureness) = (0, 0, 0.0);
        let mut chance = Rng::with_seed(2);
        for (meaning, example) in set_aside {
            let lesson = variation.as_written(example, &mut chance);
            let readings = Readings::by(learner, &lesson.message, &lesson.held, by_meaning.then_some(meaning));
            let (kind, marks) = readings.best();
            right_family += usize::from(kind.family() == KINDS[lesson.kind].family());
            right_titles += usize::from(titles(marks) == titles(&lesson.marks));
            sureness += readings.chance_of_kind(|other| other.family() == kind.family());
        }
        let percent = |count: f32| 100.0 * count / set_aside.len() as f32;
        println!(
            "{heading}: the family of {:.1}% is right (it expects {:.1}%), and the titles of {:.1}%.",
            percent(right_family as f32),
            percent(sureness),
            percent(right_titles as f32)
        );
    }
}
