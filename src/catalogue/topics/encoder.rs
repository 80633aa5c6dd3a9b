//! The sentence encoder, all-MiniLM-L6-v2, run inside this process.

use std::{collections::HashMap, ops::Range, path::Path, sync::Arc};

use anyhow::{Context, Result};
use rten::{Model, ModelOptions, RunOptions, ThreadPool, Value, op_registry};
use rten_text::models::{Model as _, WordPiece};

use super::{encoder_files, terms};
use crate::values::text;

pub const WIDTH: usize = 384;
/// What the encoder was trained on. The rest of a text is left to the index of words.
const MAX_TOKENS: usize = 256;
/// A description of more tokens than this is read in two halves.
const LONG: usize = 40;
const OPENING: i32 = 101;
const CLOSING: i32 = 102;

pub type Vector = [f32; WIDTH];

/// A word, and where it stands among the tokens.
type Placed = (String, Range<usize>);

pub struct Encoder {
    model: Model,
    pieces: WordPiece,
}

pub struct Encoded {
    /// Of unit length.
    pub whole: Vector,
    /// Each telling word once, folded, with what it means in this text.
    pub words: Vec<(String, Vector)>,
}

/// What the encoder makes of each token of a text, and of the marks that open and close it.
struct States {
    tokens: Vec<Vector>,
    marks: Vec<Vector>,
}

impl Encoded {
    fn of(states: &States, places: Vec<Placed>) -> Self {
        let mut words: Vec<(String, Vector)> = Vec::new();
        for (word, place) in places {
            match words.iter_mut().find(|(known, _)| *known == word) {
                Some((_, vector)) => *vector = sum([&*vector].into_iter().chain(&states.tokens[place])),
                None => words.push((word, sum(&states.tokens[place]))),
            }
        }
        Self { whole: unit(sum(states.tokens.iter().chain(&states.marks))), words }
    }
}

impl Encoder {
    pub fn load(folder: &Path) -> crate::error::Result<Self> {
        #[derive(serde::Deserialize)]
        struct Tokenizer {
            model: Vocabulary,
        }
        #[derive(serde::Deserialize)]
        struct Vocabulary {
            vocab: HashMap<String, u32>,
        }
        let tokenizer: Tokenizer = serde_json::from_slice(&encoder_files::TOKENIZER.read(folder)?)?;
        // Naming the operators leaves the others out of the binary.
        let operators = op_registry!(
            Add,
            Cast,
            Concat,
            DequantizeLinear,
            Div,
            DynamicQuantizeLinear,
            Erf,
            Gather,
            MatMul,
            MatMulInteger,
            Mul,
            Pow,
            ReduceMean,
            Reshape,
            Shape,
            Slice,
            Softmax,
            Sqrt,
            Sub,
            Transpose,
            Unsqueeze
        );
        let model = ModelOptions::with_ops(operators).prepack_weights(true).load(encoder_files::MODEL.read(folder)?)?;
        Ok(Self { model, pieces: WordPiece::from_vocab(tokenizer.model.vocab, Default::default()) })
    }

    pub fn encode(&self, prose: &str) -> Result<Encoded> {
        let (tokens, places) = self.tokens(prose)?;
        Ok(Encoded::of(&self.run(&tokens)?, places))
    }

    /// On two threads, if it is long. That takes half the time, and finds the book no less often.
    pub fn encode_description(&self, prose: &str) -> Result<Encoded> {
        let (tokens, places) = self.tokens(prose)?;
        if tokens.len() <= LONG {
            return Ok(Encoded::of(&self.run(&tokens)?, places));
        }
        let (front, back) = tokens.split_at(tokens.len() / 2);
        let (front, back) = std::thread::scope(|scope| {
            let front = scope.spawn(|| self.run(front));
            let back = self.run(back);
            (front.join(), back)
        });
        let (mut all, back) = (front.ok().context("the encoder panicked")??, back?);
        all.tokens.extend(back.tokens);
        all.marks.extend(back.marks);
        Ok(Encoded::of(&all, places))
    }

    /// On one thread, since the steps are too small to gain much from more.
    fn run(&self, tokens: &[i32]) -> Result<States> {
        let tokens = [&[OPENING], tokens, &[CLOSING]].concat();
        let count = tokens.len();
        let inputs = [("input_ids", tokens), ("attention_mask", vec![1; count]), ("token_type_ids", vec![0; count])];
        let input = |(name, values): (&str, Vec<i32>)| {
            anyhow::Ok((self.model.node_id(name)?, Value::from_shape([1, count], values)?.into()))
        };
        let inputs = inputs.into_iter().map(input).collect::<Result<_>>()?;
        let options = RunOptions::default().with_thread_pool(Some(Arc::new(ThreadPool::with_num_threads(1))));
        let [output] = self.model.run_n(inputs, [self.model.node_id("last_hidden_state")?], Some(options))?;
        let (_, states): ([usize; 3], Vec<f32>) = output.into_shape_vec().context("the encoder gave no vectors")?;
        let [opening, tokens @ .., closing] = states.as_chunks().0 else {
            anyhow::bail!("the encoder gave too few vectors")
        };
        Ok(States { tokens: tokens.to_vec(), marks: vec![*opening, *closing] })
    }

    /// The tokens, and the telling words among them. rten's own tokenizer can't be shared by threads.
    fn tokens(&self, prose: &str) -> Result<(Vec<i32>, Vec<Placed>)> {
        let (mut tokens, mut places) = (Vec::new(), Vec::new());
        let letters: Vec<char> = prose.chars().take(MAX_TOKENS * 20).collect();
        for run in letters.chunk_by(|a, b| a.is_alphanumeric() && b.is_alphanumeric()) {
            let written = String::from_iter(run);
            let is_word = run[0].is_alphanumeric();
            let plain = if is_word { text::fold(&written) } else { written };
            for word in plain.split_whitespace() {
                let pieces = self.pieces.encode(word)?;
                if tokens.len() + pieces.len() + 2 > MAX_TOKENS {
                    return Ok((tokens, places));
                }
                if is_word && terms::is_telling(word) {
                    places.push((word.to_owned(), tokens.len()..tokens.len() + pieces.len()));
                }
                tokens.extend(pieces.into_iter().map(|piece| piece as i32));
            }
        }
        Ok((tokens, places))
    }
}

pub fn sum<'a>(vectors: impl IntoIterator<Item = &'a Vector>) -> Vector {
    let mut total = [0.0; WIDTH];
    for vector in vectors {
        total.iter_mut().zip(vector).for_each(|(total, part)| *total += part);
    }
    total
}

pub fn unit(vector: Vector) -> Vector {
    let length = vector.iter().map(|part| part * part).sum::<f32>().sqrt().max(f32::MIN_POSITIVE);
    vector.map(|part| part / length)
}
