//! The pages: HTML made on the server, with no script. A form is posted to an action, which sends the browser on.

mod about;
mod account;
mod books;
mod catalogue;
mod conversation;
mod drawings;
mod forms;
mod layout;
mod sign_in;
mod staff;
mod visit;
mod work;

use std::sync::{Arc, LazyLock};

use axum::http::{Method, StatusCode, header};
use axum::response::{IntoResponse, Redirect, Response};
use futures_util::FutureExt;
use maud::Markup;

pub use self::visit::Remembered;
use self::visit::{Notice, Visit};
use super::fields::link;
use super::route::{Incoming, Role, Route, explained};
use crate::error::{Error, Kind, Refusal, Result};

const STYLES: &str = concat!(
    include_str!("../assets/base.css"),
    include_str!("../assets/pieces.css"),
    include_str!("../assets/catalogue.css"),
    include_str!("../assets/staff.css"),
);
const ICON: &str = include_str!("../assets/icon.svg");

/// It changes with the file, so that a browser can keep the file for good.
static STYLES_ADDRESS: LazyLock<String> =
    LazyLock::new(|| format!("/site.css?{:08x}", crc32fast::hash(STYLES.as_bytes())));

struct Page {
    title: String,
    body: Markup,
}

/// What an action did, to be said on the page that follows.
struct Done {
    text: String,
    /// By default, the page that had the form.
    next: Option<String>,
}

#[derive(Default)]
struct Site(Vec<Route>);

pub fn routes() -> Vec<Route> {
    let mut site = Site::default();
    site.asset("/site.css", "text/css; charset=utf-8", STYLES);
    site.asset("/icon.svg", "image/svg+xml", ICON);
    // Every filter makes another address, so a crawler would never finish.
    site.asset("/robots.txt", "text/plain", "User-agent: *\nDisallow: /search\nDisallow: /api/\n");
    catalogue::add_to(&mut site);
    work::add_to(&mut site);
    about::add_to(&mut site);
    conversation::add_to(&mut site);
    sign_in::add_to(&mut site);
    account::add_to(&mut site);
    staff::add_to(&mut site);
    site.0
}

/// For a request that got no further than its address, or whose visitor is unknown.
pub fn refusal(error: &Error) -> Response {
    let (status, refusal) = explained(error);
    (status, layout::bare(&layout::refusal(status, &refusal))).into_response()
}

impl Page {
    fn new(title: impl Into<String>, body: Markup) -> Self {
        Self { title: title.into(), body }
    }
}

impl Done {
    fn saying(text: impl Into<String>) -> Self {
        Self { text: text.into(), next: None }
    }

    fn then(self, next: impl Into<String>) -> Self {
        Self { next: Some(next.into()), ..self }
    }
}

impl Site {
    fn page<F>(
        &mut self,
        path: &'static str,
        role: Role,
        handler: impl Fn(Arc<Visit>) -> F + Copy + Send + Sync + 'static,
    ) where
        F: Future<Output = Result<Page>> + Send + 'static,
    {
        self.add(Method::GET, path, role, move |visit| async move {
            Ok(visit.show(StatusCode::OK, handler(visit.clone()).await?))
        });
    }

    /// A refusal goes back to the form, with what was typed still in it.
    fn action<F>(
        &mut self,
        path: &'static str,
        role: Role,
        handler: impl Fn(Arc<Visit>) -> F + Copy + Send + Sync + 'static,
    ) where
        F: Future<Output = Result<Done>> + Send + 'static,
    {
        self.add(Method::POST, path, role, move |visit| async move {
            let Some(session) = &visit.session else { return Ok(Redirect::to(visit.back()).into_response()) };
            // A double click posts one form twice, and the second must not charge a fine or take back an import again.
            let mut last_done = session.remembered.last_done.lock().await;
            if let Some((_, next)) = last_done.as_ref().filter(|(form, _)| form.0 == visit.fields.0) {
                return Ok(Redirect::to(next).into_response());
            }
            let (notice, next) = match handler(visit.clone()).await {
                Ok(Done { text, next }) => {
                    let form = visit.fields.find("form_id").filter(|_| visit.who().is_some());
                    *last_done = form.map(|_| (visit.fields.clone(), next.clone().unwrap_or(visit.back().to_owned())));
                    (Notice::Done(text), next)
                }
                Err(Error::Refused(refusal)) => {
                    // Anyone can get a session, so a stranger's holds nothing of their choosing.
                    let fields = visit.who().map(|_| visit.fields.clone()).unwrap_or_default();
                    (Notice::Refused { refusal, action: path, fields }, None)
                }
                Err(failure) => return Err(failure),
            };
            session.remembered.leave(notice);
            Ok(Redirect::to(next.as_deref().unwrap_or(visit.back())).into_response())
        });
    }

    fn add<F>(
        &mut self,
        method: Method,
        path: &'static str,
        role: Role,
        handler: impl Fn(Arc<Visit>) -> F + Copy + Send + Sync + 'static,
    ) where
        F: Future<Output = Result<Response>> + Send + 'static,
    {
        let handler = Arc::new(move |incoming: Incoming| {
            async move {
                let visit = Arc::new(Visit::begin(incoming).await?);
                if !role.admits(&visit.actor) {
                    return Ok(turned_away(&visit, role));
                }
                match async { visit.require_own_form().map(|()| handler(visit.clone()))?.await }.await {
                    Err(error) if error.refusal().is_some() => Ok(shown(&visit, &error)),
                    answered => answered,
                }
            }
            .boxed()
        });
        self.0.push(Route { method, path, role, handler });
    }

    fn asset(&mut self, path: &'static str, kind: &'static str, content: &'static str) {
        let headers = [(header::CONTENT_TYPE, kind), (header::CACHE_CONTROL, "public, max-age=2592000")];
        let handler = Arc::new(move |_| std::future::ready(Ok((headers.clone(), content).into_response())).boxed());
        self.0.push(Route { method: Method::GET, path, role: Role::Anyone, handler });
    }
}

fn turned_away(visit: &Visit, needed: Role) -> Response {
    if visit.who().is_some() {
        let whom = if needed == Role::Staff { "staff" } else { "members, who sign in with their card" };
        return shown(visit, &Refusal::new(Kind::Forbidden, "wrong_role", format!("This page is for {whom}.")).into());
    }
    let door = if needed == Role::Staff { "/staff/sign-in" } else { "/sign-in" };
    Redirect::to(&link(door, [("next", visit.here())])).into_response()
}

fn shown(visit: &Visit, error: &Error) -> Response {
    let (status, refusal) = explained(error);
    visit.show(status, layout::refusal(status, &refusal))
}
