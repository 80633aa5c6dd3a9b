//! What a yes that was given beforehand covers. It goes by fixed words, since nothing learnt may stand for consent.

use crate::agent::Proposal;
use crate::tools::Fact;
use crate::values::message::{Message, Pause, Word};
use crate::values::text;

const ENQUIRES: &str = "is|are|was|were|has|have|had|did|does|do i|do you|should|will it|can i|could i|may i|am i";
const WITHHOLDS: &str = "when|whens|whether|how|what|whats|who|whos|where|why|which|tell me|dont|do not|never";

/// Whether the question itself asks for this write, to this book and for this member.
pub fn is_asked_for(typed: &str, proposal: &Proposal<Fact>) -> bool {
    let (asked, unbroken) = (text::fold(typed), text::fold(&typed.replace('-', "")));
    let says = |name: &String| [&asked, &unbroken].iter().any(|asked| text::mentions(asked, &text::fold(name)));
    let message = Message::read(text::clean(typed));
    let requests = |sentence: &[_]| {
        let words = sentence.iter().map(|word: &Word| format!(" {}", word.folded));
        // A title's own words are not the request's.
        let masked = |sentence: String, name: &String| sentence.replace(&format!(" {} ", text::fold(name)), " _ ");
        let sentence = proposal.names.iter().flatten().fold(String::from_iter(words) + " ", masked);
        let enquires = ENQUIRES.split('|').any(|opening| sentence.starts_with(&format!(" {opening} ")));
        let deeds = proposal.deed.split('|').filter_map(|deed| sentence.find(&format!(" {deed} ")));
        let makes_an_exception = text::mentions(&sentence, "but _|except|apart from|other than|not _");
        !enquires
            && !makes_an_exception
            && deeds.min().is_some_and(|deed| !text::mentions(&sentence[..deed], WITHHOLDS))
    };
    proposal.names.iter().all(|ways| ways.iter().any(says))
        && message.words.split_inclusive(|word| word.after >= Pause::Stop).any(requests)
}
