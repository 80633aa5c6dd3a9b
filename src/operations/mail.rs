//! Sending mail by SMTP. Never called inside a transaction.

use std::time::Duration;

use lettre::message::{Mailbox, header::ContentType};
use lettre::transport::smtp::authentication::Credentials;
use lettre::{AsyncSmtpTransport, AsyncTransport, Message, Tokio1Executor};
use reqwest::Url;

use crate::error::{Refusal, Result, refuse};
use crate::library::Settings;

const TIMEOUT: Duration = Duration::from_secs(20);

/// A mail server as the settings describe it.
pub struct Server {
    url: Url,
    from: Mailbox,
}

pub struct Mailer {
    transport: AsyncSmtpTransport<Tokio1Executor>,
    from: Mailbox,
}

pub enum Unsent {
    /// The server will never take mail for this address.
    Rejected(String),
    /// It may work another time.
    Failed(String),
}

impl Server {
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
        Ok(Some(Self { url, from: Mailbox::new(from.name.or(Some(settings.name.clone())), from.email) }))
    }

    /// Notices say who has which book, so they go unencrypted only to this machine.
    pub async fn connect(self, password: Option<&str>) -> Result<Mailer, String> {
        type Transport = AsyncSmtpTransport<Tokio1Executor>;
        let host = self.url.host_str().unwrap_or_default().trim_matches(['[', ']']);
        let builder = match self.url.scheme() {
            "smtps" => Transport::relay(host),
            _ if crate::web::is_local(host) => Ok(Transport::builder_dangerous(host)),
            _ => Transport::starttls_relay(host),
        };
        let mut builder = builder.map_err(|error| error.to_string())?.timeout(Some(TIMEOUT));
        if let Some(port) = self.url.port() {
            builder = builder.port(port);
        }
        if !self.url.username().is_empty() {
            let password = password.ok_or("BOOKDESK_SMTP_PASSWORD is not set")?;
            builder =
                builder.credentials(Credentials::new(self.url.username().replace("%40", "@"), password.to_owned()));
        }
        let transport: Transport = builder.build();
        // Signing in first keeps a wrong password from looking like a bad address.
        match tokio::time::timeout(TIMEOUT, transport.test_connection()).await {
            Ok(Ok(_)) => Ok(Mailer { transport, from: self.from }),
            Ok(Err(error)) => Err(format!("{host}: {error}")),
            Err(_) => Err(format!("{host} did not answer")),
        }
    }
}

impl Mailer {
    pub async fn send(&self, to: &str, subject: &str, text: &str) -> Result<(), Unsent> {
        let to = to.parse().map_err(|_| Unsent::Rejected(format!("{to} is not an email address")))?;
        let message = Message::builder().from(self.from.clone()).to(Mailbox::new(None, to)).subject(subject);
        let message = message.message_id(None).header(ContentType::TEXT_PLAIN).body(text.to_owned());
        let message = message.map_err(|error| Unsent::Rejected(error.to_string()))?;
        match tokio::time::timeout(TIMEOUT, self.transport.send(message)).await {
            Ok(Ok(_)) => Ok(()),
            Ok(Err(error)) if error.is_permanent() => Err(Unsent::Rejected(error.to_string())),
            Ok(Err(error)) => Err(Unsent::Failed(error.to_string())),
            Err(_) => Err(Unsent::Failed("the mail server stopped answering".to_owned())),
        }
    }
}
