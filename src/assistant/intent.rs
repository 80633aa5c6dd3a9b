//! What a question asks for.

use std::ops::Range;

use super::mention::Mention;
use super::question::{Pause, Question};
use super::vocabulary::{BORROWING, LOOSE_LEADS};
use crate::calendar::WEEKDAYS;
use crate::catalogue::Medium;
use crate::values::{Day, WrittenDate, text};

#[derive(Debug, Clone, PartialEq)]
pub enum Intent {
    /// `sure` is false when the words might not be about a book at all.
    Books {
        titles: Vec<Range<usize>>,
        sure: bool,
    },
    /// These words are a title of ours, but may be only part of the one that is meant.
    Perhaps(Range<usize>),
    /// The book or books that were last spoken of.
    SameBooks,
    /// One of those that were last offered, from 0.
    Choice(usize),
    ChoiceBy(String),
    ByAuthor(String),
    OnSubject(String),
    Series(String),
    /// After the book that is named, or else the one last spoken of.
    NextInSeries(Option<String>),
    InMedium,
    Newest,
    Hours(Option<Day>),
    Rules,
    Services,
    Account,
    Overdue,
    PullList,
    /// It would change something, which the built-in answerer never does.
    Change(Option<Range<usize>>),
    WhoHasIt,
    Weather(String),
    Pleasantry,
    Unknown,
}

/// What, besides whether it is in, a question wants to know of a book.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Aspects {
    pub how_many: bool,
    pub shelf: bool,
    pub asks_when: bool,
    pub medium: Option<Medium>,
    pub wants_change: bool,
    pub yes_means: YesMeans,
    /// It asks the assistant to look, so that "Sure!" is no verdict.
    pub is_request: bool,
    /// How long it can be kept, or what being late costs.
    pub asks_rules: bool,
    /// Of the hours, if it asks only whether the library is open, or only whether it is closed, on a day.
    pub yes_means_open: Option<bool>,
    /// For "how many are in?", as against "how many are there?"
    pub counts_those: Option<YesMeans>,
    /// A day other than today that the question names, as in "can I collect it on Sunday?"
    pub other_day: Option<Day>,
}

/// What a "yes" to the question would assert.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum YesMeans {
    #[default]
    Available,
    Held,
    Out,
    Overdue,
    Waiting,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Rule {
    Length,
    Renewals,
    Fines,
    MostLoans,
    MostHolds,
    Pickup,
}

/// What the conversation has been about.
#[derive(Debug, Clone, Copy)]
pub struct Background {
    pub today: Day,
    pub has_books: bool,
    pub choices: usize,
}

const HOURS: &str = "opening hours|opening times|your hours|the hours on|library hours|what hours|hours today|are you open|you open|u open|\
    you close|you closed|you shut|library open|library close|library closed|library shut|it open|open today|open tomorrow|open on|\
    open until|open till|open late|closing time|opening time|closed on|closed today|what are the hours|we open|we close|hours on|still open|hours|youre open|you opening|reopen|be open|be closed|ever open|day are you open|late night";
const RULES: &str = "how long can i|how long are loans|how long is a loan|how long do i get|loan period|how many books can|how many items can|\
    how many times can|how many holds can|late fee|late fees|are there fines|you charge|the fines|the fine for|lending rules|\
    borrowing limit|how many renewals|have fines|return a book late|how long are holds|how long do you keep|overdue fine|overdue fines|\
    days is a loan|weeks is a loan|can i renew a book|how do renewals|borrowing rules|loan rules|book back late|\
    books back late|return it late|pay fines|any fines for|to collect a|limit on loans|limit on holds|limit on books|how many loans";
const SERVICES: &str = "join|joining|library card|membership|a member|sign up|register|print something|printing|printer|i print|photocopy|\
    photocopier|wifi|wi fi|internet|computer|computers|toilet|toilets|restroom|bathroom|parking|park|meeting room|study room|story time|\
    storytime|events|suggest|purchase|donate|donation|donations|volunteer|your address|phone number|where are you|cafe|coffee|wheelchair";
const ACCOUNT: &str = "do i have out|have i got out|i have out|ive got out|i have on loan|i got on loan|my loans|my books|my holds|my hold|\
    my account|my fines|my reservations|my reservation|my items|i owe|i have checked out|have i borrowed|did i borrow|i borrowed|\
    my due dates|do i have any|i have anything|have i got any|am i in the queue|my place in|my library books|anything overdue|i have overdue";
const CHANGE: &str = "renew|reserve|place a hold|put a hold|place hold|put it on hold|put me|add me|on hold for me|hold it|hold on it|cancel|\
    extend|set aside|put aside|pay my|change my|update my|delete|erase|waive|mark|change the due";
const STAFF_CHANGE: &str = "lend|return|check in|check out|checkout|issue|hold|put|add|remove";
const BY_AUTHOR: &str = "anything by|something by|books by|book by|novels by|else by|more by|any by|titles by|works by|stuff by|\
    have by|got by|everything by|written by|anything from|books from|what about by";
const ON_SUBJECT: &str = "anything on|anything about|something on|something about|books on|books about|book on|book about|\
    have on|have about|got on|got about|information on|novels about|stories about|material on";
const NEXT: &str = "comes after|come after|next after|book after|one after|sequel to|sequel of|follows|read after|next book in|next one in|\
    next in|the sequel|a sequel|whats next|what comes next|next book|next one after";
const NEWEST: &str = "whats new|what is new|anything new|new books|new arrivals|new titles|latest books|just arrived|recently added|\
    latest additions|newest books|new in|just in|new releases";
const PLEASANTRIES: &str = "hi|hello|hey|hiya|there|good morning|good afternoon|good evening|morning|thanks|thank you|cheers|ta|ok|okay|bye|goodbye|\
    great|very much|so much|a lot|how are you|help|what can you do|who are you|please|no|yes";
const ORDINALS: [&str; 8] = [
    "first|1st|1",
    "second|2nd|2|two",
    "third|3rd|3|three",
    "fourth|4th|4|four",
    "fifth|5th|5|five",
    "sixth|6th|6",
    "seventh|7th|7",
    "eighth|8th|8",
];
pub const MEDIA: &str = "in large print|large print|in big print|big print|in large type|large type|on audio|as an audiobook|on audiobook|audiobook of|audiobook|audiobooks|audio book|\
    audio version|on cd|on dvd|dvd of|dvds|as an ebook";

/// Whether a question that was not understood may still be about the library, so that no words of a model's about it can be trusted.
pub fn may_concern_the_library(question: &Question, mentions: &[Mention]) -> bool {
    let has_name =
        mentions.iter().any(|mention| mention.held && !mention.is_stand_in && (mention.marked || mention.framed));
    has_name
        || question.has(BORROWING)
        || question.has("library|books|open|close|card|fine|fines|fee|hold|catalogue|catalog|author|you have")
}

pub fn read(question: &Question, mentions: &[Mention], background: Background) -> (Intent, Aspects) {
    let best = mentions.first();
    // A title's own words must not be heard as the question's: "The Hours", "Hold Me", "What's New".
    let is_solid = |mention: &&Mention| {
        let quoted = question.words[mention.words.start].opens_quote;
        let signs = [mention.marked, mention.held, mention.framed, quoted, mention.marked && mention.score > 12.0];
        !mention.is_stand_in && signs.into_iter().filter(|&sign| sign).count() >= 2
    };
    let rest = best.filter(is_solid).map_or(question.clone(), |mention| question.masking(mention.words.clone()));
    let counted = [
        ("waiting|holds|queue|people|in line", YesMeans::Waiting),
        ("overdue|late", YesMeans::Overdue),
        ("shelf|shelves|available|free|left|spare|in stock|are in|can i|could i", YesMeans::Available),
        ("out|on loan|borrowed|lent", YesMeans::Out),
    ];
    let aspects = Aspects {
        how_many: rest.has("how many") && !rest.has("how many days|how many weeks|how many people"),
        shelf: rest.has("where|wheres|which shelf|what shelf|which section|what section|call number|shelf mark"),
                asks_when: rest.has("when|whens|wen|if not|otherwise|else|how long|how soon|date|day|due|back|wait|eta|until|till|til|how much longer|soonest|earliest"),
        medium: None,
        wants_change: rest.has(CHANGE),
        yes_means: yes_means(rest.clone()),
        is_request: rest.has("you check|you tell|you see|you look|you find|you let|you help|please check"),
        asks_rules: rest.has(RULES),
        yes_means_open: Some(!rest.has("closed|shut")).filter(|&open| {
            !rest.has("close|at|until|till|late|after|before|early|evening|tonight|now|still|or|not|arent|isnt")
                && (open || !rest.has("open"))
        }),
        counts_those: counted.into_iter().find(|(words, _)| rest.has("how many") && rest.has(words)).map(|(_, those)| those),
        other_day: day_asked(&rest, background.today).filter(|&day| day != background.today),
    };
    let intent = choice(question, background)
        .or_else(|| about_the_library(question, &rest, best, background))
        .or_else(|| about_the_catalogue(question, &rest, best))
        .unwrap_or_else(|| about_books(question, &rest, mentions, background, aspects));
    (intent, aspects)
}

pub fn rule_asked(question: &Question) -> Option<Rule> {
    let rules = [
        ("waiting", None),
        ("keep a hold|keep my hold|keep holds|are holds|to collect|keep a reservation", Some(Rule::Pickup)),
        ("how many holds|limit on holds", Some(Rule::MostHolds)),
        ("hold|holds|reservation|reservations", None),
        ("how many books|how many items|how many loans|limit", Some(Rule::MostLoans)),
        ("fine|fines|fee|fees|charge|late", Some(Rule::Fines)),
        ("renew|renewal|renewals|renewed", Some(Rule::Renewals)),
        ("how long|how many days|how many weeks|period", Some(Rule::Length)),
    ];
    rules.into_iter().find(|(words, _)| question.has(words))?.1
}

/// Only the first question counts: in "Is it in? If it's out, when is it back?", yes means that it is in.
fn yes_means(mut question: Question) -> YesMeans {
    let first = question
        .words
        .iter()
        .position(|word| word.after == Pause::Stop && question.text[word.bytes.end..].starts_with(['?', '"', '”']));
    question.words.truncate(first.map_or(usize::MAX, |last| last + 1));
    match () {
        () if question.has("borrow|available|shelf|take|get|in stock|if not|check out|check it out|or") => {
            YesMeans::Available
        }
        () if question.has("catalogue|catalog|collection") => YesMeans::Held,
        () if question.has("have to wait|need to wait|someone reading|anyone reading") => YesMeans::Out,
        () if question.has("waiting|queue|holds|waitlist|a line|in line") => YesMeans::Waiting,
        () if question.has("overdue|late") => YesMeans::Overdue,
        () if question.has("out|on loan|borrowed|taken|all gone") => YesMeans::Out,
        () if question.has("have|own|stock|got|carry|hold") && !question.has("in|now") => YesMeans::Held,
        () => YesMeans::Available,
    }
}

fn choice(question: &Question, background: Background) -> Option<Intent> {
    let is_short = question.words.len() <= 8 && background.choices > 0;
    if let Some(lead) = question.find("one by").filter(|_| is_short) {
        return Some(Intent::ChoiceBy(question.typed(question.rest_of_clause(lead.end)?).to_owned()));
    }
    let named = ORDINALS.iter().enumerate().find_map(|(at, words)| Some((at, question.find(words)?)));
    let (at, word) = named.or_else(|| Some((background.choices.checked_sub(1)?, question.find("last")?)))?;
    let alone = question.masking(word).words.iter().all(|word| !word.content || word.folded == "number");
    (is_short && alone && at < background.choices).then_some(Intent::Choice(at))
}

fn about_the_library(
    question: &Question,
    rest: &Question,
    best: Option<&Mention>,
    background: Background,
) -> Option<Intent> {
    let about_a_book = best.is_some_and(|mention| {
        let is_long_title = mention.held && (mention.words.len() >= 3 || mention.score > 12.0);
        is_long_title
            || (mention.framed && !mention.is_stand_in && (mention.marked || mention.held || rest.has(BORROWING)))
    });
    let is_a_name = best.is_some_and(|mention| {
        mention.held
            || mention.marked
            || question.words[mention.words.clone()].iter().any(|word| word.content && word.folded != "once")
    });
    // An unmarked title that we don't hold may contain any of these phrases.
    let outside = |phrases: &str| {
        rest.find(phrases).is_some_and(|found| {
            best.is_none_or(|mention| {
                !about_a_book || found.start < mention.words.start || found.end > mention.words.end
            })
        })
    };
    let place = |lead: Range<usize>| {
        let mut words = question.rest_of_clause(lead.end)?;
        if question.words[words.end - 1].after == Pause::Comma {
            words.end = question.rest_of_clause(words.end)?.end;
        }
        Some(question.typed(words).to_owned())
    };
    let visits = rest.has("i come|i drop in|i drop by|i stop by|i pop by|i pop in|i visit|we come")
        && day_asked(question, background.today).is_some();
    let only = |words: &str| question.words.iter().all(|word| text::listed(words, &word.folded));
    Some(if rest.has("weather|temperature|raining") && !about_a_book {
        Intent::Weather(question.find("in|for|at").and_then(place).unwrap_or_default())
    } else if outside("who has|whos got|who borrowed|who is borrowing|who took|who checked|who is waiting|whos waiting")
    {
        Intent::WhoHasIt
    } else if rest.has(RULES) && !(about_a_book && is_a_name) {
        Intent::Rules
    } else if outside("pull list|to pull|to fetch") {
        Intent::PullList
    } else if (outside(ACCOUNT) || (!is_a_name && rest.has(ACCOUNT)))
        && !rest.has(CHANGE)
        && !(about_a_book && rest.has("can i|could i"))
    {
        Intent::Account
    } else if outside("overdue list|is overdue|are overdue|whats overdue|overdue loans|overdue books|overdues")
        && !about_a_book
    {
        Intent::Overdue
    } else if !about_a_book
        && (outside(HOURS)
            || rest.phrase_at(0, "open").is_some() && !best.is_some_and(|best| best.held)
            || only("opening times today") && rest.has("times")
            || visits)
    {
        Intent::Hours(day_asked(question, background.today))
    } else if outside(SERVICES) && !about_a_book && !rest.has(ON_SUBJECT) {
        Intent::Services
    } else if is_all(question, PLEASANTRIES) {
        Intent::Pleasantry
    } else {
        return None;
    })
}

/// The day that a question about hours names.
fn day_asked(question: &Question, today: Day) -> Option<Day> {
    let written = |at: usize| {
        let words = |count: usize| question.words.get(at..at + count).map(|_| question.typed(at..at + count));
        let dated = |text: &str| WrittenDate::read(text)?.in_order(None);
        let this_year = |text: &str| {
            (0..2).find_map(|ahead| {
                dated(&format!("{text} {}", today.civil().year() + ahead)).filter(|&day| day >= today)
            })
        };
        let has_month = |text: &&str| text.contains(char::is_alphabetic);
        [4, 3, 1]
            .into_iter()
            .find_map(|n| dated(words(n)?))
            .or([3, 2].into_iter().find_map(|n| this_year(words(n).filter(has_month)?)))
    };
    let weekday = (0..7).map(|ahead| today + ahead).find(|day| {
        let name = WEEKDAYS[usize::from(day.weekday()) - 1].to_lowercase();
        question.has(&format!("{name}|{name}s"))
    });
    let relative = [("day after tomorrow", 2), ("tomorrow", 1), ("today|tonight|now|this evening|this afternoon", 0)];
    let relative = relative.into_iter().find(|(words, _)| question.has(words)).map(|(_, ahead)| today + ahead);
    let holiday = [
        ("christmas eve", 12, 24),
        ("christmas", 12, 25),
        ("boxing day", 12, 26),
        ("new years eve", 12, 31),
        ("new years", 1, 1),
    ];
    let holiday = holiday.into_iter().find(|(name, ..)| question.has(name)).and_then(|(_, month, day)| {
        (0..2).filter_map(|ahead| Day::new(today.civil().year() as u32 + ahead, month, day)).find(|&day| day >= today)
    });
    (0..question.words.len()).find_map(written).or(holiday).or(weekday).or(relative)
}

fn about_the_catalogue(question: &Question, rest: &Question, best: Option<&Mention>) -> Option<Intent> {
    // The phrase may be part of a title that we hold, or be followed by a name that was taken for one.
    let within_title = |found: &Range<usize>| {
        best.is_some_and(|m| {
            m.words.start < found.end
                && found.end < m.words.end
                && (m.words.start <= found.start || m.words.len() > 2 || rest.has(BORROWING))
                && (m.held || question.words[found.start].capital)
        })
    };
    let lead = |phrases: &str| {
        question.find(phrases).filter(|found| !within_title(found) && !question.words[found.end - 1].capital)
    };
    let after = |phrases: &str| {
        let found = lead(phrases).filter(|found| question.words[found.end - 1].after == Pause::None)?;
        Some(question.typed(question.rest_of_clause(found.end)?).to_owned())
    };
    let names_a_title_first =
        |phrases| best.zip(lead(phrases)).is_some_and(|(m, found)| m.words.start < found.start && (m.held || m.marked));
    let without_series = |name: String| name.trim_start_matches("the ").trim_end_matches(" series").to_owned();
    if let Some(found) = lead(NEXT)
        .filter(|_| !rest.has("next book due|next one due|next copy|next in the queue|next in line|it next in"))
    {
        let named = after("after|sequel to|sequel of|follows")
            .or(best.filter(|m| m.held && !m.is_stand_in).map(|m| question.typed(m.words.clone()).to_owned()));
        let series = question.rest_of_clause(found.end).map(|words| without_series(question.typed(words).to_owned()));
        return Some(match (named.filter(|name| !text::listed("it that this", &text::fold(name))), series) {
            (None, Some(series))
                if question.words[found.end - 1].folded == "in"
                    && !text::listed("the that this series", &text::fold(&series)) =>
            {
                Intent::Series(series)
            }
            (named, _) => Intent::NextInSeries(named),
        });
    }
    let names_a_title_next = |author: &String| {
        best.is_some_and(|m| {
            m.held
                && m.marked
                && !author.contains(question.typed(m.words.clone()))
                && !question.typed(m.words.clone()).contains(author.as_str())
        })
    };
    if let Some(author) =
        after(BY_AUTHOR).filter(|author| !names_a_title_first(BY_AUTHOR) && !names_a_title_next(author))
    {
        return Some(Intent::ByAuthor(author));
    }
    if let Some(author) =
        after("loves|likes|fan of").filter(|_| question.has("what have you got|what do you have|what else"))
    {
        return Some(Intent::ByAuthor(author));
    }
    if let Some(subject) = after(ON_SUBJECT).filter(|subject| {
        !names_a_title_first(ON_SUBJECT)
            && !rest.has("if not|otherwise when")
            && !text::listed("loan hold audio dvd cd shelf", &text::fold(subject))
    }) {
        return Some(Intent::OnSubject(subject));
    }
    if let Some(series) = after("books in the|books are in the|order of the").filter(|_| question.has("series")) {
        return Some(Intent::Series(without_series(series)));
    }
    rest.has(NEWEST)
        .then_some(Intent::Newest)
        .filter(|_| best.is_none_or(|mention| !(mention.framed && rest.has(BORROWING))))
}

fn about_books(
    question: &Question,
    rest: &Question,
    mentions: &[Mention],
    background: Background,
    aspects: Aspects,
) -> Intent {
    let Some(best) = mentions.first() else { return Intent::Unknown };
    let borrowing = rest.masking(best.words.clone()).has(BORROWING);
    let has_content = question.words[best.words.clone()].iter().any(|word| word.content);
    let is_idle = question.words[best.words.clone()]
        .iter()
        .all(|word| text::listed("it in if not when is or out back", &word.folded));
    let is_named = !best.is_stand_in
        && (has_content || best.held || best.marked || (best.framed && best.score > -2.0 && !is_idle));
    let commands = rest.phrase_at(usize::from(rest.phrase_at(0, "please").is_some()), STAFF_CHANGE).is_some()
        && !question.text.ends_with('?');
    let asks_too = rest.has("if not|otherwise|available|is it in|when|borrow|on the shelf|if its out|in stock");
    if (aspects.wants_change && !asks_too) || (commands && !asks_too && !best.words.contains(&0)) {
        // Whether a book is on the shelf would read as an answer to whether a loan can be renewed.
        let bears_on_it = best.held && is_named && !rest.has("renew|extend|cancel");
        return Intent::Change(Some(best.words.clone()).filter(|_| bears_on_it));
    }
    if !is_named {
        let refers_back = rest.has("it|that|them|they|one|this|when|where|how many")
            && question.words.iter().all(|word| !word.content);
        // Beside other words that may have named a book, "it" is that book and not the one called "It".
        let is_title = |mention: &&Mention| {
            mention.held && mention.framed && (!mention.is_stand_in || question.words.iter().all(|word| !word.content))
        };
        return match mentions.iter().find(is_title) {
            _ if background.has_books && refers_back => Intent::SameBooks,
            Some(title) => Intent::Books { titles: vec![title.words.clone()], sure: true },
            None => Intent::Unknown,
        };
    }
    let follows_up = background.has_books && question.phrase_at(0, "and|what about|how about|or").is_some();
    let is_loose = question.phrase_before(best.words.start, LOOSE_LEADS).is_some();
    let sure = (best.framed && (best.marked || !is_loose))
        || borrowing
        || (best.score > 12.0 && best.marked)
        || (best.score > 8.0 && aspects.asks_when)
        || follows_up
        || (best.marked && aspects.shelf)
        || question.words[best.words.start].opens_quote;
    if let Some(words) = best.perhaps.clone().filter(|_| sure) {
        return Intent::Perhaps(words);
    }
    let is_added = |start| question.phrase_before(start, "and|or|what about|how about|also").is_some();
    let asked_too = |mention: &&Mention| {
        let words = &question.words[mention.words.clone()];
        let stands_out = words[0].opens_quote || (mention.held && words.iter().any(|word| word.content));
        let is_listed = mentions.iter().any(|next| {
            let gap = next.words.start.wrapping_sub(mention.words.end);
            next.held && (gap == 1 && is_added(next.words.start) || gap == 0 && mention.framed)
        });
        stands_out
            && (is_listed
                || (is_added(mention.words.start) && (mention.marked || !best.marked))
                || (mention.framed && mention.score >= best.score - 4.0)
                || (words[0].opens_quote && question.words[best.words.start].opens_quote))
    };
    let mut titles: Vec<Range<usize>> =
        [best].into_iter().chain(mentions[1..].iter().filter(asked_too)).map(|m| m.words.clone()).collect();
    titles.sort_by_key(|words| words.start);
    Intent::Books { titles, sure }
}

fn is_all(question: &Question, phrases: &str) -> bool {
    let mut at = 0;
    while let Some(length) = question.phrase_at(at, phrases) {
        at += length;
    }
    at == question.words.len()
}
