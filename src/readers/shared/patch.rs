//! The patches of `apply_patch`, a tool of several clients: files under headings between `*** Begin Patch` and its end.

use crate::event::{Fact, FileAction, FileUse, Text, Who};
use crate::readers::Out;
use crate::scan::Value;

const BEGIN: &str = "*** Begin Patch";
const END: &str = "*** End Patch";
const MOVE: &str = "*** Move to: ";
const HEADINGS: [(&str, FileAction); 3] = [
    ("*** Add File: ", FileAction::Write),
    ("*** Update File: ", FileAction::Edit),
    ("*** Delete File: ", FileAction::Delete),
];

/// What a patch does to one file.
#[derive(Debug, PartialEq)]
pub(in crate::readers) struct Change<'a> {
    pub path: &'a str,
    pub action: FileAction,
    pub moved_to: Option<&'a str>,
    pub diff: &'a str,
}

impl Change<'_> {
    /// A file that is moved is deleted under its old name, and written under the new. `whole` holds the diff.
    pub fn emit(&self, who: Who, call: &str, whole: Value, out: &mut Out) {
        let diff = (!self.diff.is_empty()).then(|| Text::derived(self.diff, whole));
        let (path, action) = self.moved_to.map_or((self.path, self.action), |path| (path, FileAction::Write));
        if self.moved_to.is_some() {
            out.emit(who, Fact::File(FileUse::new(call, self.path, FileAction::Delete)));
        }
        out.emit(who, Fact::File(FileUse { diff, ..FileUse::new(call, path, action) }));
    }
}

/// The changes of the patch in `text`, which may have a shell's heredoc around it.
pub(in crate::readers) fn changes(text: &str) -> Vec<Change<'_>> {
    let Some((_, patch)) = text.split_once(BEGIN) else { return Vec::new() };
    let mut changes = Vec::new();
    let (mut diff_start, mut line_end) = (0, 0);
    for line in patch.split_inclusive('\n').take_while(|line| !line.starts_with(END)) {
        line_end += line.len();
        let heading = HEADINGS.iter().find_map(|&(heading, action)| Some((line.strip_prefix(heading)?.trim(), action)));
        if let Some((path, action)) = heading {
            changes.push(Change { path, action, moved_to: None, diff: "" });
            diff_start = line_end;
        } else if let Some(change) = changes.last_mut() {
            if let Some(path) = line.strip_prefix(MOVE) {
                (change.moved_to, diff_start) = (Some(path.trim()), line_end);
            } else if !line.starts_with("*** ") {
                change.diff = &patch[diff_start..line_end];
            }
        }
    }
    changes
}

/// The files that some changes are to, as a call's input is shown.
pub(in crate::readers) fn summary<'a>(changes: &[Change], input: Value<'a>) -> Option<Text<'a>> {
    let paths: Vec<_> = changes.iter().map(|change| change.path).collect();
    (!paths.is_empty()).then(|| Text::derived(paths.join(", "), input))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_a_patch_by_file() {
        let patch = "*** Begin Patch\n*** Add File: a.txt\n+one\n*** Update File: b c.txt\n*** Move to: d.txt\n@@\n-x\n+y\n\
                     *** End of File\n*** Delete File: e.txt\n*** End Patch";
        let expected = [
            Change { path: "a.txt", action: FileAction::Write, moved_to: None, diff: "+one\n" },
            Change { path: "b c.txt", action: FileAction::Edit, moved_to: Some("d.txt"), diff: "@@\n-x\n+y\n" },
            Change { path: "e.txt", action: FileAction::Delete, moved_to: None, diff: "" },
        ];
        assert_eq!(changes(patch), expected);
    }

    #[test]
    fn finds_only_the_headings_of_the_patch_itself() {
        let paths = |text| changes(text).iter().map(|change| change.path).collect::<Vec<_>>();
        assert_eq!(paths("apply_patch <<'E'\r\n*** Begin Patch\r\n*** Delete File: a\r\n*** End Patch\r\nE"), ["a"]);
        assert_eq!(paths("*** Begin Patch\n*** Add File: a\n+*** Delete File: b\n *** Delete File: c\n"), ["a"]);
        assert_eq!(paths("*** Begin Patch\n*** End Patch\n*** Delete File: a\n"), [""; 0]);
        assert_eq!(paths("*** Delete File: a\n"), [""; 0]);
    }
}
