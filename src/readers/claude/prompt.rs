//! Tells what a person or a parent asked for from all else that the client writes in the user's name.

use super::markup::{Element, element};
use crate::event::Text;
use crate::scan::Value;

const RELAYED: &str = "Another Claude session sent a message:";
const CAVEAT: &str = "Caveat: The messages below";
const SKILL_PREAMBLE: &str = "Base directory for this skill: ";
const WORKFLOW_PREAMBLE: &str = "[Workflow harness";
const DIRECTIVE: &str = "Your directive: ";

/// What the text of a `user` line, or of a `UserPromptSubmit` hook, turns out to be.
pub(super) enum UserText<'a> {
    /// It sets the model to work.
    Prompt(Text<'a>),
    /// A local command or a shell escape, as it was typed. The client runs it without the model.
    Command(&'a str),
    /// What such a command printed.
    Output(&'a str),
    /// One or more `<teammate-message>` elements.
    Mail(&'a str),
    /// Nothing but context that the client or an editor added.
    Context,
}

impl<'a> UserText<'a> {
    pub fn of(content: Value<'a>) -> Self {
        if content.is_array() && content.strings().next().is_none() {
            return Self::Prompt(Text::derived(attachments(content), content));
        }
        let may_be_marked = |block: Value| {
            let opening = block.text(RELAYED.len()).text;
            opening.trim_start().starts_with('<') || opening == RELAYED || opening.starts_with(CAVEAT)
        };
        if !content.strings().any(may_be_marked) {
            return Self::Prompt(Text::of(content));
        }
        let text = content.keep(without_context(content));
        let unwrapped = text.strip_prefix(RELAYED).unwrap_or(text);
        let Some(first) = Element::leading(unwrapped) else {
            let is_context = text.is_empty() || text.starts_with(CAVEAT);
            return if is_context { Self::Context } else { Self::Prompt(Text::derived(text, content)) };
        };
        match first.name {
            // The order of the tags is all that tells a skill, which the model carries out, from a local command.
            "command-message" => Self::Prompt(Text::derived(command_line(text), content)),
            "command-name" => Self::Command(content.keep(command_line(text))),
            "bash-input" => Self::Command(content.keep(format!("!{}", first.contents))),
            "user-memory-input" => Self::Command(content.keep(format!("#{}", first.contents))),
            "local-command-stdout" | "local-command-stderr" | "bash-stdout" | "bash-stderr" => {
                let error = Element::leading(first.rest).map(|second| second.contents);
                Self::Output(error.filter(|_| first.contents.is_empty()).unwrap_or(first.contents))
            }
            "teammate-message" if first.attribute("teammate_id").is_some() => Self::Mail(unwrapped),
            _ => Self::Prompt(Text::derived(text, content)),
        }
    }
}

/// The text blocks of `content`, each without the context that it begins with.
fn without_context(content: Value) -> String {
    let is_context = |name: &str| {
        name.starts_with("ide_")
            || name.ends_with("-hook")
            || matches!(name, "system-reminder" | "system_instruction" | "system-instruction" | "local-command-caveat")
    };
    let mut kept = Vec::new();
    for block in content.strings() {
        let whole = block.text(usize::MAX).text;
        let mut rest = whole.as_str();
        while let Some(context) = Element::leading(rest).filter(|element| is_context(element.name)) {
            rest = context.rest;
        }
        kept.extend(Some(rest.trim()).filter(|rest| !rest.is_empty()).map(str::to_owned));
    }
    kept.join("\n")
}

/// A prompt that has no words goes by the kinds of its blocks, such as `[image]`.
fn attachments(content: Value) -> String {
    let kinds = content.items().filter_map(|block| block.get("type").str());
    kinds.map(|kind| format!("[{kind}]")).collect::<Vec<_>>().join(" ")
}

fn command_line(text: &str) -> String {
    let name = element(text, "command-name").or_else(|| element(text, "command-message")).unwrap_or_default();
    let arguments = element(text, "command-args").unwrap_or_default();
    format!("/{} {arguments}", name.trim_start_matches('/')).trim_end().to_owned()
}

/// A subagent's task, out of the words that the client put around it.
pub(super) struct Task<'a> {
    pub text: Text<'a>,
    pub name: Option<&'a str>,
    pub is_teammates: bool,
}

impl<'a> Task<'a> {
    /// A task is written by another agent, so whatever else it looks like, it is only a task.
    pub fn of(content: Value<'a>) -> Self {
        let plain = |text| Self { text, name: None, is_teammates: false };
        let opening = content.text(SKILL_PREAMBLE.len()).text;
        let whole = || content.keep(content.text(usize::MAX).text);
        if opening == SKILL_PREAMBLE {
            let (first, rest) = whole().split_once('\n').unwrap_or_else(|| (whole(), ""));
            let name = first.trim_end().rsplit(['/', '\\']).find(|part| !part.is_empty());
            return Self { name, ..plain(Text::derived(rest.trim(), content)) };
        }
        // A workflow member's task is indented below a line of preamble.
        if opening.starts_with(WORKFLOW_PREAMBLE)
            && let Some((_, task)) = whole().split_once("\n  ")
        {
            return plain(Text::derived(task.replace("\n  ", "\n"), content));
        }
        if opening.starts_with("<fork-boilerplate>")
            && let Some(boilerplate) = Element::leading(whole())
        {
            let rest = boilerplate.rest.trim_start();
            return plain(Text::derived(rest.strip_prefix(DIRECTIVE).unwrap_or(rest), content));
        }
        match UserText::of(content) {
            UserText::Mail(mail) => {
                let name = Element::leading(mail).and_then(|message| message.attribute("summary"));
                Self { text: Text::derived(super::team::bodies(mail), content), name, is_teammates: true }
            }
            UserText::Prompt(text) if content.strings().nth(1).is_some() => plain(text),
            _ => plain(Text::of(content)),
        }
    }
}
