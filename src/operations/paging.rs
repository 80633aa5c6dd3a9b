//! One page of a list.

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Debug, Clone, Copy, Default, Deserialize, JsonSchema, clap::Args)]
pub struct Paging {
    /// The most to list
    #[arg(long, value_name = "N")]
    pub limit: Option<u32>,
    /// How many to skip
    #[arg(long, value_name = "N", default_value_t)]
    #[serde(default)]
    pub offset: u32,
}

impl Paging {
    pub fn first(limit: u32) -> Self {
        Self { limit: Some(limit), offset: 0 }
    }

    /// With this limit, if none was given.
    pub fn or(self, limit: u32) -> Self {
        Self { limit: self.limit.or(Some(limit)), ..self }
    }

    /// How many of a list's first items `cut` needs, as SQL's `LIMIT` takes it.
    pub(crate) fn reach(self) -> i64 {
        self.limit.map_or(-1, |limit| i64::from(self.offset) + i64::from(limit) + 1)
    }

    /// Whether this many of a list's first items are all that `cut` needs.
    pub(crate) fn is_filled_by(self, count: usize) -> bool {
        (0..=count as i64).contains(&self.reach())
    }

    /// Leaves the page's items, and gives whether more followed.
    pub(crate) fn cut<T>(self, items: &mut Vec<T>) -> bool {
        items.drain(..items.len().min(self.offset as usize));
        let length = items.len();
        let limit = self.limit.map_or(usize::MAX, |limit| limit as usize);
        items.truncate(limit);
        length > limit
    }
}
