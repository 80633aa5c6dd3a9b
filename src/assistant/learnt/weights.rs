//! The weights of the linear models, which are read where they lie in the binary.

/// A feature's hash, and how strongly it is present.
pub type Feature = (u32, f32);

pub const STEP: f32 = 1.0 / 24.0;

/// In words of four bytes: a checksum of the examples, the number of features, and for each of those in order its hash and
/// where its weights end. Then the weights, each as two bytes: an output and a number of `STEP`s.
static FILE: &[u8] = include_bytes!("weights.bin");

pub trait Weights {
    fn add(&self, feature: Feature, scores: &mut [f32]);

    fn scores(&self, features: &[Feature], outputs: usize) -> Vec<f32> {
        let mut scores = vec![0.0; outputs];
        features.iter().for_each(|&feature| self.add(feature, &mut scores));
        scores
    }
}

pub struct Stored;

impl Weights for Stored {
    fn add(&self, (hash, strength): Feature, scores: &mut [f32]) {
        let number = |bytes: &[u8; 4]| u32::from_le_bytes(*bytes);
        let words = FILE.as_chunks().0;
        let features: &[[[u8; 4]; 2]] = &words[2..].as_chunks().0[..number(&words[1]) as usize];
        let Ok(at) = features.binary_search_by_key(&hash, |[hash, _]| number(hash)) else { return };
        let end = |at: usize| number(&features[at][1]) as usize;
        for &[output, weight] in
            &FILE[8 + 8 * features.len()..].as_chunks().0[at.checked_sub(1).map_or(0, end)..end(at)]
        {
            // A feature that training never met may share its hash with one of another model.
            if let Some(score) = scores.get_mut(usize::from(output)) {
                *score += strength * STEP * f32::from(weight.cast_signed());
            }
        }
    }
}
