//! The conversation with the assistant. A change waits for the person to press its button.

use std::{sync::Arc, time::Duration};

use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use maud::{Html, html};
use tokio::sync::{Mutex, watch};

use crate::access::Action;
use crate::agent::{Dispatcher, NOT_CONFIRMED};
use crate::assistant::{MAX_QUESTION_CHARS, Source, reads_as_question, require_fit};

use crate::error::{Result, refuse};
use crate::http::assistant::{self, Asker, Button, Pending};
use crate::http::fields::link;
use crate::http::pages::components::{books, finder, layout, layout::Page};
use crate::http::pages::request::PageRequest;
use crate::http::pages::route_table::{Done, Site};
use crate::http::remembered::{Exchange, OpenQuestion, Remembered, Talk};
use crate::operations::discovery::{availability, availability::AskAvailability, find, find::Find, topic};
use crate::tools;
use crate::values::text;

const TURNS_KEPT: usize = 8;
/// The page waits this long for a model, and then says that the answer is on its way.
const PATIENCE: Duration = Duration::from_millis(1500);

pub(super) fn add_to(site: &mut Site) {
    site.add(Method::GET, "/ask", Action::Ask, show);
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
        None => {
            request.app.sessions.begin(None, Remembered::default()).map(|(cookie, session)| (Some(cookie), session))?
        }
    };
    require_fit(request.fields.get("q"))?;
    let question = text::clean(request.fields.get("q"));
    let mut talk = session.remembered.talk.lock().await;
    let is_repeated = talk.turns.back().is_some_and(|last| last.question == question)
        && request.fields.get("asked").parse().is_ok_and(|asked: usize| asked < talk.asked);
    match &talk.open {
        Some(open) if open.question != question => {
            refuse!(conflict, "still_answering", "Your last question is still being answered; ask this one after it.")
        }
        None if !is_repeated => {
            talk.open = Some(OpenQuestion { question, work: None });
            talk.asked += 1;
        }
        _ => {}
    }
    drop(talk);
    // With a model, the work begins on the page that follows, which only the last tap of a first visit reaches.
    if !request.app.model.is_set() {
        work_on(&request, &session.remembered.talk, None).await;
    }
    let next = Redirect::to("/ask#latest");
    cookie.map_or(Ok(next.clone().into_response()), |cookie| request.with_cookie(cookie, next))
}

/// Begins on the open question unless that has been done, and waits for its answer.
async fn work_on(request: &Arc<PageRequest>, talk: &Arc<Mutex<Talk>>, patience: Option<Duration>) {
    let begin = |question: String| {
        let (sender, receiver) = watch::channel(());
        let (request, talk) = (request.clone(), talk.clone());
        tokio::spawn(async move {
            answer(&request, &talk, question).await;
            drop(sender);
        });
        receiver
    };
    let mut work = match &mut talk.lock().await.open {
        Some(OpenQuestion { question, work }) => work.get_or_insert_with(|| begin(question.clone())).clone(),
        None => return,
    };
    request.slot.give_way();
    if tokio::time::timeout(patience.unwrap_or(Duration::MAX), work.changed()).await.is_ok() {
        // Work that ended in a panic has left its question open.
        talk.lock().await.open.take_if(|open| open.work.as_ref().is_some_and(|other| other.same_channel(&work)));
    }
}

async fn answer(request: &PageRequest, talk: &Mutex<Talk>, question: String) {
    let mut memory = std::mem::take(&mut talk.lock().await.memory);
    let asker = Asker { library: &request.library, actor: &request.actor, client: request.client, slot: &request.slot };
    let answered = assistant::ask(&request.app.model, asker, &mut memory, &question).await;
    let mut talk = talk.lock().await;
    // The conversation may have been forgotten meanwhile.
    if talk.open.take_if(|open| open.question == question).is_none() {
        return;
    }
    talk.memory = memory;
    let (answer, source) = match answered {
        Ok((answer, pending)) => {
            talk.books =
                answer.about.iter().map(|book| &book.holding).chain(&answer.suggestions).map(|work| work.id).collect();
            talk.pending = pending;
            (answer.answer.replace(NOT_CONFIRMED, "Nothing has been changed yet."), answer.source)
        }
        Err(error) => {
            tracing::error!("a question failed: {error}");
            ("Something went wrong. Please ask again, or ask the staff at the desk.".to_owned(), Source::BuiltIn)
        }
    };
    talk.turns.push_back(Exchange { question, answer, source });
    if talk.turns.len() > TURNS_KEPT {
        talk.turns.pop_front();
    }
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

async fn show(request: Arc<PageRequest>) -> Result<Response> {
    let talk = request.session.as_ref().map(|session| session.remembered.talk.clone()).unwrap_or_default();
    work_on(&request, &talk, Some(PATIENCE)).await;
    let talk = talk.lock().await;
    // Each address differs from the last, or the browser would only scroll to the fragment.
    let again = format!("/ask?wait={}#latest", fastrand::u32(..));
    let mut cards = Vec::new();
    for id in talk.books.iter().filter(|_| talk.open.is_none()) {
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
            p.muted { "Ask whether a book is in, what to read next, when we are open, or about your own loans." }
            ol.talk {
                @for (at, turn) in talk.turns.iter().enumerate() { (exchange(turn, talk.open.is_none() && at + 1 == talk.turns.len())) }
                @if let Some(open) = &talk.open {
                    li #latest tabindex="-1" {
                        p.asked { span.unseen { "You asked: " } (open.question) }
                        .answered role="status" { p { "Looking that up… " a href=(again) { "See whether it is ready" } } progress aria-label="Looking that up" {} }
                    }
                }
            }
            @for Pending { sentence, .. } in &talk.pending {
                .notice.primary { p { (sentence) } (request.form("/ask/confirm").button_for("Confirm", sentence, &[("sentence", sentence)])) }
            }
            @if !cards.is_empty() { ul.books { @for card in cards { (card) } } }
            form.find method="post" action="/ask" hidden[talk.open.is_some()] {
                (request.form("/ask").hidden(&[("asked", &talk.asked.to_string())]))
                input type="text" name="q" required maxlength=(MAX_QUESTION_CHARS) autocomplete="off" aria-label="Your question"
                    placeholder="Can I borrow…?";
                button { "Ask" }
            }
            @if !talk.turns.is_empty() { (request.form("/ask/clear").button("Forget this conversation", &[])) }
        }
    };
    let page = layout::respond(&request, StatusCode::OK, Page::new("Ask", body));
    Ok((talk.open.as_ref().map(|_| [("refresh", format!("1; url={again}"))]), page).into_response())
}

fn exchange(turn: &Exchange, is_latest: bool) -> Html {
    let by = if turn.source == Source::Model {
        "From the catalogue, looked up by a language model"
    } else {
        "From the catalogue"
    };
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
