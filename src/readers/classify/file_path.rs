//! A path of any system, taken apart. A compressed log goes by the name that it had before.

pub(super) struct FilePath<'a> {
    segments: Vec<&'a str>,
}

fn strip_suffix_in_any_case<'a>(text: &'a str, suffix: &str) -> Option<&'a str> {
    let (start, end) = text.split_at_checked(text.len().checked_sub(suffix.len())?)?;
    end.eq_ignore_ascii_case(suffix).then_some(start)
}

impl<'a> FilePath<'a> {
    pub fn new(path: &'a str) -> Self {
        let plain =
            strip_suffix_in_any_case(path, ".zst").filter(|it| strip_suffix_in_any_case(it, ".jsonl").is_some());
        Self { segments: plain.unwrap_or(path).split(['/', '\\']).filter(|segment| !segment.is_empty()).collect() }
    }

    pub fn segments(&self) -> &[&'a str] {
        &self.segments
    }

    pub fn name(&self) -> &'a str {
        self.segments.last().unwrap_or(&"")
    }

    /// The name without its last extension.
    pub fn stem(&self) -> &'a str {
        self.name().rsplit_once('.').map_or(self.name(), |(stem, _)| stem)
    }

    /// The name of the folder that holds the file, or of the one `levels` above that.
    pub fn folder(&self, levels: usize) -> Option<&'a str> {
        self.segments.iter().rev().nth(levels + 1).copied()
    }

    pub fn has_extension(&self, extension: &str) -> bool {
        self.name().rsplit_once('.').is_some_and(|(_, own)| own.eq_ignore_ascii_case(extension))
    }

    /// Whether its name says that it holds one record a line.
    pub fn is_log(&self) -> bool {
        self.has_extension("jsonl") || self.has_extension("ndjson")
    }
}

pub(super) fn is_uuid(text: &str) -> bool {
    let is_hex = |group: &str| group.bytes().all(|byte| byte.is_ascii_hexdigit());
    text.split('-').map(str::len).eq([8, 4, 4, 4, 12]) && text.split('-').all(is_hex)
}
