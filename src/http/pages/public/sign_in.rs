//! Signing in and out, and changing one's own secret.

use std::sync::Arc;

use axum::{http::Method, response::Redirect, response::Response};
use maud::html;

use crate::access::{Action, Secret};
use crate::error::{Error, Result, refuse};
use crate::http::pages::components::{forms::change_form, layout, layout::Page};
use crate::http::pages::{request::PageRequest, route_table::Site};
use crate::http::{
    permission::Door,
    remembered::{Flash, Remembered},
    route::explained,
};
use crate::operations::{admin::credentials, members::sign_in, members::sign_in::SetPin, members::sign_in::SignedIn};

pub(super) fn add_to(site: &mut Site) {
    site.page("/sign-in", Action::SignIn, async |request| Ok(sign_in_page(&request, Door::Member, None)));
    site.page("/staff/sign-in", Action::SignIn, async |request| Ok(sign_in_page(&request, Door::Staff, None)));
    site.add(Method::POST, "/sign-in", Action::SignIn, |request| sign_in(request, Door::Member));
    site.add(Method::POST, "/staff/sign-in", Action::SignIn, |request| sign_in(request, Door::Staff));
    site.add(Method::POST, "/sign-out", Action::SignIn, async |request| {
        request.session.iter().for_each(|session| request.app.sessions.end(session));
        request.with_cookie(String::new(), Redirect::to("/"))
    });
    site.page("/staff/password", Action::SetPassword, async |request| {
        Ok(Page::new(
            "Your password",
            html! { .panel.door { h1 { "Your password" } (change_form(&request, "/staff/password", "password")) } },
        ))
    });
    site.add(Method::POST, "/staff/password", Action::SetPassword, |request| change_secret(request, Door::Staff));
    site.add(Method::POST, "/account/pin", Action::SetPin, |request| change_secret(request, Door::Member));
}

fn sign_in_page(request: &PageRequest, door: Door, refusal: Option<&str>) -> Page {
    let (title, action, name, secret) = match door {
        Door::Staff => ("Staff sign-in", "/staff/sign-in", ("name", "Name"), ("password", "Password")),
        _ => ("Sign in", "/sign-in", ("card", "Card number"), ("pin", "PIN")),
    };
    let fields = request.form(action).with("Sign in", &[("next", request.local_address("next").unwrap_or_default())], |form| {
        html! { (form.required(name.0, name.1, request.fields.find(name.0))) (form.secret(secret.0, secret.1, "current-password")) }
    });
    let body = html! {
        .panel.door {
            h1 { (title) }
            @if let Some(message) = refusal { p.notice.bad role="alert" { (message) } }
            (fields)
            @if door == Door::Member { p.muted { "No PIN yet, or forgotten it? The desk can give you a new one." } }
        }
    };
    Page::new(title, body)
}

async fn verified(request: &PageRequest, door: Door, name: &str, secret: &str) -> Result<SignedIn> {
    let kind = if door == Door::Staff { Secret::Password } else { Secret::Pin };
    request.slot.give_way();
    sign_in::sign_in(&request.library, &request.app.sign_ins, request.client, kind, name, secret).await
}

async fn sign_in(request: Arc<PageRequest>, door: Door) -> Result<Response> {
    let (name, secret, home) =
        if door == Door::Staff { ("name", "password", "/staff/desk") } else { ("card", "pin", "/account") };
    match verified(&request, door, request.fields.get(name), request.fields.get(secret)).await {
        Ok(who) => enter(&request, who, "", request.local_address("next").unwrap_or(home)),
        Err(error @ Error::Refused(_)) => {
            let (status, refusal) = explained(&error);

            Ok(layout::respond(&request, status, sign_in_page(&request, door, Some(&refusal.message))))
        }
        Err(failure) => Err(failure),
    }
}

/// Always a new session, so that a cookie planted beforehand is worth nothing.
fn enter(request: &PageRequest, who: SignedIn, said: &str, next: &str) -> Result<Response> {
    request.session.iter().for_each(|session| request.app.sessions.end(session));
    // A stranger's conversation goes on after they sign in. One that belongs to somebody does not pass to another.
    let stranger = request.session.as_ref().filter(|session| session.who.is_none());
    let talk = stranger.map(|session| session.remembered.talk.clone()).unwrap_or_default();
    let (cookie, session) = request.app.sessions.begin(Some(who), Remembered { talk, ..Remembered::default() })?;
    session.remembered.leave(Flash::Done(said.to_owned()));
    request.with_cookie(cookie, Redirect::to(next))
}

async fn change_secret(request: Arc<PageRequest>, door: Door) -> Result<Response> {
    let library = &request.library;
    let actor = &request.actor;
    let new = request.fields.get("new");
    let name = actor.staff().map_or_else(|| request.card(), |staff| staff.name.clone());
    if new != request.fields.get("again") {
        refuse!(invalid, "secrets_differ", "The new one was not typed the same both times, so nothing was changed.");
    }
    verified(&request, door, &name, request.fields.get("current")).await?;
    match door {
        Door::Staff => drop(credentials::set_password(library, actor, &name, Some(new)).await?),
        _ => drop(sign_in::set_pin(library, actor, &name, SetPin { pin: Some(new.to_owned()) }).await?),
    }
    enter(
        &request,
        verified(&request, door, &name, new).await?,
        "It is changed, and any other browser is signed out.",
        request.back(),
    )
}
