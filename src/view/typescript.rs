//! Generates the package's TypeScript types from the Rust ones, and fails when the checked-in copy is stale.

use super::*;
use ts_rs::{Config, TS};

const HEADER: &str = "// Generated from src/view. To update: UPDATE_TYPES=1 cargo test --lib typescript\n";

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
        Snapshot, Session, Agent, AgentKind, Status, Reason, Validation, Tokens, Cost, ModelUsage, Rollup,
        Dispatch, DispatchKind, Phase, Diagnostic, DiagnosticCode, Severity,
        Page<Entry>, Entry, EntryKind, Span, SpanCause, ToolPair, ToolChain, ToolStatus, Item,
        Segment, ParentSegment, SubagentSegment, Attribution, Lane, LaneSpan, LaneCall, Period,
        Notification, MemberActivity, BackfillStatus, NameRequest, AgentResult, ValidationRequest, Outbox,
        Patch, Changes<Agent>,
    ];
    let lines = declarations.lines().map(|line| format!("{}\n", line.trim_end()));
    let generated = HEADER.to_owned() + &lines.collect::<String>();
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/pkg-template/model/rows.ts");
    if std::env::var_os("UPDATE_TYPES").is_some() {
        std::fs::write(path, &generated).unwrap();
    }
    let checked_in = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    assert!(checked_in == generated, "rows.ts is stale. {HEADER}");
}
