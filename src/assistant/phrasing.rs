//! How members word a question around a title: a trigram model with Kneser-Ney smoothing.
//!
//! It is counted from `phrasings.txt`, model-written questions with `_` for the title and `,` and `.` for pauses.

use std::{ops::Range, sync::LazyLock};

use foldhash::HashMap;

use super::question::Question;

type Token = u16;

const EDGE: Token = 0;
/// Any word that the examples use less than twice.
const RARE: Token = 1;
const TITLE: Token = 2;
const COMMA: Token = 3;
const STOP: Token = 4;
/// Stands in the places of a context that is shorter than two tokens.
const ANY: Token = Token::MAX;
const DISCOUNT: f32 = 0.9;

static MODEL: LazyLock<Model> = LazyLock::new(|| Model::count(include_str!("phrasings.txt")));

#[derive(Default)]
struct Model {
    tokens: HashMap<&'static str, Token>,
    counts: HashMap<([Token; 2], Token), f32>,
    /// How often each context was followed by anything, and by how many different tokens.
    contexts: HashMap<[Token; 2], (f32, f32)>,
}

/// One question as the model reads it.
pub struct Phrasing {
    tokens: Vec<Token>,
    /// Where each word stands among the tokens.
    places: Vec<usize>,
    /// The log probability of the tokens before each place.
    so_far: Vec<f32>,
}

/// Whether questions are often made with this folded word.
pub fn is_usual(word: &str) -> bool {
    MODEL.tokens.contains_key(word)
}

impl Phrasing {
    pub fn of(question: &Question) -> Self {
        let (mut tokens, mut places) = (vec![EDGE; 2], Vec::new());
        for word in &question.words {
            places.push(tokens.len());
            tokens.push(MODEL.token(&word.folded));
            tokens.extend([None, Some(COMMA), Some(STOP)][word.after as usize]);
        }
        tokens.push(EDGE);
        let mut so_far = vec![0.0; 3];
        for (at, three) in tokens.windows(3).enumerate() {
            so_far.push(so_far[at + 2] + MODEL.log_probability(three));
        }
        Self { tokens, places, so_far }
    }

    /// How much likelier the other words are with a title in place of these.
    pub fn gain_with_title_at(&self, words: Range<usize>) -> f32 {
        let (first, after) = (self.places[words.start], self.places[words.end - 1] + 1);
        let [a, b, c, d] = [first - 2, first - 1, after, after + 1].map(|at| self.tokens[at]);
        let with_title: f32 = [a, b, TITLE, c, d].windows(3).map(|three| MODEL.log_probability(three)).sum();
        with_title - (self.so_far[after + 2] - self.so_far[first])
    }
}

impl Model {
    fn count(examples: &'static str) -> Self {
        let mut uses: HashMap<&str, u32> = HashMap::default();
        examples.split_ascii_whitespace().for_each(|word| *uses.entry(word).or_default() += 1);
        let mut model =
            Self { tokens: (TITLE..).zip(["_", ",", "."]).map(|(n, mark)| (mark, n)).collect(), ..Self::default() };
        for (word, _) in uses.into_iter().filter(|&(_, uses)| uses >= 2) {
            let next = TITLE + model.tokens.len() as Token;
            model.tokens.entry(word).or_insert(next);
        }
        for example in examples.lines() {
            let mut tokens: Vec<Token> = example.split(' ').map(|word| model.token(word)).collect();
            model.learn(&tokens);
            // Many people type the same with no punctuation.
            let length = tokens.len();
            tokens.retain(|token| ![COMMA, STOP].contains(token));
            tokens.push(STOP);
            if tokens.len() < length {
                model.learn(&tokens);
            }
        }
        model
    }

    fn learn(&mut self, tokens: &[Token]) {
        let (mut a, mut b) = (EDGE, EDGE);
        for &next in tokens.iter().chain([&EDGE]) {
            // A shorter context counts only the different longer ones that led to the token.
            for context in [[a, b], [ANY, b], [ANY, ANY]] {
                let (count, (total, kinds)) =
                    (self.counts.entry((context, next)).or_default(), self.contexts.entry(context).or_default());
                (*count, *total) = (*count + 1.0, *total + 1.0);
                if *count > 1.0 {
                    break;
                }
                *kinds += 1.0;
            }
            (a, b) = (b, next);
        }
    }

    fn token(&self, word: &str) -> Token {
        self.tokens.get(word).copied().unwrap_or(RARE)
    }

    /// Of the third token, after the other two.
    fn log_probability(&self, three: &[Token]) -> f32 {
        let smoothed = |shorter: f32, context: [Token; 2]| match self.contexts.get(&context) {
            Some((total, kinds)) => {
                let count = self.counts.get(&(context, three[2])).map_or(0.0, |count| count - DISCOUNT);
                (count + DISCOUNT * kinds * shorter) / total
            }
            None => shorter,
        };
        [[ANY, ANY], [ANY, three[1]], [three[0], three[1]]].into_iter().fold(0.001, smoothed).ln()
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_example_is_folded_and_has_at_most_one_title() {
        for line in include_str!("phrasings.txt").lines() {
            let is_token = |word: &str| ["_", ",", "."].contains(&word) || crate::values::text::fold(word) == word;
            assert!(line.split(' ').all(is_token) && line.matches('_').count() <= 1 && line.ends_with('.'), "{line}");
        }
    }
}
