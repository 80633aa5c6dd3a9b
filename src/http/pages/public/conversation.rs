//! The conversation with the assistant. A change waits for the person to press its button.

use std::sync::Arc;

use axum::{http::Method, response::IntoResponse, response::Redirect, response::Response};
use maud::{Markup, html};

use crate::access::Action;
use crate::agent::{Dispatcher, NOT_CONFIRMED};
use crate::assistant::{CANNOT_CHANGE, MAX_QUESTION_CHARS, Source, reads_as_question};

use crate::error::{Result, refuse};
use crate::http::assistant::{self, Asker, Button, Pending};
use crate::http::fields::link;
use crate::http::pages::components::{books, finder, layout, layout::Page};
use crate::http::pages::request::PageRequest;
use crate::http::pages::route_table::{Done, Site};
use crate::http::remembered::{Exchange, Talk};
use crate::operations::discovery::{availability, availability::AskAvailability, find, find::Find, topic};
use crate::tools;
use crate::values::text;

const TURNS_KEPT: usize = 8;

pub(super) fn add_to(site: &mut Site) {
    site.page("/ask", Action::Ask, show);
    site.add(Method::POST, "/ask", Action::Ask, ask);
    site.add(Method::POST, "/find", Action::Ask, search_or_ask);
    site.post("/ask/confirm", Action::Ask, confirm);
    site.post("/ask/clear", Action::Ask, async |request| {
        if let Some(session) = &request.session {
            *session.remembered.talk.lock().await = Talk::default();
        }
        Ok(Done::saying("").then("/ask"))
    });
}

async fn ask(request: Arc<PageRequest>) -> Result<Response> {
    let (cookie, session) = match &request.session {
        Some(session) => (None, session.clone()),
        None => request.app.sessions.begin(None).map(|(cookie, session)| (Some(cookie), session))?,
    };
    let mut talk = session.remembered.talk.lock().await;
    let question = request.fields.get("q");
    let asker = Asker { library: &request.library, actor: &request.actor, client: request.client, slot: &request.slot };
    let (answer, pending) = assistant::ask(&request.app.model, asker, &mut talk.memory, question).await?;
    let advice = match (pending.is_empty(), answer.about.is_empty(), request.who()) {
        (false, ..) => "Nothing has been changed yet.",
        _ if request.actor.is_staff() => "I have changed nothing; the desk and the member's page can.",
        (_, false, Some(_)) => "Nothing has been changed yet; the button below does it.",
        (_, true, Some(_)) => "I have changed nothing. You can renew loans and cancel holds under My account.",
        (.., None) => "I have changed nothing. Sign in to place a hold or renew a loan.",
    };
    let words = answer.answer.replace(NOT_CONFIRMED, advice).replace(CANNOT_CHANGE, advice);
    talk.books = answer.about.iter().map(|book| &book.holding).chain(&answer.suggestions).map(|work| work.id).collect();
    talk.pending = pending;
    talk.turns.push_back(Exchange { question: text::clean(question), answer: words, source: answer.source });
    if talk.turns.len() > TURNS_KEPT {
        talk.turns.pop_front();
    }
    let next = Redirect::to("/ask#latest");
    cookie.map_or(Ok(next.clone().into_response()), |cookie| request.with_cookie(cookie, next))
}

/// The change is rehearsed again, and made only if it still comes to the sentence on the button's form.
async fn confirm(request: Arc<PageRequest>) -> Result<Done> {
    let Some(session) = &request.session else { return Ok(Done::saying("").then("/ask")) };
    let mut talk = session.remembered.talk.lock().await;
    let Some(at) = talk.pending.iter().position(|pending| pending.sentence == request.fields.get("sentence")) else {
        refuse!(conflict, "nothing_to_confirm", "That is no longer waiting to be confirmed.");
    };
    let Pending { sentence, call } = talk.pending.remove(at);
    let tools = tools::registry(&request.library, &request.actor);
    let mut button = Button::agreeing_to(sentence);
    let outcome = Dispatcher::new(&tools, &mut button).dispatch(vec![call]).await[0].clone();
    let answer = match &outcome.result {
        Ok(fact) => fact.sentence(),
        Err(_) if !button.pending.is_empty() => "Things have moved since, so nothing has been changed yet.".to_owned(),
        Err(_) => outcome.for_model()["error"].as_str().unwrap_or_default().to_owned(),
    };
    talk.pending.extend(button.pending);
    talk.turns.push_back(Exchange { question: "Yes.".to_owned(), answer, source: Source::BuiltIn });
    Ok(Done::saying("").then("/ask#latest"))
}

async fn show(request: Arc<PageRequest>) -> Result<Page> {
    let nothing = tokio::sync::Mutex::default();
    let talk = request.session.as_ref().map_or(&nothing, |session| &session.remembered.talk).lock().await;
    let mut cards = Vec::new();
    for id in &talk.books {
        match availability::availability(&request.library, &request.actor, AskAvailability::of(id)).await {
            Ok(book) => cards.push(books::card(
                &request,
                &book.holding,
                html! { @if talk.pending.is_empty() { (books::actions(&request, &book)) } },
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
                .notice.primary { p { (sentence) } (request.form("/ask/confirm").button_for("Confirm", sentence, &[("sentence", sentence)])) }
            }
            @if !cards.is_empty() { ul.books { @for card in cards { (card) } } }
            form.find method="post" action="/ask" {
                (request.form("/ask").hidden(&[]))
                input type="text" name="q" required maxlength=(MAX_QUESTION_CHARS) autocomplete="off" aria-label="Your question"
                    placeholder="Can I borrow…?";
                button { "Ask" }
            }
            @if !talk.turns.is_empty() { (request.form("/ask/clear").button("Forget this conversation", &[])) }
        }
    };
    Ok(Page::new("Ask", body))
}

fn exchange(turn: &Exchange, is_latest: bool) -> Markup {
    let by =
        if turn.source == Source::Model { "Worded by a language model, and checked" } else { "From the catalogue" };
    html! {
        li id=[is_latest.then_some("latest")] tabindex=[is_latest.then_some("-1")] {
            p.asked { span.unseen { "You asked: " } (turn.question) }
            .answered { (layout::lines(&turn.answer)) small { (by) } }
        }
    }
}

async fn search_or_ask(request: Arc<PageRequest>) -> Result<Response> {
    let typed = request.fields.get("q").trim();
    let asked = Find { words: typed.to_owned(), limit: Some(1), ..Find::default() };
    // "Are You My Mother?" is a title first.
    if reads_as_question(typed)
        && !topic::is_asked_for(typed)
        && !find::find(&request.library, asked).await?.is_title(typed)
    {
        return ask(request.clone()).await;
    }
    Ok(Redirect::to(&link("/search", [("q", typed)].into_iter().chain(finder::filters_in(&request)))).into_response())
}
