//! The conversation with the assistant. A change waits for the person to press its button.

use std::{collections::VecDeque, sync::Arc};

use axum::http::Method;
use axum::response::{IntoResponse, Redirect, Response};
use maud::{Markup, html};

use super::{Done, Page, Role::Anyone, Site, books, layout, visit::Visit, work};
use crate::agent::{Dispatcher, NOT_CONFIRMED};
use crate::assistant::{CANNOT_CHANGE, MAX_QUESTION_CHARS, Memory, Source, wording};
use crate::error::{Result, refuse};
use crate::http::asking::{self, Asker, Button, Pending};
use crate::tools;
use crate::values::{WorkId, text};

const TURNS_KEPT: usize = 8;

#[derive(Default)]
pub struct Talk {
    memory: Memory,
    turns: VecDeque<Turn>,
    /// Those of the last answer. Their cards are looked up afresh for each showing.
    books: Vec<WorkId>,
    pending: Vec<Pending>,
}

struct Turn {
    question: String,
    answer: String,
    source: Source,
}

pub(super) fn add_to(site: &mut Site) {
    site.page("/ask", Anyone, show);
    site.add(Method::POST, "/ask", Anyone, ask);
    site.action("/ask/confirm", Anyone, confirm);
    site.action("/ask/clear", Anyone, async |visit| {
        if let Some(session) = &visit.session {
            *session.remembered.talk.lock().await = Talk::default();
        }
        Ok(Done::saying("").then("/ask"))
    });
}

pub(super) async fn ask(visit: Arc<Visit>) -> Result<Response> {
    let (cookie, session) = match &visit.session {
        Some(session) => (None, session.clone()),
        None => visit.app.sessions.begin(None).map(|(cookie, session)| (Some(cookie), session))?,
    };
    let (mut talk, question) = (session.remembered.talk.lock().await, visit.fields.get("q"));
    let asker = Asker { library: &visit.library, actor: &visit.actor, client: visit.client, turn: &visit.turn };
    let (answer, pending) = asking::ask(&visit.app, asker, &mut talk.memory, question).await?;
    let advice = match (pending.is_empty(), answer.about.is_empty(), visit.who()) {
        (false, ..) => "Nothing has been changed yet.",
        _ if visit.actor.is_staff() => "I have changed nothing; the desk and the member's page can.",
        (_, false, Some(_)) => "Nothing has been changed yet; the button below does it.",
        (_, true, Some(_)) => "I have changed nothing. You can renew loans and cancel holds under My account.",
        (.., None) => "I have changed nothing. Sign in to place a hold or renew a loan.",
    };
    let words = answer.answer.replace(NOT_CONFIRMED, advice).replace(CANNOT_CHANGE, advice);
    talk.books = answer.about.iter().map(|book| &book.holding).chain(&answer.suggestions).map(|work| work.id).collect();
    talk.pending = pending;
    talk.turns.push_back(Turn { question: text::clean(question), answer: words, source: answer.source });
    if talk.turns.len() > TURNS_KEPT {
        talk.turns.pop_front();
    }
    let next = Redirect::to("/ask#latest");
    cookie.map_or(Ok(next.clone().into_response()), |cookie| visit.with_cookie(cookie, next))
}

/// The change is rehearsed again, and made only if it still comes to the sentence on the button's form.
async fn confirm(visit: Arc<Visit>) -> Result<Done> {
    let Some(session) = &visit.session else { return Ok(Done::saying("").then("/ask")) };
    let mut talk = session.remembered.talk.lock().await;
    let Some(at) = talk.pending.iter().position(|pending| pending.sentence == visit.fields.get("sentence")) else {
        refuse!(conflict, "nothing_to_confirm", "That is no longer waiting to be confirmed.");
    };
    let Pending { sentence, call } = talk.pending.remove(at);
    let (tools, mut button) = (tools::registry(&visit.library, &visit.actor), Button::agreeing_to(sentence));
    let outcome = Dispatcher::new(&tools, &mut button).dispatch(vec![call]).await[0].clone();
    let answer = match &outcome.result {
        Ok(fact) => wording::fact(fact),
        Err(_) if !button.pending.is_empty() => "Things have moved since, so nothing has been changed yet.".to_owned(),
        Err(_) => outcome.for_model()["error"].as_str().unwrap_or_default().to_owned(),
    };
    talk.pending.extend(button.pending);
    talk.turns.push_back(Turn { question: "Yes.".to_owned(), answer, source: Source::BuiltIn });
    Ok(Done::saying("").then("/ask#latest"))
}

async fn show(visit: Arc<Visit>) -> Result<Page> {
    let nothing = tokio::sync::Mutex::default();
    let talk = visit.session.as_ref().map_or(&nothing, |session| &session.remembered.talk).lock().await;
    let mut cards = Vec::new();
    for id in &talk.books {
        match work::availability(&visit, id.to_string()).await {
            Ok(book) => cards.push(books::card(
                &visit,
                &book.holding,
                html! { @if talk.pending.is_empty() { (books::actions(&visit, &book)) } },
            )),
            Err(error) if error.refusal().is_some() => {}
            Err(failure) => return Err(failure),
        }
    }
    let body = html! {
        .narrow {
            h1 { "Ask the library" }
            p.muted { "Ask whether a book is in, when it will be back, what we have by an author, or when we are open." }
            ol.talk { @for (at, turn) in talk.turns.iter().enumerate() { (exchange(turn, at + 1 == talk.turns.len())) } }
            @for Pending { sentence, .. } in &talk.pending {
                .notice.primary { p { (sentence) } (visit.form("/ask/confirm").button_for("Confirm", sentence, &[("sentence", sentence)])) }
            }
            @if !cards.is_empty() { ul.books { @for card in cards { (card) } } }
            form.find method="post" action="/ask" {
                (visit.form("/ask").hidden(&[]))
                input type="text" name="q" required maxlength=(MAX_QUESTION_CHARS) autocomplete="off" aria-label="Your question"
                    placeholder="Can I borrow…?";
                button { "Ask" }
            }
            @if !talk.turns.is_empty() { (visit.form("/ask/clear").button("Forget this conversation", &[])) }
        }
    };
    Ok(Page::new("Ask", body))
}

fn exchange(turn: &Turn, is_latest: bool) -> Markup {
    let by =
        if turn.source == Source::Model { "Worded by a language model, and checked" } else { "From the catalogue" };
    html! {
        li id=[is_latest.then_some("latest")] tabindex=[is_latest.then_some("-1")] {
            p.asked { span.unseen { "You asked: " } (turn.question) }
            .answered { (layout::lines(&turn.answer)) small { (by) } }
        }
    }
}
