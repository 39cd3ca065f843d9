//! Text that a reader points to.

use crate::hash::fingerprint;
use crate::scan::{Clip, Limit, Value, fields};
use std::borrow::Cow;

/// Text in a record, decoded only as far as it is needed.
#[derive(Clone, Copy)]
pub(crate) struct Text<'a> {
    /// Where a viewer finds the whole of it.
    whole: Value<'a>,
    shown: Shown<'a>,
}

#[derive(Clone, Copy)]
enum Shown<'a> {
    Value(Value<'a>),
    Data(Value<'a>),
    Plain(&'a str),
}

impl<'a> Text<'a> {
    /// A string or a list of content blocks. Any other value shows as its JSON.
    pub fn of(value: Value<'a>) -> Self {
        Self { whole: value, shown: Shown::Value(value) }
    }

    /// The same, unless the value is absent or null.
    pub fn given(value: Value<'a>) -> Option<Self> {
        value.is_some().then(|| Self::of(value))
    }

    /// A result that is either a string or structured data.
    pub fn result(value: Value<'a>) -> Option<Self> {
        let shown = if value.is_string() { Shown::Value(value) } else { Shown::Data(value) };
        value.is_some().then_some(Self { whole: value, shown })
    }

    /// Text that the reader worked out from `whole`.
    pub fn derived(text: impl Into<Cow<'a, str>>, whole: Value<'a>) -> Self {
        Self {
            whole,
            shown: Shown::Plain(match text.into() {
                Cow::Borrowed(text) => text,
                Cow::Owned(text) => whole.keep(text),
            }),
        }
    }

    /// A tool's input, which shows as its most telling argument.
    pub fn arguments(input: Value<'a>) -> Self {
        fields!(
            input,
            command = "command",
            cmd = "cmd",
            pattern = "pattern",
            file = "file_path",
            camel_file = "filePath",
            notebook = "notebook_path",
            query = "query",
            url = "url",
            about = "description",
            path = "path",
            task = "task",
            message = "message",
            prompt = "prompt",
            question = "question",
            questions = "questions",
            plan = "plan",
        );
        let asked = questions.items().next().map_or(question.or(plan), |first| first.get("question"));
        let telling =
            [command, cmd, pattern, file, camel_file, notebook, query, url, about, path, task, message, prompt, asked];
        let best = telling.iter().find(|argument| argument.is_string());
        Self { whole: input, shown: Shown::Value(*best.unwrap_or(&input)) }
    }

    pub fn part(&self) -> u32 {
        self.whole.part()
    }

    pub fn is_structured(&self) -> bool {
        matches!(self.shown, Shown::Data(_))
    }

    pub fn take(&self, max_bytes: usize) -> Clip {
        Clip::written(|out| self.write(Limit::Bytes(max_bytes), out))
    }

    fn write(&self, limit: Limit, out: &mut String) -> bool {
        match self.shown {
            Shown::Value(value) => value.write_text(limit, out),
            Shown::Data(value) => value.write_json(limit, out),
            Shown::Plain(text) => limit.write(text, out),
        }
    }

    /// Adds its preview to `out`. Returns whether there was more, as there is when it shows one of several arguments.
    pub fn write_preview(&self, out: &mut String) -> bool {
        let has_others = |value: Value| !value.is_object() && self.whole.members().nth(1).is_some();
        self.write(Limit::Preview, out) || matches!(self.shown, Shown::Value(value) if has_others(value))
    }

    pub fn preview(&self) -> Clip {
        Clip::written(|out| self.write_preview(out))
    }

    /// The same for the same text, however it was escaped.
    pub fn fingerprint(&self) -> u64 {
        fingerprint(0, self.take(usize::MAX).text.trim())
    }
}
