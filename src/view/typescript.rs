//! Generates the package's TypeScript types, its unpackers and the manual's page of rows from the Rust types, and fails when a checked-in copy is stale.

use super::*;
use ts_rs::{Config, TS};

const HEADER: &str = "Generated from src/view. To update: UPDATE_TYPES=1 cargo test --lib typescript";

macro_rules! declarations {
    ($($type:ty),* $(,)?) => {{
        let config = Config::new().with_large_int("number");
        [$(format!("\n{}export {}\n", <$type>::docs().unwrap_or_default(), <$type>::decl(&config))),*].concat()
    }};
}

#[test]
fn typescript_types_match_the_rust_ones() {
    #[rustfmt::skip]
    let declarations = declarations![
        Snapshot, Session, Agent, AgentKind, Status, Reason, Attention, AttentionKind, Validation, Tokens, Cost, CostBasis, ModelUsage, Rollup,
        Context, UsageRow, UsageKey, Timing, PersonWait, PersonWaitKind, PathStep,
        FileActivity, FileUse, FileAction, FileConflict, FileEdit, CallRecords, CallTexts,
        Dispatch, DispatchKind, Phase, Diagnostic, DiagnosticCode, Severity,
        Page<Entry>, Entry, EntryKind, Span, SpanCause, ToolPair, ToolChain, ToolStatus, Item,
        Segment, ParentSegment, SubagentSegment, Attribution, Lane, LaneSpan, LaneCall, Period,
        Notification, MemberActivity, BackfillStatus, NameRequest, AgentResult, ValidationRequest, Outbox,
    ];
    let lines = declarations.lines().map(|line| format!("{}\n", line.trim_end()));
    check("rows.ts", &lines.collect::<String>());
}

/// A patch crosses with each object as the array of its values. An object literal for each type puts the keys back.
#[test]
fn typescript_unpackers_match_the_rust_types() {
    #[rustfmt::skip]
    let declarations = declarations![
        Session, Agent, Dispatch, Diagnostic, Phase, Attention, Validation, Tokens, Cost, ModelUsage, Rollup, Context,
    ];
    let declared: Vec<_> =
        declarations.split("export type ").skip(1).filter_map(|text| text.split_once(" = {")).collect();
    let is_declared = |name: &str| declared.iter().any(|&(known, _)| known == name);
    let mut code = "import type * as rows from \"./rows.js\";\n\nexport type Packed = any[];\n".to_owned();
    for (name, body) in &declared {
        code += &format!("\nexport const unpack{name} = (row: Packed): rows.{name} => Object.freeze({{\n");
        let fields = body.lines().filter(|line| !line.starts_with(['/', ' '])).filter_map(|line| line.split_once(": "));
        for (at, (key, kind)) in fields.enumerate() {
            let kind = kind.split([',', ' ']).next().unwrap();
            let value = match kind.strip_prefix("Array<").and_then(|item| item.strip_suffix('>')) {
                Some(item) if is_declared(item) => format!("Object.freeze(row[{at}].map(unpack{item}))"),
                Some(_) => format!("Object.freeze(row[{at}])"),
                None if is_declared(kind) => format!("row[{at}] && unpack{kind}(row[{at}])"),
                None => format!("row[{at}]"),
            };
            // An optional member has to be the last, since it leaves no place in the array when it is absent.
            code += &match key.strip_suffix('?') {
                Some(key) => format!("  ...(row.length > {at} && {{ {key}: {value} }}),\n"),
                None => format!("  {key}: {value},\n"),
            };
        }
        code += "});\n";
    }
    check("unpack.ts", &code);
}

/// The manual's reference for the rows is made of the same comments as the types.
#[test]
fn the_manuals_rows_match_the_rust_types() {
    #[rustfmt::skip]
    let declarations = declarations![
        Snapshot, Session, Agent, Attention, Rollup, Context, Tokens, Cost, ModelUsage, Validation, Dispatch, Phase, Entry, Diagnostic,
    ];
    let mut page = format!("<!-- {HEADER} -->\n\n# Rows\n\n{ROWS_INTRODUCTION}\n");
    for commented in declarations.split("/**").skip(1) {
        let (comment, code) = commented.split_once("*/").unwrap();
        let comment = comment.lines().map(|line| line.trim_start_matches([' ', '*'])).collect::<Vec<_>>().join(" ");
        let (comment, code) = (comment.trim(), code.trim().trim_end_matches([',', ' ', '}', ';']));
        page += &match code.strip_prefix("export type ").and_then(|rest| rest.split_once(" = ")) {
            Some((name, _)) => format!("\n## {name}\n\n{comment}\n\n| Field | Type | Meaning |\n| --- | --- | --- |\n"),
            None => code
                .split_once(": ")
                .map(|(key, kind)| format!("| `{key}` | `{}` | {comment} |\n", kind.replace('|', "\\|")))
                .unwrap(),
        };
    }
    compare("docs/rows.md", &page);
}

const ROWS_INTRODUCTION: &str = "Times are epoch milliseconds, and null means unknown. \
    [Statuses](statuses.md) explains `Status`, `Reason` and `AttentionKind`, and [cost, time and files](usage.md) the other answers.";

fn check(file: &str, code: &str) {
    compare(&format!("pkg-template/model/{file}"), &format!("// {HEADER}\n{code}"));
}

fn compare(file: &str, generated: &str) {
    let path = format!("{}/{file}", env!("CARGO_MANIFEST_DIR"));
    if std::env::var_os("UPDATE_TYPES").is_some() {
        std::fs::write(&path, generated).unwrap();
    }
    let checked_in = std::fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    assert!(checked_in == generated, "{file} is stale. {HEADER}");
}
