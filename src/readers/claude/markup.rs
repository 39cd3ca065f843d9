//! The tags in which the client wraps what it writes in the user's name. They look like XML, but are not.

/// The contents of the first element with this name, unless they are blank.
pub(super) fn element<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&*format!("<{name}>"))?;
    Some(rest.split_once(&*format!("</{name}>"))?.0.trim()).filter(|contents| !contents.is_empty())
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
        let (contents, rest) = after.split_once(&*format!("</{name}>"))?;
        Some(Self { name, attributes, contents: contents.trim(), rest })
    }

    pub fn attribute(&self, name: &str) -> Option<&'a str> {
        Some(self.attributes.split_once(&*format!(" {name}=\""))?.1.split_once('"')?.0)
    }
}

pub(super) fn unescape(text: &str) -> String {
    text.replace("&lt;", "<").replace("&gt;", ">").replace("&quot;", "\"").replace("&amp;", "&")
}
