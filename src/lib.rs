//! Turns the event streams of AI coding agents into a live model of their subagents.

pub mod view;
