mod app_server;
mod exec;
mod hooks;
mod rollout;

const PATCH: &str = "*** Begin Patch\n*** Update File: src/a.rs\n@@\n-x\n+y\n*** Delete File: b.rs\n*** End Patch";
const PATCHED: [&str; 2] =
    [r#"top: File Edit "src/a.rs" call=c1 diff="@@\n-x\n+y\n""#, r#"top: File Delete "b.rs" call=c1"#];

const WAITS: [&str; 3] = ["Wait", "Answered", "Resume"];
const CALLS: [&str; 2] = ["ToolStart", "ToolEnd"];
const LIFE: [&str; 2] = ["Start", "End"];
