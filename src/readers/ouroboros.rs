//! Ouroboros's `execution.subagent.*` events, as objects and as database rows. The root execution is the session.

use crate::event::{Actor, Cause, Channel, Ending, Fact, Profile, Text, Who, Witness};
use crate::hash::{Key, KeySet, fingerprint};
use crate::readers::{Out, Reader};
use crate::scan::Value;
use crate::view::Status;

pub(super) fn reader(_source: &str) -> Box<dyn Reader> {
    Box::<Ouroboros>::default()
}

#[derive(Default)]
struct Ouroboros {
    /// The subagents whose ids do not show that they are.
    children: KeySet,
}

impl Reader for Ouroboros {
    fn read(&mut self, record: Value, out: &mut Out) -> bool {
        let kind = record.get("type").or(record.get("event_type")).tag();
        let (subagent, cycle) = (kind.strip_prefix(b"execution.subagent."), kind.strip_prefix(b"execution.cycle."));
        let Some(step) = subagent.or(cycle) else { return false };
        let Some(id) = record.get("aggregate_id").str() else {
            out.missing_id("an Ouroboros event has no aggregate_id");
            return true;
        };
        out.header.channel = Channel::Record;
        out.header.when = record.get("timestamp").time().into();
        out.header.record_id = record.get("id").str().map(|id| fingerprint(0, id));
        record.get("data").or(record.get("payload")).embedded(|data| {
            if subagent.is_some() {
                self.describe(id, data, out);
                tell(Who::global(id), step, data, out);
            } else if !self.is_child(id) {
                // A child's own cycle ends before its result is judged, so only the root's is read.
                tell(Who::main(id), step, data, out);
            }
        });
        true
    }
}

impl Ouroboros {
    fn is_child(&self, id: &str) -> bool {
        parent_of(id).is_some() || self.children.contains(&Key::of(id))
    }

    fn describe(&mut self, id: &str, data: Value, out: &mut Out) {
        let parent = data.get("parent_execution_id").str();
        let parent = parent.or(parent_of(id));
        if let Some(parent) = parent.filter(|_| data.get("depth").count() > Some(1)) {
            self.remember(parent);
        }
        self.remember(id);
        let root = std::iter::successors(parent, |id| parent_of(id)).last().filter(|root| !self.is_child(root));
        let parent = parent.filter(|_| parent != root).map(Actor::Global);
        let profile = Profile { parent, task: Text::given(data.get("child_ac")), ..Profile::default() };
        out.emit(Who { session: root, agent: Actor::Global(id) }, Fact::Describe(profile));
    }

    fn remember(&mut self, child: &str) {
        if parent_of(child).is_none() {
            self.children.insert(Key::of(child));
        }
    }
}

/// A child's id is `<parent>_child_<index>`.
fn parent_of(id: &str) -> Option<&str> {
    let stem = id.trim_end_matches(|character: char| character.is_ascii_digit());
    stem.strip_suffix("_child_").filter(|parent| !parent.is_empty() && stem.len() < id.len())
}

fn tell(who: Who, step: &[u8], data: Value, out: &mut Out) {
    let outcome = match (step, data.get("validation_passed").bool()) {
        (b"started", _) => return out.start(who, Cause::Start),
        (b"validated", Some(passed)) => {
            return out.emit(who, Fact::Validated { passed, message: Text::of(data.get("validation_message")) });
        }
        (b"completed", _) if data.get("success").bool() != Some(false) => Status::Completed,
        (b"completed" | b"failed", _) => Status::Failed,
        _ => return,
    };
    let error = Text::given(data.get("error_message").or(data.get("error")));
    out.emit(who, Fact::End(Ending { error, ..Ending::new(outcome, Witness::Runtime) }));
}

#[cfg(test)]
mod tests {
    use super::parent_of;
    use crate::readers::shared::testing::{json, read};

    fn event(step: &str, id: &str, data: serde_json::Value) -> serde_json::Value {
        json!({"type": format!("execution.{step}"), "aggregate_id": id, "data": data})
    }

    #[test]
    fn an_id_names_its_parent_only_in_the_full_form() {
        let ids = ["run_child_0_child_12", "run_child_", "_child_1", "run_1"];
        assert_eq!(ids.map(parent_of), [Some("run_child_0"), None, None, None]);
    }

    #[test]
    fn a_grandchild_is_in_the_session_of_the_root() {
        let events = read("log", &[event("subagent.started", "run_child_0_child_1", json!({"child_ac": "Weed"}))]);
        let expected = r#"run/global(run_child_0_child_1): Describe task="Weed" parent=global(run_child_0)"#;
        assert_eq!(events.only(&["Describe"]), [expected]);
    }

    #[test]
    fn a_row_reads_as_the_event_that_it_stores() {
        let data = json!({"success": false, "error_message": "No tools"});
        let row =
            json!({"event_type": "execution.subagent.completed", "aggregate_id": "a", "payload": data.to_string()});
        for record in [row, event("subagent.completed", "a", data)] {
            assert_eq!(read("log", &[record]).only(&["End"]), [r#"?/global(a): End Failed Runtime error="No tools""#]);
        }
    }

    #[test]
    fn only_the_roots_cycles_are_turns() {
        let cycles = ["run", "run_child_0", "odd"].map(|id| event("cycle.completed", id, json!({})));
        let events = read("log", &[&[event("subagent.started", "odd", json!({}))], &cycles[..]].concat());
        assert_eq!(events.only(&["End"]), ["run: End Completed Runtime"]);
    }
}
