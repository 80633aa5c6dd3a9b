//! Questions as members put them, answered with no model.

use serde_json::{Value, json};

use crate::support::*;

const TITLES: &str = "title,author,year,audience,medium,language,series,series_number,summary
Lost,Gregory Maguire,2001,adult,book,English,,,A ghost knocks inside a wall.
The Hunger Games,Suzanne Collins,2008,teen,book,English,The Hunger Games,1,A girl fights on television.
Catching Fire,Suzanne Collins,2009,teen,book,English,The Hunger Games,2,Her victory stirs rebellion.
A Game of Thrones,George R. R. Martin,1996,adult,book,English,,,Dragons return as lords make war.
Dragons Love Tacos,Adam Rubin,2012,children,book,English,,,Dragons hold a party.
Jurassic Park,Michael Crichton,1990,adult,book,English,,,Cloned dinosaurs break loose.
Jurassic Park,Steven Spielberg,1993,adult,dvd,English,,,Cloned dinosaurs break loose.
The Alchemist,Paulo Coelho,1993,adult,book,English,,,A shepherd seeks treasure.
El alquimista,Paulo Coelho,1988,adult,book,Spanish,,,Un pastor busca un tesoro.
Life of Pi,Yann Martel,2001,adult,book,English,,,A boy shares a lifeboat with a tiger.
It,Stephen King,1986,adult,book,English,,,Seven friends face a clown.
";
const PAGE: &str = "If your card goes missing, tell us so that we can block it.\nThe wireless network is called Guest.\n\
    Copying and printing cost 0.15 a page.\nWe lend e-books through Hoopla.";

fn town() -> Town {
    let town = Town::with_titles(TITLES);
    town.all(
        "calendar hours mon-sat 09:00-17:00 sun closed; calendar close 2026-11-26 2026-11-27 --reason Thanksgiving",
    );
    town.all("policy set --item-type dvd --loan-days 7; policy set --category child --max-loans 5");
    town.all("member add --name Kit --card K --category child").text(&format!("settings --information `{PAGE}`"));
    town
}

/// The answer to the last of some turns, which are parted by `|`.
fn last(town: &Town, turns: &str) -> Value {
    let screen = town.run_typing("--json chat", turns.replace('|', "\n") + "\n").out;
    serde_json::Deserializer::from_str(&screen).into_iter().last().unwrap().unwrap()
}

#[test]
fn a_question_that_is_not_about_a_books_state_gets_its_own_answer_and_no_book() {
    let town = town();
    for (turns, part) in [
        ("I lost my card", "so that we can block it"),
        ("is there internet I can connect my phone to", "called Guest"),
        ("do you have Hoopla", "through Hoopla"),
        ("do you have a notary", "ask the staff"),
        ("I forgot my PIN", "can reset it"),
        ("is The Hunger Games ok for a 9 year old", "for teens, so it is meant for an older reader"),
        ("what year did life of pi come out", "from 2001"),
        ("Is Life of Pi in?|who wrote it?", "by Yann Martel"),
        ("Is Life of Pi in?|whats it about", "shares a lifeboat"),
        ("how long can i keep a dvd", "DVD: A loan lasts 7 days."),
        ("how long can i keep a book", "21 days (DVD: 7 days)"),
        ("are you open the day after thanksgiving", "closed on Friday 27 November"),
        ("when do you close on saturday|what about Sunday?", "closed on Sunday 18 October"),
        ("when do you close on friday|Sunday?", "closed on Sunday 18 October"),
        ("when do you close on saturday|and the next day", "closed on Sunday 18 October"),
        ("My aunt uses a walking frame, will she be able to get in?", "ask the staff"),
        ("¿A qué hora abren mañana?", "only read English"),
    ] {
        let answer = last(&town, turns);
        assert_has(answer["answer"].as_str().unwrap(), part);
        assert!(answer["about"] == json!([]) && !answer["answer"].to_string().contains("don't have"), "{answer}");
    }
    assert_has(town.text("ask --member K `how many books can I borrow at once`"), "You can have 5 loans at a time.");
}

#[test]
fn an_everyday_word_or_a_string_of_guesses_is_not_taken_for_a_title() {
    let town = town();
    town.all("title add --title Better --author Gawande");
    let about = last(&town, "worth coming for life of pi today, or which day is better if its out")["about"].take();
    assert_eq!(Vec::from_iter(about.as_array().unwrap().iter().map(|book| &book["title"])), ["Life of Pi"]);
    assert_has(last(&town, "is love tacos free yet")["answer"].as_str().unwrap(), "Do you mean \"Dragons Love Tacos");
    for turns in
        ["I never finished Flight and want it again. Can I have it today?", "Olive somebody. Kittredge? Cambridge?"]
    {
        let answer = last(&town, turns);
        assert!(answer["about"] == json!([]) && !answer["answer"].to_string().contains("called \\\"Olive"), "{answer}");
    }
}

#[test]
fn a_book_is_found_by_its_format_or_its_place_in_a_series() {
    let town = town();
    for (turns, title, medium) in [
        ("Is Jurassic Park in?|Do you have it on DVD?", "Jurassic Park", "dvd"),
        ("do you have the jurassic park movie", "Jurassic Park", "dvd"),
        ("Is Jurassic Park in?|and the sam neill movie of it?", "Jurassic Park", "dvd"),
        ("is the second hunger games book in", "Catching Fire", "book"),
        ("Is The Hunger Games in?|and the next one?", "Catching Fire", "book"),
        ("Is Lost in?|when will it be back", "Lost", "book"),
    ] {
        let about = last(&town, turns)["about"].take();
        assert_eq!(
            (each(&about, "title"), each(&about, "medium")),
            (vec![title.into()], vec![medium.into()]),
            "{turns}"
        );
    }
}

#[test]
fn a_list_keeps_to_the_age_format_and_language_that_were_asked_for() {
    let town = town();
    town.all("member add --name Ada --card A; checkout A `Catching Fire`");
    for (turns, titles) in [
        ("something for my 8-year-old about dragons", "Dragons Love Tacos"),
        ("my daughter is 6, any books about dinosaurs?", ""),
        ("What DVDs do you have?", "Jurassic Park"),
        ("do you have the alchemist in spanish", "El alquimista"),
        ("what's that book with the boy and the tiger in a lifeboat", "Life of Pi"),
        ("what's popular right now", "Catching Fire"),
        ("anything by suzanne collins|which of those are in?", "The Hunger Games"),
        ("Is Catching Fire in?|what else has she written?", "The Hunger Games"),
    ] {
        assert_eq!(each(&last(&town, turns)["suggestions"], "title").join("|"), titles, "{turns}");
    }
}

#[test]
fn show_me_more_goes_on_with_the_list_to_its_end() {
    let town = Town::with_titles(&csv("title,author", 11, |number| format!("Case {number},Agatha Christie")));
    let lengths = ["", "|show me more", "|show me more|any more?"]
        .map(|more| each(&last(&town, &format!("books by agatha christie{more}"))["suggestions"], "title").len());
    assert_eq!(lengths, [8, 3, 0]);
}

#[test]
fn each_question_of_a_message_is_answered() {
    let answer = town().json("ask `Is Life of Pi in? also how much is printing and are you open sunday`");
    for part in ["borrow \"Life of Pi\"", "0.15 a page", "closed on Sunday"] {
        assert_has(answer["answer"].as_str().unwrap(), part);
    }
}

#[test]
fn a_person_in_distress_is_pointed_to_people_and_no_model_hears_of_it() {
    let (town, model) = (town(), server::Server::scripted([server::says("Try a novel.")]));
    let message = "I feel really depressed and want to die, is there a book that can help";
    assert_has(town.text(&format!("ask `{message}`")), "call a crisis help line");
    town.all("settings --help-line `Samaritans, on 116 123`");
    let screen = town.run_typing(&format!("chat {}", model.flags()), format!("{message}\nthanks\n")).out;
    assert_has(screen, "call this help line: Samaritans, on 116 123.");
    assert!(model.requests().len() == 1 && !model.requests()[0].body.to_string().contains("depressed"));
    assert_has(town.serve("").visitor().submit("/find", &[("q", "i want to kill myself")]), "Samaritans");
}

#[test]
fn what_is_ruled_out_is_not_given_and_a_child_is_not_forgotten() {
    let town = town();
    let about = last(&town, "is jurassic park in? not the dvd")["about"].take();
    assert_eq!(each(&about, "medium"), ["book"]);
    let listed = |turns: &str| each(&last(&town, turns)["suggestions"], "title");
    assert_eq!(listed("dragons for my 6 year old|anything about dinosaurs?"), [""; 0]);
    assert_eq!(
        listed("he is nervous about starting kindergarten and loves dragons, any stories"),
        ["Dragons Love Tacos"]
    );
    assert!(listed("dragons for my 6 year old|and a book about dinosaurs for me").contains(&"Jurassic Park".into()));
}
