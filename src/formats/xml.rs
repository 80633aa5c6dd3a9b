//! What the readers of XML share.

use quick_xml::escape::{resolve_predefined_entity, unescape};
use quick_xml::events::{BytesRef, BytesStart};

/// Empty, if the element lacks it.
pub fn attribute(element: &BytesStart, name: &str) -> String {
    let found = element.attributes().with_checks(false).flatten().find(|attribute| attribute.key.into_inner() == name);
    found.map(|found| unescape(&found.value).unwrap_or_default().into_owned()).unwrap_or_default()
}

/// What `&amp;` or `&#233;` stands for. An unknown entity stays as it was written.
pub fn referred_text(reference: &BytesRef) -> String {
    match reference.resolve_char_ref() {
        Ok(Some(character)) => character.into(),
        _ => resolve_predefined_entity(reference).map_or_else(|| format!("&{};", &**reference), str::to_owned),
    }
}
