//! Turns the event streams of AI coding agents into a live model of their subagents.

mod event;
mod hash;
mod readers;
mod scan;
pub mod view;
