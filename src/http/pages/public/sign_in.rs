//! Signing in and out, and changing one's own secret.

use std::sync::Arc;

use axum::{http::Method, response::Redirect, response::Response};
use maud::html;

use crate::access::{Attempt, Secret};
use crate::error::{Error, Result, refuse};
use crate::http::pages::components::{forms::change_form, layout, layout::Page};
use crate::http::pages::{request::PageRequest, route_table::Site};
use crate::http::remembered::Flash;
use crate::http::route::{Role, Role::Anyone, explained};
use crate::operations::{admin::credentials, members::sign_in, members::sign_in::SignedIn};

pub(super) fn add_to(site: &mut Site) {
    site.page("/sign-in", Anyone, async |request| Ok(door(&request, Role::Member, None)));
    site.page("/staff/sign-in", Anyone, async |request| Ok(door(&request, Role::Staff, None)));
    site.add(Method::POST, "/sign-in", Anyone, |request| sign_in(request, Role::Member));
    site.add(Method::POST, "/staff/sign-in", Anyone, |request| sign_in(request, Role::Staff));
    site.add(Method::POST, "/sign-out", Anyone, async |request| {
        request.session.iter().for_each(|session| request.app.sessions.end(session));
        request.with_cookie(String::new(), Redirect::to("/"))
    });
    site.page("/staff/password", Role::Staff, async |request| {
        Ok(Page::new(
            "Your password",
            html! { .panel.door { h1 { "Your password" } (change_form(&request, "/staff/password", "password")) } },
        ))
    });
    site.add(Method::POST, "/staff/password", Role::Staff, |request| change_secret(request, Role::Staff));
    site.add(Method::POST, "/account/pin", Role::Member, |request| change_secret(request, Role::Member));
}

fn door(request: &PageRequest, role: Role, refusal: Option<&str>) -> Page {
    let (title, action, name, secret) = match role {
        Role::Staff => ("Staff sign-in", "/staff/sign-in", ("name", "Name"), ("password", "Password")),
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
            @if role == Role::Member { p.muted { "No PIN yet, or forgotten it? The desk can give you a new one." } }
        }
    };
    Page::new(title, body)
}

async fn verified(request: &PageRequest, role: Role, name: &str, secret: &str) -> Result<SignedIn> {
    let attempt = async {
        match role {
            Role::Staff => sign_in::sign_in_staff(&request.library, name, secret).await,
            _ => sign_in::sign_in_member(&request.library, name, secret).await,
        }
    };
    let account = sign_in::account_key(&request.library, role == Role::Staff, name).await?;
    let secret = if role == Role::Staff { Secret::Password } else { Secret::Pin };
    request.slot.give_way();
    request.app.sign_ins.attempt(&Attempt { secret, client: request.client, account }, attempt).await
}

async fn sign_in(request: Arc<PageRequest>, role: Role) -> Result<Response> {
    let (name, secret, home) =
        if role == Role::Staff { ("name", "password", "/staff/desk") } else { ("card", "pin", "/account") };
    match verified(&request, role, request.fields.get(name), request.fields.get(secret)).await {
        Ok(who) => enter(&request, who, "", request.local_address("next").unwrap_or(home)),
        Err(error @ Error::Refused(_)) => {
            let (status, refusal) = explained(&error);

            Ok(layout::respond(&request, status, door(&request, role, Some(&refusal.message))))
        }
        Err(failure) => Err(failure),
    }
}

/// Always a new session, so that a cookie planted beforehand is worth nothing.
fn enter(request: &PageRequest, who: SignedIn, said: &str, next: &str) -> Result<Response> {
    request.session.iter().for_each(|session| request.app.sessions.end(session));
    let (cookie, session) = request.app.sessions.begin(Some(who))?;
    session.remembered.leave(Flash::Done(said.to_owned()));
    request.with_cookie(cookie, Redirect::to(next))
}

async fn change_secret(request: Arc<PageRequest>, role: Role) -> Result<Response> {
    let (library, actor, new) = (&request.library, &request.actor, request.fields.get("new"));
    let name = actor.staff_name().map_or_else(|| request.card(), str::to_owned);
    if new != request.fields.get("again") {
        refuse!(invalid, "secrets_differ", "The new one was not typed the same both times, so nothing was changed.");
    }
    verified(&request, role, &name, request.fields.get("current")).await?;
    match role {
        Role::Staff => drop(credentials::set_password(library, actor, &name, Some(new)).await?),
        _ => drop(sign_in::set_pin(library, actor, &name, Some(new)).await?),
    }
    enter(
        &request,
        verified(&request, role, &name, new).await?,
        "It is changed, and any other browser is signed out.",
        request.back(),
    )
}
