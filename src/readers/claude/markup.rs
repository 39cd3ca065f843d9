//! The tags in which the client wraps what it writes in the user's name. They look like XML, but are not.

/// The contents of the first element with this name, unless they are blank.
pub(super) fn element<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let (_, rest) = split_at_tag(text, "", name)?;
    Some(split_at_tag(rest, "/", name)?.0.trim()).filter(|contents| !contents.is_empty())
}

/// The text before and after the first `<name>`, or with a `slash` the first `</name>`.
fn split_at_tag<'a>(text: &'a str, slash: &str, name: &str) -> Option<(&'a str, &'a str)> {
    memchr::memchr_iter(b'<', text.as_bytes()).find_map(|at| {
        let after = text[at + 1..].strip_prefix(slash)?.strip_prefix(name)?.strip_prefix('>')?;
        Some((&text[..at], after))
    })
}

pub(super) struct Element<'a> {
    pub name: &'a str,
    attributes: &'a str,
    pub contents: &'a str,
    /// The text after it.
    pub rest: &'a str,
}

impl<'a> Element<'a> {
    /// The element that a text begins with.
    pub fn leading(text: &'a str) -> Option<Self> {
        let tag = text.trim_start().strip_prefix('<')?;
        let mut is_quoted = false;
        let (opening, after) = tag.split_once(|c| {
            is_quoted ^= c == '"';
            c == '>' && !is_quoted
        })?;
        let (name, attributes) = opening.split_at(opening.find(' ').unwrap_or(opening.len()));
        let (contents, rest) = split_at_tag(after, "/", name)?;
        Some(Self { name, attributes, contents: contents.trim(), rest })
    }

    pub fn attribute(&self, name: &str) -> Option<&'a str> {
        Some(self.attributes.split_once(&*format!(" {name}=\""))?.1.split_once('"')?.0)
    }
}

pub(super) fn unescape(text: &str) -> String {
    if !text.contains('&') {
        return text.to_owned();
    }
    text.replace("&lt;", "<").replace("&gt;", ">").replace("&quot;", "\"").replace("&amp;", "&")
}
