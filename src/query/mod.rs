//! What can be asked of a session: rows, histories, segments, lanes and searches. Nothing here changes any evidence.

mod items;
mod lane;
mod layout;
mod rows;
mod search;
mod segments;

pub(crate) use layout::Layout;
pub(crate) use rows::{SOLO_PREFIX, WORKFLOW_PREFIX, solo_id};
pub(crate) use segments::ItemLimits;

fn owned(text: Option<&str>) -> Option<String> {
    text.map(str::to_owned)
}
