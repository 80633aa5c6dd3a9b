//! Forms and their fields. One that was refused comes back with what was typed in it, and one that its
//! user may not post is not shown.

use maud::{Html, html};

use crate::http::{fields::Fields, fields::shown_as, pages::request::PageRequest, remembered::Flash};

pub struct Form<'a> {
    request: &'a PageRequest,
    action: &'a str,
    typed: Option<&'a Fields>,
    is_edit: bool,
}

impl PageRequest {
    pub fn form<'a>(&'a self, action: &'a str) -> Form<'a> {
        let typed = match &self.flash {
            Some(Flash::Refused { action: refused, fields, .. }) if *refused == action => Some(fields),
            _ => None,
        };
        Form { request: self, action, typed, is_edit: false }
    }

    /// For a form that is sent as a query, and so shows the query that it sent.
    pub fn query_form(&self) -> Form<'_> {
        Form { request: self, action: "", typed: Some(&self.fields), is_edit: false }
    }
}

impl Form<'_> {
    /// For one of several like forms on a page, which a hidden field tells apart.
    pub fn about(self, name: &str, value: &str) -> Self {
        Self { typed: self.typed.filter(|typed| typed.get(name) == value), ..self }
    }

    /// For a form over a stored record: only the fields that are changed reach its action.
    pub fn editing(self) -> Self {
        Self { is_edit: true, ..self }
    }

    /// What it held when it was refused.
    pub fn refused(&self) -> Option<&Fields> {
        self.typed
    }

    pub fn was_refused(&self) -> bool {
        self.typed.is_some()
    }

    /// The fields in a grid, above the button that sends them.
    pub fn with(&self, label: &str, hidden: &[(&str, &str)], fields: impl FnOnce(&Self) -> Html) -> Html {
        html! {
            @if self.request.may_post(self.action) {
                form.fields method="post" action=(self.action) { (self.hidden(hidden)) (fields(self)) .wide { button { (label) } } }
            }
        }
    }

    /// A form that is only a button.
    pub fn button(&self, label: &str, hidden: &[(&str, &str)]) -> Html {
        self.button_for(label, "", hidden)
    }

    /// As `button`, in a list: a screen reader hears which item it is for.
    pub fn button_for(&self, label: &str, item: &str, hidden: &[(&str, &str)]) -> Html {
        html! {
            @if self.request.may_post(self.action) { form.inline method="post" action=(self.action) {
                (self.hidden(hidden)) button.quiet { (label) @if !item.is_empty() { span.unseen { ": " (item) } } }
            } }
        }
    }

    /// What every posted form carries, and these.
    pub fn hidden(&self, fields: &[(&str, &str)]) -> Html {
        html! {
            @if let Some(session) = &self.request.session { input type="hidden" name="form_token" value=(session.form_token); }
            input type="hidden" name="form_id" value=(fastrand::u64(..));
            input type="hidden" name="back" value=(self.request.here());
            @for (name, value) in fields { input type="hidden" name=(name) value=(value); }
        }
    }

    pub fn text(&self, name: &str, label: &str, value: Option<impl ToString>) -> Html {
        self.input("text", name, label, value, false)
    }

    pub fn required(&self, name: &str, label: &str, value: Option<impl ToString>) -> Html {
        self.input("text", name, label, value, true)
    }

    pub fn input(&self, kind: &str, name: &str, label: &str, value: Option<impl ToString>, is_required: bool) -> Html {
        let value = value.map(|value| value.to_string());
        html! {
            (self.shown(name, value.as_deref().unwrap_or_default()))
            label { span { (label) } input type=(kind) name=(name) value=(self.value(name, value)) required[is_required] autocomplete="off"; }
        }
    }

    /// Never filled in again.
    pub fn secret(&self, name: &str, label: &str, autocomplete: &str) -> Html {
        html! { label { span { (label) } input type="password" name=(name) required autocomplete=(autocomplete); } }
    }

    pub fn lines(&self, name: &str, label: &str, lines: &[impl ToString]) -> Html {
        let text = lines.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n");
        html! { (self.shown(name, &text)) label { span { (label) } textarea name=(name) rows=(lines.len().clamp(2, 8)) { (self.value(name, Some(text))) } } }
    }

    /// As `lines`, for prose.
    pub fn paragraph(&self, name: &str, label: &str, value: Option<&String>) -> Html {
        html! {
            (self.shown(name, value.map_or("", String::as_str)))
            label.wide { span { (label) } textarea name=(name) rows="4" { (self.value(name, value)) } }
        }
    }

    /// The field that a scanner types into.
    pub fn scanned(&self, name: &str, label: &str, is_required: bool) -> Html {
        html! { label { span { (label) } input type="text" name=(name) required[is_required] autofocus autocomplete="off"; } }
    }

    /// A form that sends one file.
    pub fn upload(&self, label: &str, accept: Option<&str>, hidden: &[(&str, &str)]) -> Html {
        html! {
            @if self.request.may_post(self.action) {
                form.fields method="post" action=(self.action) enctype="multipart/form-data" {
                    (self.hidden(hidden))
                    label.wide { span { (label) } input type="file" name="file" accept=[accept] required; }
                    .wide { button { "Upload" } }
                }
            }
        }
    }

    /// Each option is a value and its label.
    pub fn choice<V: ToString, L: AsRef<str>>(
        &self,
        name: &str,
        label: &str,
        options: impl IntoIterator<Item = (V, L)>,
        value: &str,
    ) -> Html {
        let chosen = self.value(name, Some(value));
        html! {
            (self.shown(name, value))
            label { span { (label) } select name=(name) {
                @for (value, label) in options {
                    @let value = value.to_string();
                    option value=(value) selected[value == chosen] { (label.as_ref()) }
                }
            } }
        }
    }

    pub fn tick(&self, name: &str, label: &str, is_ticked: bool) -> Html {
        html! {
            (self.shown(name, &is_ticked.to_string()))
            // A box that is not ticked sends nothing, which in an edit would mean "leave it".
            @if !self.action.is_empty() { input type="hidden" name=(name) value="false"; }
            label.tick { input type="checkbox" name=(name) value="true" checked[self.value(name, Some(is_ticked)) == "true"]; (label) }
        }
    }

    fn shown(&self, name: &str, stored: &str) -> Html {
        html! { @if self.is_edit { input type="hidden" name=(shown_as(name)) value=(stored); } }
    }

    fn value(&self, name: &str, stored: Option<impl ToString>) -> String {
        let typed = self.typed.and_then(|typed| typed.find(name)).map(str::to_owned);
        typed.or(stored.map(|stored| stored.to_string())).unwrap_or_default()
    }
}

/// The value of a field that begins empty.
pub const BLANK: Option<&str> = None;

pub fn search_box(action: &str, label: &str, typed: &str) -> Html {
    html! {
        form.find action=(action) role="search" {
            input type="search" name="q" value=(typed) aria-label=(label) placeholder=(label) autocomplete="off" autofocus;
            button { "Find" }
        }
    }
}

pub fn change_form(request: &PageRequest, action: &str, secret: &str) -> Html {
    request.form(action).with(&format!("Change {secret}"), &[], |form| {
        html! {
            (form.secret("current", &format!("Current {secret}"), "current-password"))
            (form.secret("new", &format!("New {secret}"), "new-password"))
            (form.secret("again", &format!("New {secret}, again"), "new-password"))
        }
    })
}
