//! What goes out to the host: patches, notifications, questions and diagnostics.
//!
//! It compares what is derived with what was told before, and changes no evidence.

mod announce;
mod batches;
mod diagnostics;
mod names;
mod patches;
mod runs;

pub(crate) use announce::Announcer;
pub(crate) use diagnostics::{Diagnostics, Splice};
pub(crate) use patches::{Removed, Sent};

use crate::view::{Notification, Outbox};

/// The way out for notifications and questions.
#[derive(Default)]
pub(crate) struct Post {
    pub outbox: Outbox,
    /// Whether anyone takes notifications. Without that, their rows are not built.
    pub listening: bool,
    /// Counts requests for verdicts.
    tickets: u32,
}

impl Post {
    pub fn notify(&mut self, notification: impl FnOnce() -> Notification) {
        if self.listening {
            self.outbox.notifications.push(notification());
        }
    }
}
