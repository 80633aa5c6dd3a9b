//! The paragraph of the staff's page that answers a question.

use tokio::sync::Mutex;

use super::topic;
use crate::catalogue::topics::{encoder::Vector, terms};
use crate::error::Result;
use crate::library::{Library, Settings};
use crate::values::text;

/// Each line has a service, and the phrases of which a paragraph on it would have one. `a+b` is both, anywhere in it.
const SERVICES: &str = include_str!("services.txt");
/// With no such phrase, a paragraph needs this share of the question's telling words, or this cosine.
const NEAR_SHARE: f32 = 0.5;
const NEAR_COSINE: f32 = 0.42;
const COSINE_WEIGHT: f32 = 4.0;

#[derive(Debug, Clone)]
pub struct Paragraph {
    pub text: String,
    /// It is about the very service that was asked after, and doesn't merely come near the question.
    pub is_sure: bool,
}

/// A page, and what each of its paragraphs means.
#[derive(Default)]
struct Encoded(Mutex<(String, Vec<Vector>)>);

pub fn services() -> impl Iterator<Item = &'static str> {
    phrases_by_service().map(|(service, _)| service)
}

/// Anyone may ask. With no `service`, the question's own words may name one.
pub async fn paragraph(library: &Library, question: &str, service: Option<&str>) -> Result<Option<Paragraph>> {
    let page = Settings::load(&mut *library.read().await?).await?.information.unwrap_or_default();
    let (paragraphs, asked): (Vec<String>, _) = (page.lines().map(text::fold).collect(), text::fold(question));
    let is_meant =
        |(name, phrases): &(&str, &str)| service.map_or(weight_of(phrases, &asked) > 0.0, |meant| meant == *name);
    let meant: Vec<&str> = phrases_by_service().filter(is_meant).map(|(_, phrases)| phrases).collect();
    let by_service: Vec<f32> =
        paragraphs.iter().map(|paragraph| meant.iter().map(|phrases| weight_of(phrases, paragraph)).sum()).collect();
    let by_words = shares_of_words(&asked, &paragraphs);
    let on_the_service = by_service.iter().filter(|&&weight| weight > 0.0).count();
    let cosines = if on_the_service == 1 { Vec::new() } else { cosines(library, &page, question).await? };
    let cosine = |at: usize| cosines.get(at).copied().unwrap_or_default();
    let is_near = |&at: &usize| match on_the_service {
        0 => by_words[at] >= NEAR_SHARE || cosine(at) >= NEAR_COSINE,
        _ => by_service[at] > 0.0,
    };
    let score = |&at: &usize| by_service[at] + 2.0 * by_words[at] + COSINE_WEIGHT * cosine(at);
    let best = (0..paragraphs.len()).rev().filter(is_near).max_by(|a, b| score(a).total_cmp(&score(b)));
    let is_sure = on_the_service > 0;
    Ok(best.and_then(|at| page.lines().nth(at)).map(|text| Paragraph { text: text.to_owned(), is_sure }))
}

fn phrases_by_service() -> impl Iterator<Item = (&'static str, &'static str)> {
    SERVICES.lines().filter_map(|line| line.split_once(':')).map(|(service, phrases)| (service, phrases.trim()))
}

/// A paragraph's opening says most about its subject.
fn weight_of(phrases: &str, folded: &str) -> f32 {
    let padded = format!(" {folded} ");
    let place = |phrase: &str| padded.find(&format!(" {phrase} ")).or(padded.find(&format!(" {phrase}s ")));
    let last_place = |parts: &str| parts.split('+').try_fold(0, |last, part| Some(place(part)?.max(last)));
    let places = phrases.split('|').filter(|phrase| !phrase.is_empty()).filter_map(last_place);
    places.map(|place| 0.5 + 1.0 / (1.0 + place as f32 / 25.0)).sum()
}

/// Of the question's telling words. One that several paragraphs have is shared among them.
fn shares_of_words(asked: &str, paragraphs: &[String]) -> Vec<f32> {
    let stem = |word: &str| word.trim_end_matches('s').chars().take(5).collect::<String>();
    let stems: Vec<String> = text::words(asked).filter(|word| terms::is_telling(word)).map(stem).collect();
    let mut shares = vec![0.0; paragraphs.len()];
    for wanted in &stems {
        let having: Vec<usize> = (0..paragraphs.len())
            .filter(|&at| text::words(&paragraphs[at]).any(|word| stem(word) == *wanted))
            .collect();
        having.iter().for_each(|&at| shares[at] += 1.0 / (having.len() as f32).sqrt() / stems.len() as f32);
    }
    shares
}

/// None, without the encoder.
async fn cosines(library: &Library, page: &str, question: &str) -> Result<Vec<f32>> {
    let Some(asked) = topic::meanings_of(library, vec![question.to_owned()]).await? else { return Ok(Vec::new()) };
    let encoded = library.in_memory::<Encoded>();
    let mut encoded = encoded.0.lock().await;
    if encoded.0 != page
        && let Some(meanings) = topic::meanings_of(library, page.lines().map(String::from).collect()).await?
    {
        *encoded = (page.to_owned(), meanings);
    }
    Ok(encoded.1.iter().map(|meaning| meaning.iter().zip(&asked[0]).map(|(a, b)| a * b).sum()).collect())
}
