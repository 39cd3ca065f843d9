//! Gemini CLI: the chats that it stores, its JSON stream and its hooks. Its subagents cannot have subagents.

pub(super) mod chat;
pub(super) mod hooks;
pub(super) mod stream;
#[cfg(test)]
mod tests;
mod tools;
