//! What is done to every request and reply: protective headers, a limit on stalled bodies, compression and panics.

use std::time::Duration;

use axum::Router;
use axum::http::{Extensions, HeaderMap, HeaderValue, StatusCode, Version, header};
use axum::response::Response;
use tower_http::compression::{
    CompressionLayer, CompressionLevel, Predicate, predicate::NotForContentType, predicate::SizeAbove,
};
use tower_http::{catch_panic::CatchPanicLayer, set_header::SetResponseHeaderLayer, timeout::RequestBodyTimeoutLayer};

use super::options::Options;

/// No script within a page, and nothing from elsewhere.
const POLICY: &str = "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'self'; img-src 'self'; \
    form-action 'self'; base-uri 'none'; frame-ancestors 'none'";
/// An upload may take any time, as long as it keeps coming.
const STALL: Duration = Duration::from_secs(30);

/// Marks a page that a cookie led to. Compressed, its length could tell another site what is in it (BREACH).
#[derive(Clone)]
pub struct Personal;

pub fn around(router: Router, options: &Options) -> Router {
    let headers = [
        (header::CONTENT_SECURITY_POLICY, Some(POLICY)),
        (header::X_CONTENT_TYPE_OPTIONS, Some("nosniff")),
        (header::REFERRER_POLICY, Some("same-origin")),
        // Libraries' computers are shared.
        (header::CACHE_CONTROL, Some("no-store")),
        (header::STRICT_TRANSPORT_SECURITY, options.is_https().then_some("max-age=31536000")),
    ];
    let retry = |reply: &Response| matches!(reply.status().as_u16(), 429 | 503).then(|| HeaderValue::from(5));
    let is_shared = |_: StatusCode, _: Version, _: &HeaderMap, marks: &Extensions| marks.get::<Personal>().is_none();
    let router = headers.into_iter().fold(router.layer(CatchPanicLayer::new()), |router, (name, value)| {
        router.layer(SetResponseHeaderLayer::if_not_present(name, value.map(HeaderValue::from_static)))
    });
    router
        .layer(SetResponseHeaderLayer::if_not_present(header::RETRY_AFTER, retry))
        .layer(
            CompressionLayer::new()
                .quality(CompressionLevel::Fastest)
                .compress_when(SizeAbove::new(8 << 10).and(NotForContentType::IMAGES).and(is_shared)),
        )
        .layer(RequestBodyTimeoutLayer::new(STALL))
}
