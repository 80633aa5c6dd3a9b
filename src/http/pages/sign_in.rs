//! Signing in and out, and changing one's own secret.

use std::sync::Arc;

use axum::http::Method;
use axum::response::{Redirect, Response};
use maud::{Markup, html};

use super::visit::{Notice, Visit};
use super::{Page, Role, Role::Anyone, Site};
use crate::access::{Attempt, Secret};
use crate::error::{Error, Result, refuse};
use crate::http::route::explained;
use crate::operations::access::{self, SignedIn};

pub(super) fn add_to(site: &mut Site) {
    site.page("/sign-in", Anyone, async |visit| Ok(door(&visit, Role::Member, None)));
    site.page("/staff/sign-in", Anyone, async |visit| Ok(door(&visit, Role::Staff, None)));
    site.add(Method::POST, "/sign-in", Anyone, |visit| sign_in(visit, Role::Member));
    site.add(Method::POST, "/staff/sign-in", Anyone, |visit| sign_in(visit, Role::Staff));
    site.add(Method::POST, "/sign-out", Anyone, async |visit| {
        visit.session.iter().for_each(|session| visit.app.sessions.end(session));
        visit.with_cookie(String::new(), Redirect::to("/"))
    });
    site.page("/staff/password", Role::Staff, async |visit| {
        Ok(Page::new(
            "Your password",
            html! { .panel.door { h1 { "Your password" } (change_form(&visit, "/staff/password", "password")) } },
        ))
    });
    site.add(Method::POST, "/staff/password", Role::Staff, |visit| change_secret(visit, Role::Staff));
    site.add(Method::POST, "/account/pin", Role::Member, |visit| change_secret(visit, Role::Member));
}

pub(super) fn change_form(visit: &Visit, action: &str, secret: &str) -> Markup {
    visit.form(action).with(&format!("Change {secret}"), &[], |form| {
        html! {
            (form.secret("current", &format!("Current {secret}"), "current-password"))
            (form.secret("new", &format!("New {secret}"), "new-password"))
            (form.secret("again", &format!("New {secret}, again"), "new-password"))
        }
    })
}

fn door(visit: &Visit, role: Role, refusal: Option<&str>) -> Page {
    let (title, action, name, secret) = match role {
        Role::Staff => ("Staff sign-in", "/staff/sign-in", ("name", "Name"), ("password", "Password")),
        _ => ("Sign in", "/sign-in", ("card", "Card number"), ("pin", "PIN")),
    };
    let fields = visit.form(action).with("Sign in", &[("next", visit.local_address("next").unwrap_or_default())], |form| {
        html! { (form.required(name.0, name.1, visit.fields.find(name.0))) (form.secret(secret.0, secret.1, "current-password")) }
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

async fn verified(visit: &Visit, role: Role, name: &str, secret: &str) -> Result<SignedIn> {
    let attempt = async {
        match role {
            Role::Staff => access::sign_in_staff(&visit.library, name, secret).await,
            _ => access::sign_in_member(&visit.library, name, secret).await,
        }
    };
    let account = access::account_key(&visit.library, role == Role::Staff, name).await?;
    let secret = if role == Role::Staff { Secret::Password } else { Secret::Pin };
    visit.turn.give_way();
    visit.app.sign_ins.attempt(&Attempt { secret, client: visit.client, account }, attempt).await
}

async fn sign_in(visit: Arc<Visit>, role: Role) -> Result<Response> {
    let (name, secret, home) =
        if role == Role::Staff { ("name", "password", "/staff/desk") } else { ("card", "pin", "/account") };
    match verified(&visit, role, visit.fields.get(name), visit.fields.get(secret)).await {
        Ok(who) => enter(&visit, who, "", visit.local_address("next").unwrap_or(home)),
        Err(error @ Error::Refused(_)) => {
            let (status, refusal) = explained(&error);

            Ok(visit.show(status, door(&visit, role, Some(&refusal.message))))
        }
        Err(failure) => Err(failure),
    }
}

/// Always a new session, so that a cookie planted beforehand is worth nothing.
fn enter(visit: &Visit, who: SignedIn, said: &str, next: &str) -> Result<Response> {
    visit.session.iter().for_each(|session| visit.app.sessions.end(session));
    let (cookie, session) = visit.app.sessions.begin(Some(who))?;
    session.remembered.leave(Notice::Done(said.to_owned()));
    visit.with_cookie(cookie, Redirect::to(next))
}

async fn change_secret(visit: Arc<Visit>, role: Role) -> Result<Response> {
    let (library, actor, new) = (&visit.library, &visit.actor, visit.fields.get("new"));
    let name = actor.staff_name().map_or_else(|| visit.card(), str::to_owned);
    if new != visit.fields.get("again") {
        refuse!(invalid, "secrets_differ", "The new one was not typed the same both times, so nothing was changed.");
    }
    verified(&visit, role, &name, visit.fields.get("current")).await?;
    match role {
        Role::Staff => drop(access::set_password(library, actor, &name, Some(new)).await?),
        _ => drop(access::set_pin(library, actor, &name, Some(new)).await?),
    }
    enter(
        &visit,
        verified(&visit, role, &name, new).await?,
        "It is changed, and any other browser is signed out.",
        visit.back(),
    )
}
