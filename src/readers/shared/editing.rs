//! The tools that read and change files. Clients differ only in the names of the tools and of their arguments.

use super::patch;
use crate::event::{Fact, FileAction, FileUse, Text, Who};
use crate::readers::Out;
use crate::scan::Value;

/// One client's names.
pub(in crate::readers) struct FileTools {
    pub read: &'static str,
    pub write: &'static str,
    pub edit: &'static str,
    /// The arguments for the path, a new file's text, the text to replace and its replacement.
    pub path: &'static str,
    pub content: &'static str,
    pub old: &'static str,
    pub new: &'static str,
}

impl FileTools {
    /// Tells the files that a call reads or changes, and returns whether there are any.
    pub fn tell(&self, who: Who, call: &str, tool: &str, input: Value, out: &mut Out) -> bool {
        if tool == "apply_patch" {
            let text = input.get("patchText").or(input.get("input")).or(input);
            let changes = patch::changes(text.str().unwrap_or_default());
            changes.iter().for_each(|change| change.emit(who, call, text, out));
            return !changes.is_empty();
        }
        let Some(path) = input.get(self.path).str() else { return false };
        let argument = |key| Text::given(input.get(key));
        let (action, old, new) = match tool {
            _ if tool == self.read => (FileAction::Read, None, None),
            _ if tool == self.write => (FileAction::Write, None, argument(self.content)),
            _ if tool == self.edit => (FileAction::Edit, argument(self.old), argument(self.new)),
            _ => return false,
        };
        out.emit(who, Fact::File(FileUse { old, new, ..FileUse::new(call, path, action) }));
        true
    }
}
