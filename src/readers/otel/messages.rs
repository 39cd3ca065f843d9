//! The messages of a span: one attribute that holds a list (GenAI), or one for each field (OpenInference, OpenLLMetry).

use super::attributes::{field, items};
use super::span::Span;
use crate::scan::Value;
use std::collections::BTreeMap;

pub(super) struct Side {
    lists: &'static [&'static str],
    prefixes: [&'static str; 2],
}

pub(super) const INPUT: Side = Side {
    lists: &["gen_ai.input.messages", "pydantic_ai.all_messages"],
    prefixes: ["llm.input_messages.", "gen_ai.prompt."],
};
pub(super) const OUTPUT: Side =
    Side { lists: &["gen_ai.output.messages"], prefixes: ["llm.output_messages.", "gen_ai.completion."] };

#[derive(Default)]
pub(super) struct Message<'a> {
    role: &'a [u8],
    pub texts: Vec<Value<'a>>,
    pub calls_tools: bool,
}

impl<'a> Message<'a> {
    /// Its last text, if it is the user's. Clients put their own context before that.
    pub fn prompt(&self) -> Option<Value<'a>> {
        self.texts.last().copied().filter(|_| self.role == b"user")
    }

    pub fn is_reply(&self) -> bool {
        matches!(self.role, b"assistant" | b"model")
    }
}

pub(super) fn has_any(span: &Span) -> bool {
    [INPUT, OUTPUT].iter().any(|side| {
        span.attributes.first(side.lists).is_some()
            || side.prefixes.iter().any(|prefix| span.attributes.under(prefix).next().is_some())
    })
}

/// Calls `read` with the messages, which may lie in JSON inside a string and then live no longer than the call.
pub(super) fn with_messages(span: &Span, side: &Side, read: &mut dyn FnMut(&[Message])) {
    let list = span.attributes.first(side.lists);
    if list.is_some() {
        return list.embedded(|list| read(&items(list).map(listed).collect::<Vec<_>>()));
    }
    read(&side.prefixes.iter().map(|prefix| flattened(span, prefix)).find(|all| !all.is_empty()).unwrap_or_default());
}

fn listed(message: Value) -> Message {
    let parts = items(field(message, "parts")).filter(|&part| field(part, "type").is("text"));
    let texts = parts.map(|part| field(part, "content")).chain([field(message, "content")]);
    Message {
        role: field(message, "role").tag(),
        texts: texts.filter(|text| !text.tag().is_empty()).collect(),
        calls_tools: items(field(message, "parts")).any(|part| field(part, "type").is("tool_call")),
    }
}

fn flattened<'a>(span: &Span<'a>, prefix: &str) -> Vec<Message<'a>> {
    let mut messages: BTreeMap<u32, Message> = BTreeMap::new();
    for (key, value) in span.attributes.under(prefix) {
        let Some((index, name)) = str::from_utf8(key).ok().and_then(|key| key.split_once('.')) else { continue };
        let Ok(index) = index.parse() else { continue };
        let message = messages.entry(index).or_default();
        let name = name.strip_prefix("message.").unwrap_or(name);
        // OpenInference may give a text twice: as the content, and as one of its parts.
        let is_new = !value.tag().is_empty() && message.texts.last().is_none_or(|last| last.raw() != value.raw());
        message.calls_tools |= name.starts_with("tool_calls.");
        if name == "role" {
            message.role = value.tag();
        } else if is_new && (name == "content" || name.ends_with(".message_content.text")) {
            message.texts.push(value);
        }
    }
    messages.into_values().collect()
}
