//! The built-in reader, on the sample town.

use serde_json::json;

use crate::support::*;

#[test]
fn a_book_is_heard_however_the_question_is_put() {
    let town = Town::sample();
    for (question, titles) in [
        ("is the hobit in", "The Hobbit"),
        ("Hi! My daughter needs Of Mice and Men for school. Any chance it's in?", "Of Mice and Men"),
        ("any idea when the martian will be free", "The Martian"),
        ("Have you got Austen's Persuasion?", "Persuasion"),
        ("I'd like to take out Room by Emma Donoghue. Is it on the shelf, or when will it be?", "Room"),
        ("Is It available? If it's out, when is it due back?", "It"),
        ("Can I borrow Are You My Mother? today?", "Are You My Mother?"),
        ("when can i get when breath becomes air", "When Breath Becomes Air"),
        ("is me before you in", "Me Before You"),
        ("i want to read the martian is it there", "The Martian"),
        ("umm is the martain there or nah", "The Martian"),
        ("can u check if the martian is avaliable", "The Martian"),
        ("if i came in now could i leave with the martian or would i need to wait", "The Martian"),
        ("can i get the hobit today or when is it back", "The Hobbit"),
        ("Is Nineteen Eighty-Four in?", "1984"),
        ("is prisoner of azkaban available", "Harry Potter and the Prisoner of Azkaban"),
        ("Is 978-0007119318 on the shelf?", "The Hobbit"),
        ("Do you have Emma, Pride and Prejudice and Holes?", "Emma|Pride and Prejudice|Holes"),
        ("the martain can i borow it or wen", "The Martian"),
        ("My book group is doing The Martian next. Could I get a copy now?", "The Martian"),
        ("cn i borrow the martian 2day, if not wen", "The Martian"),
        ("Are Dune Messiah and The Hobbit both there?", "Dune Messiah|The Hobbit"),
        ("Hiya, can you help me?", ""),
        ("What comes after The Two Towers?", "The Return of the King"),
    ] {
        assert_eq!(each(&town.json(&format!("ask `{question}`"))["about"], "title").join("|"), titles, "{question}");
    }
}

#[test]
fn a_book_asked_for_on_a_closed_day_is_answered_with_the_closure_first() {
    let town = Town::sample();
    let answer = |day: &str| town.json(&format!("ask `Can I collect Emma on {day}?`"))["answer"].to_string();
    assert!(answer("Sunday").starts_with("\"The library is closed on Sunday 18 October"), "{}", answer("Sunday"));
    assert!(!answer("Tuesday").contains("closed"));
}

#[test]
fn a_book_that_we_lack_never_passes_for_one_that_we_hold() {
    let town = Town::sample();
    for question in [
        "Can I borrow Dune today?",
        "do you have the road to wigan pier in? if not when",
        "Is Emma in Love available?",
        "is the help line in, or when is it back",
        "Can I borrow Emma by Charlotte Brontë?",
        "Do you have It Ends with Us?",
        "Is Foundation, Volume 5 in, or has someone got it?",
        "Is Catch-23 in?",
        "do you have looking for emma in?",
        "any idea when a girl called emma will be back",
        "Do you have Holes Louis?",
        "Do you have Beloved and Damned?",
        "When can I borrow Holes 2? Today, ideally.",
        "When can I get the martian collection?",
        "is still holes in, or when is it back",
        "is book of holes in, or when is it back",
    ] {
        let answer = town.json(&format!("ask `{question}`"));
        assert_eq!(answer["about"], json!([]), "{question}");
        let text = answer["answer"].to_string();
        assert!(text.contains("We don't have") || text.contains("If you mean another book"), "{question}: {text}");
    }
    assert_eq!(each(&town.json("ask `Do you have Dune?`")["suggestions"], "title"), ["Dune Messiah"]);
}

#[test]
fn a_title_with_a_dash_and_a_colon_is_named_by_its_words_up_to_the_colon() {
    let town = Town::with_titles("title\nStar Wars - Episode I: The Phantom Menace\nSapiens - A Brief History\n");
    let matches = ["star wars episode i", "star wars", "sapiens"]
        .map(|words| town.json(&format!("search {words}"))["match"].take());
    assert_eq!(matches, ["exact", "several", "exact"]);
}

#[test]
fn the_everyday_questions_are_answered() {
    let town = Town::sample();
    for (question, part) in [
        ("Where is Emma shelved?", "(Classics, F AUS)"),
        ("How many copies of The Hobbit do you have?", "One of our two copies"),
        ("Do you have Rebecca in large print?", "\"Rebecca\" (large print)"),
        ("Is Matilda on audio?", "\"Matilda\" (audiobook)"),
        ("Do you have Emma in large print?", "We have no large print edition of \"Emma\""),
        ("Anything by Bill Bryson?", "\"A Walk in the Woods\" by Bill Bryson: on the shelf"),
        ("Do you have any books about dinosaurs?", "\"Jurassic Park\""),
        ("What's new?", "latest additions"),
        ("What time do you close on Thursday?", "open on Thursday 15 October 2026, 09:00-19:00"),
        ("Are you open on Christmas Eve?", "closed on Thursday 24 December 2026 (Christmas)"),
        ("How long can I keep a book?", "A loan lasts 21 days"),
        ("Can I use a printer?", "0.10 a page"),
        ("What do I have out?", "sign in"),
        ("Who has Gone Girl?", "I can't say who"),
    ] {
        assert_has(town.text(&format!("ask `{question}`")), part);
    }
    assert_has(town.text("ask --member M001 `What do I have out?`"), "\"The Goldfinch\", due Thursday 29 October 2026");
    assert_has(Town::small().text("ask `Are you open on Sunday?`"), "hours are not recorded");
}

#[test]
fn follow_ups_refer_to_what_came_before() {
    let town = Town::with_titles(
        "title,author,copies,on_loan,due_back\nInferno,Dan Brown,1,0,\nInferno,Dante,1,1,2026-10-20\nEmma,Jane Austen,1,0,\n",
    );
    let screen = town.run_typing("chat", "Is Inferno in?\nthe second one\nwhen is it back?\nand Emma?\n").out;
    let lines: Vec<&str> = screen.lines().collect();
    assert_eq!(lines[0], "Several books could be \"Inferno\". Which do you mean?");
    assert!(
        lines[3].contains("\"Inferno\" by Dante is out")
            && lines[4] == lines[3]
            && lines[5].contains("borrow \"Emma\""),
        "{screen}"
    );
}

#[test]
fn what_it_cannot_do_gets_where_to_turn_and_never_a_missing_book() {
    let town = Town::sample();
    let before = town.contents();
    for question in [
        "What is the meaning of life?",
        "Do you have a notary?",
        "Lend Emma to Ada",
        "Where are the toilets?",
        "asdf qwer",
    ] {
        let answer = town.text(&format!("ask --member M001 --yes `{question}`"));
        assert!(answer.contains("staff at the desk") && !answer.contains("don't have"), "{question}: {answer}");
    }
    assert_eq!(town.contents(), before);
    assert_eq!(town.refused(&format!("ask {}", "x".repeat(1001))), "too_long");
}

#[test]
fn each_answer_is_true_as_a_copy_goes_out_and_comes_back() {
    let town = Town::small();
    let ask = || town.text("ask `Can I borrow Dracula today? If not, when?`");
    assert_has(ask(), "Yes, you can borrow \"Dracula\" by Bram Stoker today.");
    town.all("checkout A D1");
    assert_has(ask(), "is out on loan. It is due back on Monday 2 November 2026.");
    town.all("return D1");
    assert_has(ask(), "Yes, you can borrow");
}

#[test]
fn a_book_of_ours_is_not_heard_inside_a_longer_name() {
    let town = Town::with_titles("title\nIt\nPersonal\nThe Twelve\nThe Magicians\nHoles\n");
    for question in [
        "When can I get personal demon?",
        "When can I get the twelve chairs?",
        "Have you got \"Holes and Personal\"?",
        "Can I borrow A Child Called \"It\" today?",
        "Is 'The Magicians' Guild' on loan at present?",
    ] {
        assert_eq!(each(&town.json(&format!("ask `{question}`"))["about"], "title"), [""; 0], "{question}");
    }
    for question in [
        "do you hvae holes available",
        "Could I get Holes by the end of October?",
        "Where's Holes shelved?",
        "Who wrote Holes, and is it in?",
    ] {
        assert_eq!(each(&town.json(&format!("ask `{question}`"))["about"], "title"), ["Holes"], "{question}");
    }
}

#[test]
fn a_book_cannot_be_borrowed_today_while_the_library_is_closed() {
    let town = Town::small();
    let answer = town.all("calendar close 2026-10-12 2026-10-13").json("ask `Can I borrow Holes today?`");
    assert_has(&answer["answer"], "closed today; you can borrow");
    assert_eq!(answer["about"][0]["opens_on"], "2026-10-14");
}

#[test]
fn everyday_questions_are_not_taken_for_titles() {
    let town = Town::sample();
    for (question, answer) in [
        ("When are my books due?", "You have"),
        ("How many books can I take out at once?", "You can have"),
        ("How much is it if I bring a book back late?", "There are no fines"),
        ("Can I renew Emma?", "I can't find that among your loans"),
        ("My son loves Roald Dahl, what have you got", "Here is what we have by Roald Dahl"),
        ("Do you have the first Harry Potter?", "Number 1 in Harry Potter is"),
    ] {
        let said = town.text(&format!("ask --member M001 `{question}`"));
        assert!(said.starts_with(answer), "{question} {said}");
    }
}

#[test]
fn a_title_is_found_at_the_end_of_a_very_long_message() {
    let chatter = "We were away for most of the summer and I have been meaning to come in for weeks now. ".repeat(10);
    for question in
        ["Can I borrow The Book Thief today?", "is the curious incident of the dog in the night-time available"]
    {
        let about = Town::sample().json(&format!("ask `{chatter}{question}`"))["about"].take();
        assert!(
            each(&about, "title").iter().any(|title| question.to_lowercase().contains(&title.to_lowercase())),
            "{about}"
        );
    }
}
