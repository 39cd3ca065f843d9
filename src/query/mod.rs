//! What can be asked of a session: rows, histories, segments, lanes, searches, usage, timing and files. Nothing here changes any evidence.

mod calls;
mod files;
mod items;
mod lane;
mod layout;
mod rows;
mod search;
mod segments;
mod stretches;
mod timing;
mod usage;

pub use calls::read_call;
pub(crate) use layout::Layout;
pub(crate) use rows::{SOLO_PREFIX, WORKFLOW_PREFIX, solo_id};
pub(crate) use segments::ItemLimits;
pub(crate) use usage::UsageTable;

fn owned(text: Option<&str>) -> Option<String> {
    text.map(str::to_owned)
}
