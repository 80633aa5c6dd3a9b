//! Declaring pages, and the actions that their forms are posted to.

use std::sync::Arc;

use axum::http::{Method, StatusCode, header};
use axum::response::{IntoResponse, Redirect, Response};
use futures_util::FutureExt;

use super::{components::layout, components::layout::Page, request::PageRequest};
use crate::error::{Error, Kind, Refusal, Result};
use crate::http::route::{Incoming, Role, Route, explained};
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
        role: Role,
        handler: impl Fn(Arc<PageRequest>) -> F + Copy + Send + Sync + 'static,
    ) where
        F: Future<Output = Result<Page>> + Send + 'static,
    {
        self.add(Method::GET, path, role, move |request| async move {
            Ok(layout::respond(&request, StatusCode::OK, handler(request.clone()).await?))
        });
    }

    /// A refusal goes back to the form, with what was typed still in it.
    pub fn action<F>(
        &mut self,
        path: &'static str,
        role: Role,
        handler: impl Fn(Arc<PageRequest>) -> F + Copy + Send + Sync + 'static,
    ) where
        F: Future<Output = Result<Done>> + Send + 'static,
    {
        self.add(Method::POST, path, role, move |request| async move {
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
        role: Role,
        handler: impl Fn(Arc<PageRequest>) -> F + Copy + Send + Sync + 'static,
    ) where
        F: Future<Output = Result<Response>> + Send + 'static,
    {
        let handler = Arc::new(move |incoming: Incoming| {
            async move {
                let request = Arc::new(PageRequest::begin(incoming).await?);
                if !role.admits(&request.actor) {
                    return Ok(turned_away(&request, role));
                }
                match async { request.require_own_form().map(|()| handler(request.clone()))?.await }.await {
                    Err(error) if error.refusal().is_some() => Ok(shown(&request, &error)),
                    answered => answered,
                }
            }
            .boxed()
        });
        self.0.push(Route { method, path, role, handler });
    }

    pub fn asset(&mut self, path: &'static str, kind: &'static str, content: &'static str) {
        let headers = [(header::CONTENT_TYPE, kind), (header::CACHE_CONTROL, "public, max-age=2592000")];
        let handler = Arc::new(move |_| std::future::ready(Ok((headers.clone(), content).into_response())).boxed());
        self.0.push(Route { method: Method::GET, path, role: Role::Anyone, handler });
    }
}

fn turned_away(request: &PageRequest, needed: Role) -> Response {
    if request.who().is_some() {
        let whom = if needed == Role::Staff { "staff" } else { "members, who sign in with their card" };
        return shown(
            request,
            &Refusal::new(Kind::Forbidden, "wrong_role", format!("This page is for {whom}.")).into(),
        );
    }
    let door = if needed == Role::Staff { "/staff/sign-in" } else { "/sign-in" };
    Redirect::to(&link(door, [("next", request.here())])).into_response()
}

fn shown(request: &PageRequest, error: &Error) -> Response {
    let (status, refusal) = explained(error);
    layout::respond(request, status, layout::refusal(status, &refusal))
}
