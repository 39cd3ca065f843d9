//! Codex wraps a command that the user types after `!` in a turn, though the model does no work. Its start is like any
//! other, so a main agent's is held until the next record shows which it is.

use crate::event::{Cause, Fact, When, Who};
use crate::readers::Out;
use crate::scan::Value;

#[derive(Clone, Copy)]
pub(super) enum Step {
    /// Part of the user's own command.
    Shell,
    TurnEnd,
    Work,
}

#[derive(Clone, Copy, Default)]
pub(super) enum HeldStart {
    #[default]
    None,
    Since(When),
    InShell(When),
}

pub(super) fn is_users_command(item: Value) -> bool {
    matches!(item.get("source").tag(), b"userShell" | b"user_shell")
}

impl HeldStart {
    pub fn is_held(self) -> bool {
        !matches!(self, Self::None)
    }

    /// Returns whether the record is to be passed over. Any other releases the start.
    pub fn absorbs(&mut self, step: Step, main: Who, out: &mut Out) -> bool {
        match (std::mem::take(self), step) {
            (Self::None, _) => return false,
            (Self::Since(when) | Self::InShell(when), Step::Shell) => *self = Self::InShell(when),
            (Self::InShell(_), Step::TurnEnd) => out.emit(main, Fact::AtPrompt),
            (Self::Since(when) | Self::InShell(when), _) => {
                let header = out.header.clone();
                (out.header.when, out.header.looks_back) = (when, true);
                out.start(main, Cause::Start);
                out.header = header;
                return false;
            }
        }
        true
    }
}
