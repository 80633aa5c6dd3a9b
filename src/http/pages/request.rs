//! One request for a page: who is there, what they sent, and what their session remembers.

use std::{net::IpAddr, sync::Arc};

use axum::extract::{FromRequest, Multipart, Request};
use axum::http::{HeaderValue, Method, header};
use axum::response::{IntoResponse, Response};
use cookie::{Cookie, SameSite};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use crate::access::{Action, Actor};
use crate::error::{Kind, Refusal, Result};
use crate::http::fields::{Fields, invalid};
use crate::http::remembered::{Flash, Remembered};
use crate::http::{app::App, files::Upload, public_lane::Slot, route::Incoming, sessions::Session};
use crate::library::Library;
use crate::members::secrets;
use crate::operations::discovery::information::{self, Information};
use crate::operations::members::sign_in::{self, SignedIn};
use crate::values::WorkId;

pub struct PageRequest {
    pub app: Arc<App>,
    pub library: Library,
    pub actor: Actor,
    pub client: IpAddr,
    pub slot: Slot,
    pub information: Information,
    /// The path's parameter.
    pub subject: String,
    /// The query, or the posted form.
    pub fields: Fields,
    pub upload: Option<Arc<Upload>>,
    /// What the last action left to be said.
    pub flash: Option<Flash>,
    pub session: Option<Arc<Session>>,
    address: String,
    is_post: bool,
}

impl PageRequest {
    pub async fn begin(mut incoming: Incoming) -> Result<Self> {
        let app = incoming.app.clone();
        let is_post = !incoming.parts.method.is_safe();
        let library = incoming.library.clone();
        let session = unless_signed_out(&app, &library, incoming.session.take()).await?;
        let actor =
            session.as_ref().and_then(|session| session.who.as_ref()).map_or(Actor::Public, |who| who.actor.clone());
        let action = incoming.permission.action;
        let has_file = incoming.header(header::CONTENT_TYPE).is_some_and(|kind| kind.starts_with("multipart/"));
        let (fields, upload) = match is_post {
            false => (Fields::of_query(incoming.query()), None),
            true if has_file && matches!(action, Action::Import | Action::SetCover) && actor.may(action) => {
                with_file(&mut incoming).await?
            }
            true => (Fields::of_form(&incoming.small_body().await?)?, None),
        };
        let flash = session.as_ref().filter(|_| !is_post).and_then(|session| session.remembered.flash().take());
        let address = incoming.parts.uri.path_and_query().map(ToString::to_string).unwrap_or_default();
        let (information, Incoming { client, subject, slot, .. }) =
            (information::information(&library).await?, incoming);
        Ok(Self {
            app,
            library,
            actor,
            client,
            slot,
            information,
            subject,
            fields,
            upload,
            flash,
            session,
            address,
            is_post,
        })
    }

    /// Runs an operation on the request that the form or query describes.
    pub async fn run<'a, Q, R, F>(&'a self, operation: impl FnOnce(&'a Library, &'a Actor, Q) -> F) -> Result<R>
    where
        Q: DeserializeOwned + JsonSchema,
        F: Future<Output = Result<R>>,
    {
        operation(&self.library, &self.actor, self.fields.decode()?).await
    }

    pub fn may_open(&self, address: &str) -> bool {
        self.app.permissions.admit(&self.actor, &Method::GET, address)
    }

    pub fn may_post(&self, address: &str) -> bool {
        self.app.permissions.admit(&self.actor, &Method::POST, address)
    }

    pub fn who(&self) -> Option<&SignedIn> {
        self.session.as_ref()?.who.as_ref()
    }

    /// Of the member who is signed in.
    pub fn card(&self) -> String {
        self.who().and_then(|who| who.card.as_ref()).map(ToString::to_string).unwrap_or_default()
    }

    /// For a route that only those who are signed in reach.
    pub fn remembered(&self) -> Result<&Remembered> {
        Ok(&self.session.as_ref().ok_or_else(|| anyhow::anyhow!("the route has no session"))?.remembered)
    }

    /// A form that acts for someone must be one that their own session made.
    pub fn require_own_form(&self) -> Result<()> {
        let is_own = |session: &Arc<Session>| {
            secrets::digest(&session.form_token) == secrets::digest(self.fields.get("form_token"))
        };
        if self.is_post && self.who().is_some() && !self.session.as_ref().is_some_and(is_own) {
            let message = "That form is out of date, so nothing was done. Go back, reload the page and try again.";
            return Err(Refusal::new(Kind::Forbidden, "stale_form", message).into());
        }
        Ok(())
    }

    /// This page's address; of an action, that of the page with its form.
    pub fn here(&self) -> &str {
        if self.is_post { self.back() } else { &self.address }
    }

    pub fn back(&self) -> &str {
        self.local_address("back").unwrap_or("/")
    }

    /// A field that says where to go, unless it leads off this site.
    pub fn local_address(&self, name: &str) -> Option<&str> {
        let is_plain = |address: &&str| address.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\');
        self.fields.find(name).filter(|address| address.starts_with('/') && !address.starts_with("//")).filter(is_plain)
    }

    /// The work that the path's number names.
    pub fn work_in_path(&self) -> Result<String> {
        let unknown = |_| Refusal::not_found("unknown_book", "There is no book at that address.");
        Ok(WorkId(self.subject.parse().map_err(unknown)?).to_string())
    }

    /// An empty value removes the cookie.
    pub fn with_cookie(&self, value: String, response: impl IntoResponse) -> Result<Response> {
        let mut cookie = Cookie::build((self.app.options.cookie_name(), value))
            .path("/")
            .http_only(true)
            .same_site(SameSite::Lax)
            .build();
        cookie.set_secure(self.app.options.is_https());
        if cookie.value().is_empty() {
            cookie.make_removal();
        }
        Ok(([(header::SET_COOKIE, HeaderValue::try_from(cookie.to_string())?)], response).into_response())
    }
}

async fn unless_signed_out(
    app: &App,
    library: &Library,
    session: Option<Arc<Session>>,
) -> Result<Option<Arc<Session>>> {
    let Some(session) = session else { return Ok(None) };
    match &session.who {
        Some(who) if !sign_in::is_current(library, who).await? => {
            app.sessions.end(&session);
            Ok(None)
        }
        _ => Ok(Some(session)),
    }
}

async fn with_file(incoming: &mut Incoming) -> Result<(Fields, Option<Arc<Upload>>)> {
    let mut parts = Request::from_parts(incoming.parts.clone(), std::mem::take(&mut incoming.body));
    axum::extract::DefaultBodyLimit::max(crate::http::files::MAX_UPLOAD_BYTES + (1 << 20)).apply(&mut parts);
    let mut parts = Multipart::from_request(parts, &()).await.map_err(|error| invalid(error.body_text()))?;
    let mut fields = Fields::default();
    let mut upload = None;
    let too_much = || invalid("the form has too much beside its file".to_owned());
    while let Some(mut part) = parts.next_field().await.map_err(|error| invalid(error.body_text()))? {
        if fields.0.len() > 16 {
            return Err(too_much());
        } else if let Some(name) = part.file_name().map(str::to_owned) {
            upload = Some(Arc::new(
                Upload::receive(&name, part, crate::http::files::largest_upload(incoming.permission.action)).await?,
            ));
            continue;
        }
        let mut value = Vec::new();
        while let Some(chunk) = part.chunk().await.map_err(|error| invalid(error.body_text()))? {
            value.extend(chunk);
            if value.len() > 4096 {
                return Err(too_much());
            }
        }
        fields.0.push((part.name().unwrap_or_default().to_owned(), String::from_utf8_lossy(&value).into_owned()));
    }
    Ok((fields, upload))
}
