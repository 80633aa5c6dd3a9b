//! The words and phrases that members' questions are made of, folded. Phrases are separated by `|`.

use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};

use crate::values::text;

/// A word that is not here is probably part of a title or a name.
const COMMON: &str = "2day tmrw umm ummm uh erm er hmm nah ideally oi dude mate a about together left borow borrw borro boroow brrow luck happy track down hiya actually after afternoon again ago all already also although am an and another any anybody \
    anymore anyone anything anywhere apologies appreciate approx are arent around as asap ask asked asking assignment at atm \
    audio audiobook avail availability available availble avaliable away b4 back be because been before being book books \
    borrow borrowable borrowed borrowing both bother branch bring but by call called came can cannot cant carry catalog \
    catalogue chance check checked checking checkout cheers class club collect collection come comes coming confirm copies \
    copy could course current currently dad date daughter day days dear did didnt do does doesnt dont drop due dying earliest \
    either else enquire eta even evening ever exam excuse expect expected fancy find finish finished first for free friend \
    from get gets getting give go going gone gonna good got gotta grab grandson granddaughter grateful great group had hand \
    hands happen has hasnt have havent having he hello help her here hey hi him his hiya hold home homework hope hopefully \
    hoping how however husband i id idea if ill im in inquire instead interested into is isnt it its ive just keen kid kids \
    kindly know last later lend lent let librarian library like likely ll loan loaned lol long look looked looking love lunch \
    madam many may maybe me might mind mine minute mom moment morning much mum must my name named need needed needs next no \
    nope not novel now obliged of off oh ok okay omg on one ones only or other otherwise our out over pick please pls plz pop \
    possible possibly present presently project put query question queue quick r rather read reading ready really \
    recommended regards rent request reserve return returned returning returns right rn roughly said say says school see seems \
    she shelf shelved shelves should sir so some somebody someone something son soon soonest sorry spare status still stock \
    such sure swing ta take taken taking teacher tell than thank thanks that thats the their them then there theres these \
    they think this those though thx til till time title titled to today told tomorrow tonight too trouble try trying ty u um \
    unavailable until up ur us very visit wait waiting wanna want wanted wants was way we week weekend well wen were what \
    whats when whens where wheres whether which while who wife will wish with wonder wondered wondering wont would ya yeah \
    yes yet yo you youd youll your youre yours youve";

const ALWAYS_CAPITAL: &str = "monday tuesday wednesday thursday friday saturday sunday eta asap dvd cd isbn ok omg";

/// The natural log of how often titles have each of the words that questions are made of, roughly, as counted in
/// goodbooks-10k and Project Gutenberg's catalogue. Titles hardly ever have the others.
pub const IN_TITLES: [(f32, &str); 5] = [
    (-1.0, "of the"),
    (-3.0, "a and in to"),
    (
        -5.0,
        "2 4 after all an are at be book by club daughter day end first for from go good his home house how i is it \
        last love me my never new night no not on one or other out school story that things this three time two up \
        volume way we what when who with you your",
    ),
    (
        -6.7,
        "about again against am as away b back before being better between books box but call called came can chance \
        collection come comes days do dog dont door down edition english ever everything find five four free friend \
        get give going gone guide half hand happy have her here hope hour if im inside into its just keep know left \
        let letter library like list long look luck may mind mine more mother name next now number once only open \
        our over own past people place play point real return right room round run say search second see series set \
        seven she short sir sister six so some something son stars still study take tell ten than their then there \
        they thing think through too town train trouble under until us very walk was were where wife will without \
        work years",
    ),
    (
        -8.0,
        "account across along another any anyone anything around ask aunt bag because been break bring brother \
        building bus cannot cant carry catalogue chasing class close coming concerning could cover crossed dad date \
        deadline dear did does drive drop during dying early ends essay even evening everyone expect fine friday \
        getting got grand guys had hands happen happens has he heard hello help hold holiday hospital hours husband \
        id idea ill itself ive joy kept kid late leave line looking lunch lying make many mark maybe mean meaning \
        missing monday morning much must n need needs nobody noon notice novel off ok person plan please pop pray \
        present professor promised question quiet rain reach read reader reading ready really remains research rest \
        ride said saturday save saw searching seeing shall shift should shut sign sleep sleeps someone soon spot \
        stand start stop straight suit sunday sure taken taking teacher thanks them theres these thinking thought \
        thursday till told tomorrow tonight total turn twice u use version wait waiting want wanted wants weather \
        week weeks well whats which while whole window wish within wonder wont wood worth writing yes youve",
    ),
];

/// Words that titles have in lower case.
pub const SMALL: &str = "a an the of and or in on at to for from with by is as into de la le du von van";

/// After these comes a book.
pub const LEADS: &str = "borrow|borrowing|borow|borrw|borro|boroow|brrow|track down|you had|u had|luck with|you have|u have|ya have|guys have|library have|library has|library got|we have|\
    you got|u got|ya got|guys got|youve got|got any|take out|taking out|check out|checkout|get out|copy of|copies of|\
    availability of|availability for|availability on|status of|status on|status for|due date for|due date on|due date of|\
    return date for|i get|to get|we get|i have|get hold of|get ahold of|hands on|looking for|look for|search for|searching for|\
    lend me|loan me|lend out|lend|to loan|i loan|to read|pick up|picking up|collect|grab|you stock|you carry|you hold|you own|\
    book called|novel called|one called|something called|anything called|its called|titled|entitled|library own|library stock|the book|the novel|the title|i find|to find|i want|i need|id like|would like|id love|im after|am after|\
    needs|wants|take home|i take|to take|rent|reserve|renew|hold on|queue for|wait for|waiting for|waiting list for|look up|isbn|\
    leave with|a spare|asking for";

/// After "by", these are a day and not an author.
pub const DEADLINES: &str = "the end|the start|the beginning|the middle|the time|end of|half term|christmas|easter|january|february|\
    march|september|october|november|december";

/// Leads that also begin titles.
pub const TITLE_LIKE_LEADS: &str = "looking for|searching for|waiting for|wait for|i want|i need|take home|lend me";

/// Everyday nouns. One that directly follows a name is part of it: "vampire academy collection".
pub const NOUNS: &str = "collection club class project school daughter son wife husband friend kid kids teacher day days \
    love trouble librarian exam group hand hands mom mum dad chance luck trilogy returns ones";

/// Leads that anything may follow, if nothing else speaks of books: "Will I need an umbrella?"
pub const LOOSE_LEADS: &str =
    "i want|i need|id like|would like|id love|needs|wants|i find|to find|i get|to get|we get|i have|i take|to take";

/// These follow a book that someone wants to borrow.
pub const TAILS: &str = "will be|would be|might be|is it|is that|is there a copy|is gonna be|is going to be|going to be|gonna be|available|availble|avaliable|avail|availability|in stock|on the shelf|on the shelves|on shelf|\
    on your shelf|on your shelves|on loan|checked out|due|be back|be available|be in|be free|be returned|be borrowed|come back|\
    coming back|comes back|is in|is available|is availble|is avaliable|is on the shelf|is free|is back|is due|is out|is checked out|is currently|\
    been returned|to borrow|free to borrow|still out|still on loan|in today|in right now|in at the moment|in yet|in rn|\
    in large print|on audio|as an audiobook|on dvd|on cd|shelved|do you have|have you got|in the library|at the library|in or|\
    in the catalogue|in the catalog|part of your|part of the collection|both|together|back yet|back in|borrowable|currently|today or|\
    home today|home now|home with|now or|there or|here or|ready to borrow|ready to take|ready for loan";

/// These follow a book only at the end of a clause.
pub const FINAL_TAILS: &str = "in|out|back|free|there|here|kept|located|left|gone|around|about|anywhere|yet|going";

pub const IDLE_ENDINGS: &str = "please|pls|plz|today|now|right now|at the moment|available|in stock|in|do you have|have you got|\
    you have|are there|is there|thanks|at all|here|in the library|books|book|novels|on the shelf|that i can borrow|to borrow|\
    for me|i can borrow|series|like|tomorrow";

/// Anywhere in a question, these say that it is about borrowing a book.
pub const BORROWING: &str = "borrow|borrowed|borrowing|available|availble|avaliable|avail|availability|in stock|shelf|shelves|\
    shelved|on loan|checked out|check out|take out|due|back|copy|copies|lend|loan|returned|is it in|its in|is it out|in or out|\
    if not when|you have it|u have it|got it|get it|otherwise when|eta|is it there|is it free|wait|take it|yours in|one in|how long|borow|when can i|when could i|when will i|when would i|book|novel|read|\
    home today|home now|home with me|this one|pick it up|checked in|_ out for|_ taken|_ is there|_ is in|in circulation";

pub fn is_common(word: &str) -> bool {
    static WORDS: LazyLock<HashSet<&str>> =
        LazyLock::new(|| text::words(COMMON).chain(text::words(ALWAYS_CAPITAL)).collect());
    WORDS.contains(word)
}

/// A word that questions turn on, mended: "hvae" with two letters swapped, or a long one with any slip, as "libary".
pub fn mended(word: String) -> String {
    const KEY_WORDS: &str = "the have borrow when today available shelf copy copies library please currently checked does \
        availability whether anywhere wondering tomorrow otherwise";
    if let Some(full) = [("hav", "have"), ("whn", "when"), ("bak", "back")].iter().find(|short| short.0 == word) {
        return full.1.to_owned();
    }
    let is_meant = |key: &&str| {
        let is_swap = || key.len() == word.len() && strsim::levenshtein(key, &word) == 2;
        key.len().abs_diff(word.len()) <= 1 && strsim::osa_distance(key, &word) == 1 && (is_swap() || key.len() >= 7)
    };
    let is_a_word = is_common(&word)
        || text::listed("wandering whither cheeked choked chucked checker checkers", &word)
        || word.ends_with('s');
    let key = if is_a_word { None } else { text::words(KEY_WORDS).find(is_meant) };
    key.map_or(word, str::to_owned)
}

pub fn share_of_titles(word: &str) -> Option<f32> {
    static SHARES: LazyLock<HashMap<&str, f32>> = LazyLock::new(|| {
        IN_TITLES.iter().flat_map(|&(share, words)| text::words(words).map(move |word| (word, share))).collect()
    });
    SHARES.get(word).copied()
}

pub fn is_always_capital(word: &str) -> bool {
    text::listed(ALWAYS_CAPITAL, word)
}
