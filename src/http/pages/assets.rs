//! The style sheet, the script and the icon, which are built in.

use std::sync::LazyLock;

pub const STYLES: &str = concat!(
    include_str!("../assets/base.css"),
    include_str!("../assets/components.css"),
    include_str!("../assets/catalogue.css"),
    include_str!("../assets/staff.css"),
);

pub const ICON: &str = include_str!("../assets/icon.svg");

pub const SCRIPT: &str = include_str!("../assets/suggest.js");

pub static STYLES_ADDRESS: LazyLock<String> = LazyLock::new(|| address("/site.css", STYLES));
pub static SCRIPT_ADDRESS: LazyLock<String> = LazyLock::new(|| address("/suggest.js", SCRIPT));

/// It changes with the file, so that a browser can keep the file for good.
fn address(path: &str, content: &str) -> String {
    format!("{path}?{:08x}", crc32fast::hash(content.as_bytes()))
}
