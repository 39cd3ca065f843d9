//! Turns the event streams of AI coding agents into a live model of their subagents.
//!
//! This is the core of the `swarmlens` npm package. It has no clock and does no I/O: give a [`Swarm`] bytes and the
//! time, and read rows or patches from it.
//!
//! ```
//! use swarmlens::view::Status;
//! use swarmlens::{Feed, Options, Swarm};
//!
//! let mut swarm = Swarm::new(Options::default());
//! let start = br#"{"hook_event_name":"SubagentStart","session_id":"s1","agent_id":"a1"}"#;
//! swarm.ingest(start, Feed::live("hooks"), 1_000)?;
//! assert_eq!(swarm.agent("a1").unwrap().status, Status::Running);
//!
//! // The model names the next time at which a status could change. Here that is after five silent minutes.
//! let deadline = swarm.next_deadline().unwrap();
//! swarm.advance(deadline);
//! assert_eq!(swarm.agent("a1").unwrap().status, Status::Stalled);
//! # Ok::<(), swarmlens::MemoryLimit>(())
//! ```

mod collections;
mod derive;
mod event;
mod facts;
mod hash;
mod holds;
mod identity;
mod isolation;
mod journal;
mod losses;
mod mark;
mod options;
mod parser;
mod prices;
mod publish;
mod query;
mod readers;
mod saved;
mod scan;
mod swarm;
pub mod view;
#[cfg(target_arch = "wasm32")]
#[doc(hidden)]
pub mod wasm;

pub use isolation::{FilteredContext, PhaseRules, filter_context, validate_result};
pub use options::{
    Feed, Grouping, Options, Paging, ParentState, Price, PriceList, PriceVariant, Replay, SaveOptions, UsageQuery,
};
pub use query::read_call;
pub use readers::{Format, otlp_to_json};
pub use saved::RestoreError;
pub use swarm::{MemoryLimit, Swarm, entry_text};

#[cfg(fuzzing)]
#[doc(hidden)]
pub use saved::with_header;
#[cfg(fuzzing)]
#[doc(hidden)]
pub use scan::oracle::{agrees_with_serde_json, frames_the_same_in_chunks};
