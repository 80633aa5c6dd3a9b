//! Declaring pages, and the actions that their forms are posted to.

use std::sync::Arc;

use axum::http::{Method, StatusCode, header};
use axum::response::{IntoResponse, Redirect, Response};

use super::{components::layout, components::layout::Page, request::PageRequest};
use crate::access::Action;
use crate::error::{Error, Kind, Refusal, Result};
use crate::http::permission::{Door, Permission};
use crate::http::route::{Route, explained};
use crate::http::{fields::link, remembered::Flash};

/// What an action did, to be said on the page that follows.
pub struct Done {
    pub text: String,
    /// By default, the page that had the form.
    pub next: Option<String>,
}

#[derive(Default)]
pub struct Site(pub Vec<Route>);

impl Done {
    pub fn saying(text: impl Into<String>) -> Self {
        Self { text: text.into(), next: None }
    }

    pub fn then(self, next: impl Into<String>) -> Self {
        Self { next: Some(next.into()), ..self }
    }
}

impl Site {
    pub fn page<F>(
        &mut self,
        path: &'static str,
        action: Action,
        handler: impl Fn(Arc<PageRequest>) -> F + Copy + Send + Sync + 'static,
    ) where
        F: Future<Output = Result<Page>> + Send + 'static,
    {
        self.add(Method::GET, path, action, move |request| async move {
            Ok(layout::respond(&request, StatusCode::OK, handler(request.clone()).await?))
        });
    }

    /// A refusal goes back to the form, with what was typed still in it.
    pub fn post<F>(
        &mut self,
        path: &'static str,
        action: Action,
        handler: impl Fn(Arc<PageRequest>) -> F + Copy + Send + Sync + 'static,
    ) where
        F: Future<Output = Result<Done>> + Send + 'static,
    {
        self.add(Method::POST, path, action, move |request| async move {
            let Some(session) = &request.session else { return Ok(Redirect::to(request.back()).into_response()) };
            // A double click posts one form twice, and the second must not charge a fine or take back an import again.
            let mut last_done = session.remembered.last_done.lock().await;
            if let Some((_, next)) = last_done.as_ref().filter(|(form, _)| form.0 == request.fields.0) {
                return Ok(Redirect::to(next).into_response());
            }
            let (flash, next) = match handler(request.clone()).await {
                Ok(Done { text, next }) => {
                    let form = request.fields.find("form_id").filter(|_| request.who().is_some());
                    *last_done =
                        form.map(|_| (request.fields.clone(), next.clone().unwrap_or(request.back().to_owned())));
                    (Flash::Done(text), next)
                }
                Err(Error::Refused(refusal)) => {
                    // Anyone can get a session, so a stranger's holds nothing of their choosing.
                    let fields = request.who().map(|_| request.fields.clone()).unwrap_or_default();
                    (Flash::Refused { refusal, action: path, fields }, None)
                }
                Err(failure) => return Err(failure),
            };
            session.remembered.leave(flash);
            Ok(Redirect::to(next.as_deref().unwrap_or(request.back())).into_response())
        });
    }

    pub fn add<F>(
        &mut self,
        method: Method,
        path: &'static str,
        action: Action,
        handler: impl Fn(Arc<PageRequest>) -> F + Copy + Send + Sync + 'static,
    ) where
        F: Future<Output = Result<Response>> + Send + 'static,
    {
        self.0.push(Route::new(method, path, action, move |incoming| async move {
            let permission = incoming.permission;
            let request = Arc::new(PageRequest::begin(incoming).await?);
            if !permission.admits(&request.actor) {
                return Ok(turned_away(&request, permission));
            }
            match async { request.require_own_form().map(|()| handler(request.clone()))?.await }.await {
                Err(error) if error.refusal().is_some() => Ok(shown(&request, &error)),
                answered => answered,
            }
        }));
    }

    pub fn asset(&mut self, path: &'static str, kind: &'static str, content: &'static str) {
        let headers = [(header::CONTENT_TYPE, kind), (header::CACHE_CONTROL, "public, max-age=2592000")];
        let handler = move |_| std::future::ready(Ok((headers.clone(), content).into_response()));
        self.0.push(Route::new(Method::GET, path, Action::Browse, handler));
    }
}

fn turned_away(request: &PageRequest, permission: Permission) -> Response {
    let (whom, sign_in) = match permission.door {
        Door::Staff => ("staff", "/staff/sign-in"),
        _ => ("members, who sign in with their card", "/sign-in"),
    };
    match request.actor.require(permission.action) {
        _ if request.who().is_none() => Redirect::to(&link(sign_in, [("next", request.here())])).into_response(),
        // It is the address that all staff are given.
        _ if request.actor.is_staff() && request.here() == "/staff" => Redirect::to("/staff/desk").into_response(),
        Err(too_low) if permission.is_door_of(&request.actor) => shown(request, &too_low),
        _ => shown(request, &Refusal::new(Kind::Forbidden, "wrong_role", format!("This page is for {whom}.")).into()),
    }
}

fn shown(request: &PageRequest, error: &Error) -> Response {
    let (status, refusal) = explained(error);
    layout::respond(request, status, layout::refusal(status, &refusal))
}
