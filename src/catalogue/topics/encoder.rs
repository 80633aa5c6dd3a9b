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

    /// With no `threads` of its own, it uses every core.
    pub fn encode(&self, prose: &str, threads: Option<Arc<ThreadPool>>) -> Result<Encoded> {
        let (tokens, places) = self.tokens(prose)?;
        let count = tokens.len();
        let inputs = [("input_ids", tokens), ("attention_mask", vec![1; count]), ("token_type_ids", vec![0; count])];
        let input = |(name, values): (&str, Vec<i32>)| {
            anyhow::Ok((self.model.node_id(name)?, Value::from_shape([1, count], values)?.into()))
        };
        let inputs = inputs.into_iter().map(input).collect::<Result<_>>()?;
        let options = RunOptions::default().with_thread_pool(threads);
        let [output] = self.model.run_n(inputs, [self.model.node_id("last_hidden_state")?], Some(options))?;
        let (_, states): ([usize; 3], Vec<f32>) = output.into_shape_vec().context("the encoder gave no vectors")?;
        let states = states.as_chunks::<WIDTH>().0;
        let mut words: Vec<(String, Vector)> = Vec::new();
        for (word, place) in places {
            match words.iter_mut().find(|(known, _)| *known == word) {
                Some((_, vector)) => *vector = sum([&*vector].into_iter().chain(&states[place])),
                None => words.push((word, sum(&states[place]))),
            }
        }
        Ok(Encoded { whole: unit(sum(states)), words })
    }

    /// The tokens, and the telling words among them. rten's own tokenizer can't be shared by threads.
    fn tokens(&self, prose: &str) -> Result<(Vec<i32>, Vec<Placed>)> {
        let (mut tokens, mut places) = (vec![OPENING], Vec::new());
        let letters: Vec<char> = prose.chars().take(MAX_TOKENS * 20).collect();
        for run in letters.chunk_by(|a, b| a.is_alphanumeric() && b.is_alphanumeric()) {
            let written = String::from_iter(run);
            let is_word = run[0].is_alphanumeric();
            let plain = if is_word { text::fold(&written) } else { written };
            for word in plain.split_whitespace() {
                let pieces = self.pieces.encode(word)?;
                if tokens.len() + pieces.len() >= MAX_TOKENS {
                    return Ok(([tokens, vec![CLOSING]].concat(), places));
                }
                if is_word && terms::is_telling(word) {
                    places.push((word.to_owned(), tokens.len()..tokens.len() + pieces.len()));
                }
                tokens.extend(pieces.into_iter().map(|piece| piece as i32));
            }
        }
        Ok(([tokens, vec![CLOSING]].concat(), places))
    }
}

pub fn sum<'a>(vectors: impl IntoIterator<Item = &'a Vector>) -> Vector {
    vectors.into_iter().fold([0.0; WIDTH], |total, vector| std::array::from_fn(|at| total[at] + vector[at]))
}

pub fn unit(vector: Vector) -> Vector {
    let length = dot(&vector, &vector).sqrt().max(f32::MIN_POSITIVE);
    vector.map(|part| part / length)
}

pub fn dot(a: &Vector, b: &Vector) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
