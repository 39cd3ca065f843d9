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

mod event;
mod hash;
mod mark;
mod readers;
mod scan;
mod swarm;
pub mod view;
#[cfg(target_arch = "wasm32")]
#[doc(hidden)]
pub mod wasm;

pub use readers::{Format, otlp_to_json};
pub use swarm::{
    Feed, FilteredContext, MemoryLimit, Options, Paging, ParentState, PhaseRules, Price, Replay, Swarm, entry_text,
    filter_context, validate_result,
};

#[cfg(fuzzing)]
#[doc(hidden)]
pub use scan::oracle::{agrees_with_serde_json, frames_the_same_in_chunks};
