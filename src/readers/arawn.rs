//! Arawn's hook contexts, which `hookContext` writes too. They name a subagent, but have no id and no time.

use crate::event::{Actor, Cause, Channel, Ending, Fact, Profile, Text, Who, Witness};
use crate::readers::{Out, Reader};
use crate::scan::Value;
use crate::view::{Millis, Status};

pub(super) fn reader(_source: &str) -> Box<dyn Reader> {
    Box::new(Arawn)
}

struct Arawn;

impl Reader for Arawn {
    fn read(&mut self, record: Value, out: &mut Out) -> bool {
        let context = record.get("payload").or(record);
        let (session, name) = (context.get("parent_session_id"), context.get("subagent_name"));
        let (task, success) = (context.get("task_preview"), context.get("success"));
        // The later engine's contexts have no session either.
        let later = context.get("hook_event").tag();
        let is_later = matches!(later, b"SubagentStart" | b"SubagentStop") && context.get("agent_name").is_present();
        let starts = match context.get("event").tag() {
            _ if is_later => later == b"SubagentStart",
            _ if !session.is_present() && !name.is_present() => return false,
            b"SubagentStarted" => true,
            b"SubagentCompleted" => false,
            b"" if task.is_present() => true,
            b"" if success.is_present() && (name.is_present() || context.get("result_preview").is_present()) => false,
            _ => return false,
        };
        let (session, name) = (session.str(), name.or(context.get("agent_name")).str());
        let Some(name) = name.filter(|_| is_later || session.is_some()) else {
            out.missing_id("an Arawn context has no parent_session_id or no subagent name");
            return true;
        };
        out.header.channel = Channel::Hook;
        out.header.when = record.get("received_at").or(record.get("ts")).or(record.get("timestamp")).time().into();
        let who = Who { session, agent: Actor::Named(name) };
        if starts {
            out.start(who, Cause::Start);
        } else {
            out.emit(who, Fact::End(ending(context)));
        }
        let profile = Profile {
            name: Some(name),
            agent_type: context.get("agent_type").str().or(Some(name)),
            task: Text::given(task.or(context.get("prompt"))),
            background: true,
            ..Profile::default()
        };
        out.emit(who, Fact::Describe(profile));
        true
    }
}

fn ending(context: Value) -> Ending {
    let ending = match context.get("success").bool() {
        Some(true) => Ending::new(Status::Completed, Witness::Runtime),
        Some(false) => Ending::new(Status::Failed, Witness::Runtime),
        None => Ending::new(Status::Completed, Witness::Metadata),
    };
    let said = Text::given(context.get("result_preview").or(context.get("result_summary")));
    Ending { duration: context.get("duration_ms").count().map(Millis::from), ..ending.saying(said) }
}

#[cfg(test)]
mod tests {
    use crate::readers::shared::testing::{json, read, with};

    fn context(fields: serde_json::Value) -> serde_json::Value {
        with(json!({"parent_session_id": "s", "subagent_name": "scout"}), fields)
    }

    #[test]
    fn a_context_with_no_event_is_told_by_its_fields() {
        let end = json!({"success": false, "result_preview": "No map", "duration_ms": 40});
        let events = read("log", &[context(json!({"task_preview": "Look"})), context(end), context(json!({}))]);
        let ending = r#"s/named(scout): End Failed Runtime error="No map" duration=40"#;
        assert_eq!(events.only(&["Start", "End"]), ["s/named(scout): Start Start", ending]);
        assert_eq!(events.lines().last(), Some(&"unclaimed"));
    }

    #[test]
    fn the_later_engine_tells_no_session_and_no_outcome() {
        let events =
            read("log", &[json!({"hook_event": "SubagentStop", "agent_name": "scout", "result_summary": "Seen"})]);
        assert_eq!(events.only(&["End"]), [r#"?/named(scout): End Completed Metadata result="Seen""#]);
    }

    #[test]
    fn a_context_without_its_session_is_refused() {
        let events = read("log", &[context(json!({"event": "SubagentStarted", "parent_session_id": ""}))]);
        assert_eq!(
            events.lines(),
            ["problem: MissingId an Arawn context has no parent_session_id or no subagent name"]
        );
    }
}
