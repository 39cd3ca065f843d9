//! Attributes, which OTLP lists as `{key, value: {stringValue}}` and SDKs write as a plain object.

use crate::event::Text;
use crate::scan::Value;

pub(super) struct Attributes<'a> {
    entries: Vec<(&'a [u8], Value<'a>)>,
    missing: Value<'a>,
}

impl<'a> Attributes<'a> {
    /// Those of a span or of an event.
    pub fn of(holder: Value<'a>) -> Self {
        let attributes = holder.get("attributes");
        let listed = attributes.items().map(|entry| (entry.get("key").tag(), unwrapped(entry.get("value"))));
        let plain = attributes.members().map(|member| (member.raw_key(), member));
        Self { entries: listed.chain(plain).collect(), missing: holder.missing() }
    }

    pub fn get(&self, key: &str) -> Value<'a> {
        self.entries.iter().find(|entry| entry.0 == key.as_bytes()).map_or(self.missing, |entry| entry.1)
    }

    /// The first of these that has a value.
    pub fn first(&self, keys: &[&str]) -> Value<'a> {
        keys.iter().map(|key| self.get(key)).find(|value| value.is_some()).unwrap_or(self.missing)
    }

    /// Those whose key begins with `prefix`, each with the rest of its key.
    pub fn under(&self, prefix: &str) -> impl Iterator<Item = (&'a [u8], Value<'a>)> {
        self.entries.iter().filter_map(|&(key, value)| Some((key.strip_prefix(prefix.as_bytes())?, value)))
    }
}

/// A scalar without its `{stringValue}` or the like. A list or a map stays as it is, for `items` and `field`.
fn unwrapped(value: Value) -> Value {
    match value.members().next() {
        Some(only) if !only.is_object() => only,
        Some(_) => value,
        None if value.is_object() => value.missing(),
        None => value,
    }
}

fn list(value: Value) -> Value {
    value.get("arrayValue").or(value.get("array_value"))
}

fn map(value: Value) -> Value {
    value.get("kvlistValue").or(value.get("kvlist_value"))
}

/// The items of a list, in OTLP's form or in plain JSON.
pub(super) fn items(value: Value) -> impl Iterator<Item = Value> {
    list(value).get("values").items().map(unwrapped).chain(value.items())
}

/// A member of a map, in OTLP's form or in plain JSON.
pub(super) fn field<'a>(value: Value<'a>, key: &str) -> Value<'a> {
    let entry = map(value).get("values").items().find(|entry| entry.get("key").is(key));
    entry.map_or_else(|| value.get(key), |entry| unwrapped(entry.get("value")))
}

/// The value as text, in which OTLP's lists and maps read as plain JSON.
pub(super) fn text(value: Value) -> Text {
    if list(value).or(map(value)).is_some() { Text::derived(plain_json(value), value) } else { Text::of(value) }
}

fn plain_json(value: Value) -> String {
    let written = |value: Value| if value.is_some() { value.json(usize::MAX) } else { "null".into() };
    let member = |entry: Value| format!("{}:{}", written(entry.get("key")), plain_json(unwrapped(entry.get("value"))));
    if list(value).is_some() {
        format!("[{}]", items(value).map(plain_json).collect::<Vec<_>>().join(","))
    } else if map(value).is_some() {
        format!("{{{}}}", map(value).get("values").items().map(member).collect::<Vec<_>>().join(","))
    } else if matches!(value.raw_key(), b"intValue" | b"int_value") {
        value.str().map_or_else(|| written(value), String::from)
    } else {
        written(value)
    }
}
