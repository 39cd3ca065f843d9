//! AgentMux's `subagent:*` and `dispatch:*` events, in frames or bare, and the records that its service lists.

use crate::event::{
    Actor, Directive, Ending, Fact, Profile, Role, Text, ToolEnd, When, Who, Witness, WorkflowId, WorkflowInfo,
};
use crate::hash::{Key, KeySet, fingerprint};
use crate::readers::{Out, Reader};
use crate::scan::Value;
use crate::view::{EntryKind, Reason, Status, ToolStatus};

pub(super) fn reader(_source: &str) -> Box<dyn Reader> {
    Box::<AgentMux>::default()
}

#[derive(Default)]
struct AgentMux {
    /// The blocks whose old transcripts are being replayed as if they were new.
    replaying: KeySet,
}

/// An event's payload, whose keys are in camel case, or a record, which has the same ones in snake case.
#[derive(Clone, Copy)]
struct Data<'a>(Value<'a>);

impl<'a> Data<'a> {
    fn get(self, snake_case: &str) -> Value<'a> {
        let letters = |key: &'a [u8]| key.iter().filter(|&&byte| byte != b'_').map(u8::to_ascii_lowercase);
        let wanted = || snake_case.bytes().filter(|&byte| byte != b'_');
        self.0.members().find(|member| letters(member.raw_key()).eq(wanted())).unwrap_or(self.0.missing())
    }
}

impl Reader for AgentMux {
    fn read(&mut self, record: Value, out: &mut Out) -> bool {
        let event = if record.get("eventtype").is("rpc") { record.get("data").get("data") } else { record };
        let (name, payload) = (event.get("event").tag(), event.get("data"));
        if payload.is_object() && (name.starts_with(b"subagent:") || name.starts_with(b"dispatch:")) {
            self.event(name, event, Data(payload), out);
        } else if record.get("dispatch_id").is_string() && record.get("parent_block_id").is_present() {
            let name: &[u8] = if record.get("kind").is_some() { b"dispatch:updated" } else { b"subagent:spawned" };
            self.event(name, record, Data(record), out);
        } else if record.get("agent_id").is_string() && record.get("event_type").get("type").is_string() {
            self.event(b"item", record, Data(record), out);
        } else {
            return false;
        }
        true
    }
}

impl AgentMux {
    fn event(&mut self, name: &[u8], event: Value, data: Data, out: &mut Out) {
        if let Some(block) = data.get("parent_block_id").str() {
            out.direct(Directive::Own(block));
            if self.replaying.contains(&Key::of(block)) {
                (out.header.replayed, out.header.when) = (true, When::Timeless);
            }
        }
        let (session, dispatch) = (data.get("session_id").str(), data.get("dispatch_id").str());
        let main = Who { session, agent: Actor::Main };
        let solo = dispatch.and_then(|dispatch| dispatch.strip_prefix("solo:"));
        let workflow = dispatch.filter(|_| solo.is_none()).map(WorkflowId::run);
        let member = || Profile { workflow, role: workflow.map(|_| Role::Member), ..Profile::default() };
        let mut about = |id: Value, tell: &dyn Fn(Who, &mut Out)| match id.str() {
            Some(id) => tell(main.other(Actor::Global(id)), out),
            None => out.missing_id("an AgentMux event has no agent id"),
        };
        let activity = |items: Value, who: Who, out: &mut Out| {
            (out.header.when, out.header.record_id) = (When::Timeless, None);
            out.emit(who, Fact::Describe(member()));
            items.items().for_each(|item| activity_item(who, item, out));
        };
        let agent = data.get("agent_id");
        match name {
            // A spawn is sent again whenever a pane is reopened, so it is no start.
            b"subagent:spawned" => about(agent, &|who, out| {
                let call = data.get("tool_use_id").str();
                let (name, model) = (data.get("display_name").str(), data.get("model").str());
                out.date(data.get("spawned_at"));
                out.emit(who, Fact::Describe(Profile { name, model, call, ..member() }));
                if data.get("spawned_at").is_some() {
                    out.emit(who, Fact::Alive);
                }
                state(who, data, out);
            }),
            b"subagent:named" => about(agent, &|who, out| name_agent(who, data.get("display_name"), out)),
            b"subagent:completed" => about(agent, &|who, out| end(who, Status::Completed, out)),
            b"subagent:abandoned" => {
                data.get("agent_ids").items().for_each(|id| about(id, &|who, out| end(who, Status::Abandoned, out)));
            }
            b"subagent:activity" => about(agent, &|who, out| activity(data.get("events"), who, out)),
            b"dispatch:activity" => data.get("members").items().for_each(|entry| {
                about(entry.get("agentId"), &|who, out| activity(entry.get("events"), who, out));
            }),
            b"item" => about(agent, &|who, out| activity_item(who, event, out)),
            b"dispatch:updated" => match (solo, workflow) {
                (Some(agent), _) => {
                    name_agent(main.other(Actor::Global(agent)), data.get("dispatch_name"), out);
                    state(main.other(Actor::Global(agent)), data, out);
                }
                (_, Some(id)) if session.is_some() => update_workflow(main, id, data, out),
                _ => out.missing_id("an AgentMux dispatch has no id or no session"),
            },
            b"subagent:block_pruned" => match data.get("block_id").str() {
                Some(block) => {
                    self.replaying.remove(&Key::of(block));
                    out.direct(Directive::Prune(block));
                }
                None => out.missing_id("an AgentMux event has no block id"),
            },
            b"subagent:backfill_status" => {
                event.get("scopes").items().for_each(|scope| self.backfill(scope, data.get("status").is("done"), out));
            }
            _ => {}
        }
    }

    /// Overlapping replays begin twice and end once.
    fn backfill(&mut self, scope: Value, done: bool, out: &mut Out) {
        let scope = scope.str().unwrap_or_default();
        let Some(owner) = scope.strip_prefix("block:") else { return };
        let key = Key::of(owner);
        let changed = if done { self.replaying.remove(&key) } else { self.replaying.insert(key) };
        if changed {
            out.direct(Directive::Backfill { owner, done });
        }
    }
}

/// A name says nothing of when its agent was at work.
fn name_agent(who: Who, name: Value, out: &mut Out) {
    let when = std::mem::replace(&mut out.header.when, When::Timeless);
    out.emit(who, Fact::Describe(Profile { name: name.str(), ..Profile::default() }));
    out.header.when = when;
}

fn outcome(data: Data) -> Option<Status> {
    match data.get("status").tag() {
        b"completed" => Some(Status::Completed),
        b"abandoned" => Some(Status::Abandoned),
        _ => None,
    }
}

fn state(who: Who, data: Data, out: &mut Out) {
    out.date(data.get("last_event_at"));
    match outcome(data) {
        Some(outcome) => end(who, outcome, out),
        None if data.get("last_event_at").is_some() => out.emit(who, Fact::Alive),
        None => {}
    }
}

/// `completed` means only that the parent holds a result, which may be an error.
fn end(who: Who, outcome: Status, out: &mut Out) {
    let ending = Ending::new(outcome, Witness::Metadata);
    let reason = if outcome == Status::Abandoned { Reason::ParentEnded } else { ending.reason };
    out.emit(who, Fact::End(Ending { reason, ..ending }));
}

fn update_workflow(main: Who, id: WorkflowId, data: Data, out: &mut Out) {
    out.date(data.get("last_event_at"));
    let info = WorkflowInfo {
        id,
        name: data.get("dispatch_name").str(),
        member_count: data.get("member_count").count(),
        members_done: data.get("members_done").count(),
        outcome: outcome(data),
        ..WorkflowInfo::default()
    };
    out.emit(main, Fact::Workflow(info));
}

/// A solo agent's items are delivered twice, in different envelopes, so each is known by its time and contents.
fn activity_item(who: Who, item: Value, out: &mut Out) {
    let (event, time) = (item.get("event_type"), item.get("timestamp"));
    let agent = if let Actor::Global(agent) = who.agent { agent } else { "" };
    // Items are relayed from a transcript, in batches that can repeat earlier ones.
    (out.header.when, out.header.looks_back) = (time.time().into(), true);
    out.header.record_id = Some(fingerprint(fingerprint(fingerprint(0, agent), time.raw()), event.json(usize::MAX)));
    let content = event.get("content");
    match event.get("type").tag() {
        b"text" if !content.tag().is_empty() => out.say(who, EntryKind::Text, Text::of(content)),
        b"tool_use" => {
            let input = event.get("input").or(event.get("input_summary"));
            out.emit(who, Fact::ToolStart(super::tool_start(item.missing(), event.get("name"), input)));
        }
        b"tool_result" => {
            let status = if event.get("is_error").is_true() { ToolStatus::Error } else { ToolStatus::Ok };
            let output = Text::of(event.get("preview"));
            out.emit(who, Fact::ToolEnd(ToolEnd { id: None, name: None, status, output, implied: false }));
        }
        b"progress" => out.say(who, EntryKind::Text, Text::of(event.get("output"))),
        b"result" => {
            out.emit(who, Fact::Alive);
            out.emit(who, Fact::End(Ending::new(Status::Completed, Witness::Itself).saying(Text::given(content))));
        }
        _ => out.emit(who, Fact::Resume),
    }
}

#[cfg(test)]
mod tests {
    use crate::readers::shared::testing::{json, read};

    fn event(name: &str, data: serde_json::Value) -> serde_json::Value {
        json!({"event": name, "data": data})
    }

    #[test]
    fn an_event_a_frame_and_a_record_tell_the_same() {
        let bare = event(
            "subagent:spawned",
            json!({"agentId": "a", "sessionId": "s", "parentBlockId": "b", "dispatchId": "w"}),
        );
        let framed = json!({"eventtype": "rpc", "data": {"data": bare}});
        let listed = json!({"agent_id": "a", "session_id": "s", "parent_block_id": "b", "dispatch_id": "w"});
        for record in [bare, framed, listed] {
            let expected = ["directive: Own b", "s/global(a): Describe role=Member workflow=w"];
            assert_eq!(read("log", &[record]).lines(), expected);
        }
    }

    #[test]
    fn overlapping_replays_are_one_and_mark_only_their_own_blocks_events() {
        let status =
            |status| json!({"event": "subagent:backfill_status", "scopes": ["block:b"], "data": {"status": status}});
        let end = |block| event("subagent:completed", json!({"agentId": "a", "parentBlockId": block}));
        let events = read("log", &[status("started"), status("started"), end("b"), end("c"), status("done"), end("b")]);
        assert_eq!(events.only(&["Backfill"]), ["directive: Backfill b done=false", "directive: Backfill b done=true"]);
        let ends = events.0.iter().filter(|event| event.line.contains("End"));
        assert_eq!(ends.map(|event| event.header.replayed).collect::<Vec<_>>(), [true, false, false]);
    }

    #[test]
    fn an_item_has_one_id_in_either_envelope() {
        let activity =
            json!({"agentId": "a", "events": [{"timestamp": 5, "event_type": {"type": "text", "content": "Hm"}}]});
        let records =
            [event("dispatch:activity", json!({"members": [activity]})), event("subagent:activity", activity)];
        let events = read("log", &records);
        let ids: Vec<_> = events.0.iter().filter_map(|event| event.header.record_id).collect();
        assert_eq!(ids, [ids[0]; 2]);
    }

    #[test]
    fn one_bad_id_loses_no_other_agents_ending() {
        let events = read("log", &[event("subagent:abandoned", json!({"agentIds": ["", "a"]}))]);
        let refusal = "problem: MissingId an AgentMux event has no agent id";
        assert_eq!(events.lines(), [refusal, "?/global(a): End Abandoned Metadata reason=ParentEnded"]);
    }
}
