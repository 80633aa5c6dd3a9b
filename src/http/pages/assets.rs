//! The style sheet and the icon, which are built in.

use std::sync::LazyLock;

pub const STYLES: &str = concat!(
    include_str!("../assets/base.css"),
    include_str!("../assets/components.css"),
    include_str!("../assets/catalogue.css"),
    include_str!("../assets/staff.css"),
);

pub const ICON: &str = include_str!("../assets/icon.svg");

/// It changes with the file, so that a browser can keep the file for good.
pub static STYLES_ADDRESS: LazyLock<String> =
    LazyLock::new(|| format!("/site.css?{:08x}", crc32fast::hash(STYLES.as_bytes())));
