//! Sending mail by SMTP. Never called inside a transaction.
//!
//! It gives the commands one by one, since what a refusal means depends on which of them it answers.

use std::time::Duration;

use lettre::message::{Mailbox, header::ContentType};
use lettre::transport::smtp::authentication::{Credentials, DEFAULT_MECHANISMS};
use lettre::transport::smtp::client::{AsyncSmtpConnection, TlsParameters};
use lettre::transport::smtp::commands::{Data, Mail, Rcpt};
use lettre::transport::smtp::extension::{ClientId, Extension, MailBodyParameter, MailParameter};
use lettre::transport::smtp::{self, SMTP_PORT, SUBMISSION_PORT, SUBMISSIONS_PORT};
use lettre::{Address, Message};
use reqwest::Url;
use tokio::time::timeout;

use crate::error::{Refusal, Result, refuse};
use crate::library::Settings;
use crate::members::secrets;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);
/// A server may scan a letter before it answers.
const REPLY_TIMEOUT: Duration = Duration::from_secs(90);

/// A mail server as the settings describe it.
pub struct Mailer {
    url: Url,
    from: Mailbox,
    /// Kept from one letter to the next, as long as all goes well.
    connection: Option<AsyncSmtpConnection>,
}

pub enum Unsent {
    /// The server will never take mail for this address.
    BadAddress(String),
    /// The server had the whole letter and did not answer, so it may have gone out.
    Unconfirmed,
    /// This letter may go another time.
    Deferred(String),
    /// No letter can go for now.
    ServerDown(String),
}

impl Mailer {
    pub fn of(settings: &Settings) -> Result<Option<Self>> {
        let Some(url) = &settings.smtp_url else { return Ok(None) };
        let invalid = |message: &str| Refusal::invalid("invalid_mail_setting", message);
        let url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "smtp" | "smtps") && url.has_host());
        let url =
            url.ok_or(invalid("The mail server must be written as smtps://USER@HOST or smtp://USER@HOST:587."))?;
        if url.password().is_some() {
            refuse!(invalid, "password_in_setting", "Passwords are never stored; put it in BOOKDESK_SMTP_PASSWORD.");
        }
        let from = settings.mail_from.as_ref().and_then(|from| from.parse::<Mailbox>().ok());
        let from = from.ok_or(invalid("A mail server needs an address to send from; give one with --mail-from."))?;
        let from = Mailbox::new(from.name.or(Some(settings.name.clone())), with_ascii_domain(from.email));
        Ok(Some(Self { url, from, connection: None }))
    }

    pub async fn send(&mut self, password: Option<&str>, to: &str, subject: &str, text: &str) -> Result<(), Unsent> {
        let to = to.parse().map_err(|_| Unsent::BadAddress(format!("{to} is not an email address")))?;
        let to = with_ascii_domain(to);
        let message = self.message(&to, subject, text).map_err(|error| Unsent::Deferred(error.to_string()))?;
        let mut connection = match self.connection.take() {
            Some(connection) => connection,
            None => {
                let connected = timeout(CONNECT_TIMEOUT, self.connect(password)).await;
                let connected = connected.unwrap_or_else(|_| Err(anyhow::anyhow!("it did not answer")));
                connected.map_err(|why| Unsent::ServerDown(format!("{}: {why}", self.host())))?
            }
        };
        transmit(&mut connection, &self.from.email, &to, &message).await?;
        self.connection = Some(connection);
        Ok(())
    }

    pub async fn close(self) {
        if let Some(mut connection) = self.connection {
            timeout(CONNECT_TIMEOUT, connection.abort()).await.ok();
        }
    }

    fn host(&self) -> &str {
        self.url.host_str().unwrap_or_default().trim_matches(['[', ']'])
    }

    fn message(&self, to: &Address, subject: &str, text: &str) -> anyhow::Result<Vec<u8>> {
        let id = format!("<{}@{}>", secrets::token()?, self.from.email.domain());
        let message = Message::builder().from(self.from.clone()).to(to.clone().into()).subject(subject);
        Ok(message.message_id(Some(id)).header(ContentType::TEXT_PLAIN).body(text.to_owned())?.formatted())
    }

    /// Notices say who has which book, so they go unencrypted only to this machine.
    async fn connect(&self, password: Option<&str>) -> anyhow::Result<AsyncSmtpConnection> {
        let hello = ClientId::Domain(self.from.email.domain().to_owned());
        let tls = || TlsParameters::new(self.host().to_owned());
        let (usual_port, tls_at_once, tls_after_hello) = match self.url.scheme() {
            "smtps" => (SUBMISSIONS_PORT, Some(tls()?), None),
            _ if crate::http_client::is_local(self.host()) => (SMTP_PORT, None, None),
            _ => (SUBMISSION_PORT, None, Some(tls()?)),
        };
        let server = (self.host(), self.url.port().unwrap_or(usual_port));
        let mut connection = AsyncSmtpConnection::connect_tokio1(server, None, &hello, tls_at_once, None).await?;
        if let Some(tls) = tls_after_hello {
            connection.starttls(tls, &hello).await?;
        }
        let user = percent_encoding::percent_decode_str(self.url.username()).decode_utf8()?;
        if !user.is_empty() {
            let password = password.ok_or_else(|| anyhow::anyhow!("BOOKDESK_SMTP_PASSWORD is not set"))?;
            connection.auth(DEFAULT_MECHANISMS, &Credentials::new(user.into_owned(), password.to_owned())).await?;
        }
        Ok(connection)
    }
}

async fn transmit(
    server: &mut AsyncSmtpConnection,
    from: &Address,
    to: &Address,
    message: &[u8],
) -> Result<(), Unsent> {
    let mut options = Vec::new();
    if !from.user().is_ascii() || !to.user().is_ascii() {
        if !server.server_info().supports_feature(Extension::SmtpUtfEight) {
            let why = |address| format!("the server can't take the letters in {address} (it lacks SMTPUTF8)");
            return Err(if from.user().is_ascii() {
                Unsent::BadAddress(why(to))
            } else {
                Unsent::ServerDown(why(from))
            });
        }
        options.push(MailParameter::SmtpUtfEight);
    }
    if !message.is_ascii() && server.server_info().supports_feature(Extension::EightBitMime) {
        options.push(MailParameter::Body(MailBodyParameter::EightBitMime));
    }
    let silent = |_| Unsent::ServerDown("the mail server stopped answering".to_owned());
    let deferred = |error: smtp::Error| Unsent::Deferred(error.to_string());
    let sender =
        timeout(REPLY_TIMEOUT, server.command(Mail::new(Some(from.clone()), options))).await.map_err(silent)?;
    // With no status, the server has only closed a connection that it had had enough of.
    sender.map_err(
        |error| if error.status().is_some() { Unsent::ServerDown(error.to_string()) } else { deferred(error) },
    )?;
    let recipient = timeout(REPLY_TIMEOUT, server.command(Rcpt::new(to.clone(), Vec::new()))).await.map_err(silent)?;
    recipient.map_err(|error| match error.status() {
        Some(code) if blames_recipient(code.into(), &error.to_string()) => Unsent::BadAddress(error.to_string()),
        _ => deferred(error),
    })?;
    timeout(REPLY_TIMEOUT, server.command(Data)).await.map_err(silent)?.map_err(deferred)?;
    match timeout(REPLY_TIMEOUT, server.message(message)).await {
        Ok(Ok(_)) => Ok(()),
        Ok(Err(error)) if error.status().is_some() => Err(deferred(error)),
        _ => Err(Unsent::Unconfirmed),
    }
}

/// Servers also wait for the recipient to refuse the sender, to say that they won't relay, or that a quota is spent.
/// So a reply must say that it is about the address, in words or by its enhanced status (RFC 3463).
fn blames_recipient(code: u16, reply: &str) -> bool {
    const OUR_FAULT: &str = "relay|auth|sender|sending|outgoing|quota|limit|too many|exceeded|spam|blocked|tls";
    const NO_SUCH_ADDRESS: &str = "user|mailbox|recipient|address|account|unknown|no such|not exist|not found";
    let reply = without_addresses(&reply.to_lowercase());
    let says = |phrases: &str| phrases.split('|').any(|phrase| reply.contains(phrase));
    match reply.split([' ', '#']).find_map(|word| word.strip_prefix("5.")?.split_once('.')) {
        _ if code < 500 || code == 530 => false,
        Some(("1", "1" | "2" | "3" | "10") | ("2", "1" | "2") | ("6", "7")) if !says("sender") => true,
        _ if says(OUR_FAULT) => false,
        Some(("7", _)) => says("unknown|no such|not exist"),
        Some(("1", "7" | "8") | ("3", _)) => false,
        _ => says(NO_SUCH_ADDRESS),
    }
}

fn without_addresses(reply: &str) -> String {
    reply.split(' ').filter(|word| !word.contains('@')).collect::<Vec<_>>().join(" ")
}

/// A domain in any script has a spelling that every server takes.
fn with_ascii_domain(address: Address) -> Address {
    let domain = idna::domain_to_ascii(address.domain()).ok();
    domain.and_then(|domain| Address::new(address.user(), domain).ok()).unwrap_or(address)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_reply_about_the_address_blames_it() {
        for (code, reply, is_about_it) in [
            (550, "5.1.1 <a@example.org>: Recipient address rejected: User unknown", true),
            (550, "5.4.1 Recipient address rejected: Access denied", true),
            (550, "No such user <author@example.org>", true),
            (553, "5.6.7 Non-ASCII addresses not permitted", true),
            (554, "No such user", true),
            (550, "5.7.1 User unknown", true),
            (550, "5.1.0 <desk@example.org>: Sender address rejected: User unknown in virtual mailbox table", false),
            (550, "Domain example.org has exceeded the max emails per hour", false),
            (550, "Outgoing mail from \"desk@example.org\" has been suspended", false),
            (550, "Must issue a STARTTLS command first", false),
            (550, "No", false),
            (550, "relay not permitted", false),
            (554, "5.7.1 <a@example.org>: Relay access denied", false),
            (550, "5.4.5 Daily user sending quota exceeded", false),
            (550, "Hourly sending limit reached", false),
            (553, "5.1.8 Sender address rejected", false),
            (530, "Must sign in first", false),
            (450, "4.1.1 Try again later", false),
        ] {
            assert_eq!(blames_recipient(code, reply), is_about_it, "{reply}");
        }
    }
}
