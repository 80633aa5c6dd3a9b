//! Each example as another person might have typed it, about another book, in another library.

use std::{collections::BTreeSet, collections::HashSet, path::Path};

use bookdesk::assistant::learnt::kinds::{Family, KINDS, Kind};
use bookdesk::assistant::learnt::marking::{Held, LABELS, LONGEST_NAME, Label, Mark};
use bookdesk::values::message::{Follows, Message};
use bookdesk::{catalogue::key_of, values::text};
use fastrand::Rng;

use crate::examples::{self, Example};

const BEFORE_A_TITLE: [&str; 14] = [
    "_",
    "_",
    "_",
    "_ of",
    "The _ of",
    "_ for",
    "_ to",
    "_ from",
    "_ with",
    "A _ Called",
    "A Girl Called",
    "Looking for",
    "Book of",
    "Still",
];
const AFTER_A_TITLE: [&str; 12] =
    ["_", "_", "_", "_", "of _", "of the _", "in _", "to _", "Collection", "Box Set", "Line", "Series Companion"];

pub struct Lesson {
    pub message: Message,
    pub marks: Vec<Mark>,
    pub held: Held,
    /// Its place in `KINDS`.
    pub kind: usize,
}

pub struct Variation {
    /// With their authors.
    titles: Vec<(String, String)>,
    title_keys: HashSet<String>,
    remarks: Vec<String>,
    /// Those of all names, from which new ones are made.
    words: Vec<String>,
    /// Those of names and of questions alike.
    any_words: Vec<String>,
    kinds: Vec<String>,
}

impl Variation {
    pub fn new(all: &[Example]) -> Self {
        let file = examples::read(&Path::new(examples::FOLDER).join("titles.tsv"));
        let pair = |line: &str| line.split_once('\t').map(|(title, author)| (title.to_owned(), author.to_owned()));
        let titles: Vec<(String, String)> = file.lines().filter_map(pair).collect();
        let named = all.iter().flat_map(|example| &example.pieces).filter(|(_, mark)| mark.is_some());
        let names = titles.iter().map(|(title, _)| title).chain(named.map(|(name, _)| name));
        let mut words: Vec<String> = names.flat_map(|name| name.split(' ')).map(text::fold).collect();
        words.retain(|word| word.len() > 3 && !word.contains(' '));
        words.sort();
        words.dedup();
        let asked = all.iter().filter(|example| example.kind != "foreign").map(|example| text::fold(&example.text()));
        let any_words: BTreeSet<String> =
            asked.flat_map(|asked| Vec::from_iter(text::words(&asked).map(String::from))).collect();
        Self {
            title_keys: titles.iter().map(|(title, _)| key_of(&text::fold(title))).collect(),
            remarks: all.iter().filter(|example| example.kind == "remark").map(Example::text).collect(),
            kinds: KINDS.iter().map(|kind| kind.name()).collect(),
            any_words: any_words.into_iter().filter(|word| word.len() > 3).collect(),
            titles,
            words,
        }
    }

    pub fn varied(&self, example: &Example, chance: &mut Rng) -> Lesson {
        let mut example = example.clone();
        let family = KINDS[self.kind(&example)].family();
        let mut held_part = None;
        for (words, mark) in &mut example.pieces {
            let (title, author) = &self.titles[chance.usize(..self.titles.len())];
            let other = match mark.as_deref() {
                Some("t") if family == Family::Book && title.split(' ').count() <= 3 && chance.f32() < 0.14 => {
                    held_part = Some(key_of(&text::fold(title)));
                    self.lengthened(title, chance)
                }
                Some("t") if chance.f32() < 0.25 => self.invented(title, chance),
                Some("t") if chance.f32() < 0.7 => title.clone(),
                Some("a") if chance.f32() < 0.5 && words.contains(' ') => author.clone(),
                Some("s") if chance.f32() < 0.25 => self.invented(words, chance).to_lowercase(),
                _ => continue,
            };
            *words = if words.contains(char::is_uppercase) { other } else { other.to_lowercase() };
        }
        if family != Family::Foreign && example.kind != "again" && chance.f32() < 0.12 {
            let remark = self.remarks[chance.usize(..self.remarks.len())].trim_end_matches(['.', '!']);
            let pause = [". ", ". ", ", ", " "][chance.usize(..4)];
            match chance.bool() {
                _ if family == Family::Talk && example.kind != "remark" => {}
                true => example.pieces.insert(0, (format!("{remark}{pause}"), None)),
                false => example.pieces.push((format!("{pause}{remark}"), None)),
            }
        }
        let (is_lower, is_bare, is_sloppy) = (chance.f32() < 0.25, chance.f32() < 0.15, chance.f32() < 0.2);
        for (words, _) in &mut example.pieces {
            let retyped = |word: &str| {
                let word = if is_sloppy && chance.f32() < 0.12 { slipped(word, chance) } else { word.to_owned() };
                let word = if is_bare { word.replace([',', '.', '?', '!', '\''], "") } else { word };
                if is_lower { word.to_lowercase() } else { word }
            };
            *words = words.split(' ').map(retyped).collect::<Vec<_>>().join(" ");
        }
        let mut lesson = self.as_written(&example, chance);
        if let Some(key) = held_part {
            let is_it = |run: &std::ops::Range<usize>| key_of(&lesson.message.folded(run.clone())) == key;
            lesson.held.retain(|run| lesson.marks.iter().all(|mark| mark.words != *run));
            lesson.held.extend(lesson.message.runs(3).filter(is_it));
        }
        lesson
    }

    /// A title that we lack, around one that we hold. Taking the one for the other is the worst of mistakes.
    fn lengthened(&self, title: &str, chance: &mut Rng) -> String {
        let word = text::capitalised(&self.any_words[chance.usize(..self.any_words.len())]);
        let before = BEFORE_A_TITLE[chance.usize(..BEFORE_A_TITLE.len())].replace('_', &word);
        let after = AFTER_A_TITLE[chance.usize(..AFTER_A_TITLE.len())].replace('_', &word);
        if chance.bool() { format!("{before} {title}") } else { format!("{title} {after}") }
    }

    pub fn as_written(&self, example: &Example, chance: &mut Rng) -> Lesson {
        let mut message = Message::read(example.text());
        let (mut marks, mut start) = (Vec::new(), 0);
        for (words, mark) in &example.pieces {
            let place = |byte: usize| message.words.partition_point(|word| word.bytes.start < byte);
            let marked = place(start)..place(start + words.len());
            start += words.len();
            if let Some(name) = mark {
                let known = LABELS.into_iter().find(|label| label.1 == name);
                let (label, _, longest) = known.unwrap_or_else(|| panic!("no mark {name}: {}", message.text));
                marks.extend((1..=longest).contains(&marked.len()).then_some(Mark { label, words: marked }));
            }
        }
        let kind = self.kind(example);
        message.follows = follows(KINDS[kind], &marks, chance);
        Lesson { held: self.held(&message, &marks, KINDS[kind], chance), message, marks, kind }
    }

    /// What some catalogue might hold. A large one has most nouns as titles, and many a part of a title that it lacks.
    fn held(&self, message: &Message, marks: &[Mark], kind: Kind, chance: &mut Rng) -> Held {
        let size = chance.f32();
        let key = |run: std::ops::Range<usize>| key_of(&message.folded(run));
        let titles = || marks.iter().filter(|mark| mark.label == Label::Title);
        let share_held = if kind == Kind::Recall { 0.3 } else { 0.7 };
        let mut decided: foldhash::HashMap<String, bool> =
            titles().map(|title| (key(title.words.clone()), chance.f32() < share_held)).collect();
        let is_held = |run: &std::ops::Range<usize>| {
            let is_within = titles().any(|title| title.words.start <= run.start && run.end <= title.words.end);
            *decided.entry(key(run.clone())).or_insert_with_key(|key| {
                let share = match run.len() {
                    _ if self.title_keys.contains(key) => 0.7,
                    1 if key.len() > 3 => [0.15, 0.4][usize::from(is_within)],
                    1 => 0.04,
                    2 => [0.006, 0.08][usize::from(is_within)],
                    _ => [0.0003, 0.02][usize::from(is_within)],
                };
                chance.f32() < size * share
            })
        };
        message.runs(LONGEST_NAME).filter(is_held).collect()
    }

    /// A name of the same build, with other words.
    fn invented(&self, name: &str, chance: &mut Rng) -> String {
        let word = |word: &str| match word.len() > 3 && chance.f32() < 0.6 {
            true => {
                let other = &self.words[chance.usize(..self.words.len())];
                text::capitalised(&if chance.bool() { slipped(other, chance) } else { other.clone() })
            }
            false => word.to_owned(),
        };
        name.split(' ').map(word).collect::<Vec<_>>().join(" ")
    }

    fn kind(&self, example: &Example) -> usize {
        self.kinds.iter().position(|name| *name == example.kind).unwrap_or_else(|| panic!("no kind {}", example.kind))
    }
}

/// A message that needs a book and names none has nearly always had one before it.
fn follows(kind: Kind, marks: &[Mark], chance: &mut Rng) -> Follows {
    let is_nameless = !marks.iter().any(|mark| [Label::Title, Label::Author, Label::Subject].contains(&mark.label));
    let needs_a_book = matches!(kind.family(), Family::Book | Family::Record)
        || matches!(kind, Kind::More | Kind::WhichIn | Kind::ByAuthor | Kind::Like);
    let percents = match kind {
        Kind::Again if marks.is_empty() => [2, 8, 80],
        Kind::Again => [2, 70, 3],
        _ if needs_a_book && is_nameless => [4, 92, 2],
        Kind::Hours => [65, 10, 20],
        _ => [72, 18, 4],
    };
    let mut drawn = chance.i32(0..100);
    let has_come = |(_, percent): &(Follows, i32)| {
        drawn -= percent;
        drawn < 0
    };
    let usual = [Follows::Nothing, Follows::Books, Follows::Hours].into_iter().zip(percents).find(has_come);
    usual.map_or(Follows::Other, |(follows, _)| follows)
}

fn slipped(word: &str, chance: &mut Rng) -> String {
    let mut letters: Vec<char> = word.chars().collect();
    if letters.len() > 3 {
        let at = chance.usize(1..letters.len() - 1);
        match chance.u8(..4) {
            0 => letters.swap(at, at + 1),
            1 => drop(letters.remove(at)),
            2 => letters.insert(at, letters[at]),
            _ => letters[at] = chance.lowercase(),
        }
    }
    String::from_iter(letters)
}
