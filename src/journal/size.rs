//! What the journal's contents cost in memory, together with all that is derived from them.
//!
//! Deriving is put off until a read, but a model must know that it is full while it is being fed. So each thing that the
//! journal keeps is charged here for the indexes and the state that it will lead to. The `estimate` benchmark holds
//! these figures to the truth.

use super::stream::{Delivery, Event};
use crate::event::{Address, Content, Naming, Said};

/// A list's spare room and an allocation's header, on average.
const fn with_slack(bytes: usize) -> usize {
    bytes + bytes / 8
}

const STREAM: usize = 450;
const AGENT: usize = 2_200;
/// With its main agent, which it has whether or not any event tells of one.
const SESSION: usize = 4_200;
pub(super) const DELIVERY: usize = with_slack(size_of::<(u32, Delivery)>());
/// A record that may be copied, with its place in the index of who holds it.
pub(super) const COPYABLE: usize = 40;

pub(super) fn of_stream(address: &Address) -> usize {
    let names = [&address.session, &address.name].into_iter().flatten().map(|name| 3 * name.len()).sum::<usize>();
    let derived = match address.naming {
        Naming::Session => SESSION,
        Naming::Named | Naming::Part => 0,
        _ => AGENT,
    };
    STREAM + names + derived
}

/// Without its text.
pub(super) fn of_event(content: &Content, naming: Naming) -> usize {
    let derived = match content {
        Content::Start(_) | Content::End { .. } if naming == Naming::Named => AGENT / 2,
        Content::Start(_) | Content::End { .. } => 90,
        Content::Message { .. } => 60,
        Content::ToolStart { spawn: Some(_), .. } => 450,
        Content::ToolStart { .. } | Content::ToolEnd { .. } => 50,
        Content::Usage(_) => 100,
        Content::File { .. } | Content::Compacted | Content::Resume => 16,
        Content::Wait { .. } => 200,
        Content::Describe { profile, .. } => 200 + profile.task.as_ref().map_or(0, |task| task.preview.len()),
        Content::Workflow { report, .. } => {
            500 + report.phases.iter().chain(&report.error).map(|text| 40 + text.len()).sum::<usize>()
        }
        Content::Info { info, .. } => 100 + info.cwd.as_ref().map_or(0, |cwd| cwd.len()),
        Content::PartOf(owner) => 100 + owner.name.as_ref().map_or(0, |name| name.len()),
        _ => 0,
    };
    with_slack(size_of::<Event>()) + derived
}

pub(super) fn of_said(said: &Said) -> usize {
    80 + said.result.as_ref().map_or(0, |result| result.text.len()) + said.error.as_ref().map_or(0, String::len)
}
