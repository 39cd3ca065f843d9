//! An agent's messages, and how its runs and turns begin and end.

use crate::event::{Actor, Cause, Ending, Fact, Profile, Text, Who, Witness};
use crate::readers::Out;
use crate::scan::Value;
use crate::view::{EntryKind, Status};

#[derive(Default)]
pub(super) struct Agent {
    /// The text of its latest reply, unless that asked for tools.
    answer: Option<String>,
    /// It has ended, and has been given nothing to do since.
    is_at_rest: bool,
    model: Option<String>,
}

impl Agent {
    pub fn read(&mut self, kind: &[u8], who: Who, data: Value, out: &mut Out) {
        let is_main = who.agent == Actor::Main;
        let stopped = |witness| Ending::new(Status::Stopped, witness);
        let failed = |witness, error| Ending::new(Status::Failed, witness).saying(Text::given(data.get(error)));
        match kind {
            b"subagent.started" if !is_main => {
                out.emit(who, Fact::Describe(profile(data)));
                self.begin(who, out);
            }
            b"user.message" => self.prompt(who, data, out),
            // Each call of the model is a "turn". The first after a rest is one that a notification set off.
            b"assistant.turn_start" if self.is_at_rest => self.begin(who, out),
            b"assistant.turn_start" => out.emit(who, Fact::Alive),
            b"assistant.reasoning" => out.think(who, data.get("content")),
            b"assistant.message" => self.reply(who, data, out),
            b"assistant.turn_end" => {
                if let Some(answer) = self.answer.take() {
                    let result = Text::derived(answer.as_str(), data.missing());
                    self.end(who, Ending::new(Status::Completed, Witness::Itself).saying(Some(result)), out);
                }
            }
            b"session.error" => {
                out.say(who, EntryKind::Error, Text::of(data.get("message")));
                self.end(who, failed(Witness::Itself, "message"), out);
            }
            b"subagent.failed" if !is_main => self.end(who, failed(Witness::Runtime, "error"), out),
            // One that rests in the background is cancelled when its session ends.
            _ if self.is_at_rest => {}
            b"abort" => self.end(who, stopped(Witness::Itself), out),
            b"subagent.completed" | b"session.idle" => {
                let is_stopped = data.get("cancelled").is_true() || data.get("aborted").is_true();
                let completed = Ending::new(Status::Completed, Witness::Runtime);
                self.end(who, if is_stopped { stopped(Witness::Runtime) } else { completed }, out);
            }
            _ => {}
        }
    }

    fn begin(&mut self, who: Who, out: &mut Out) {
        let continues = std::mem::take(&mut self.is_at_rest) && who.agent != Actor::Main;
        out.start(who, if continues { Cause::Continuation } else { Cause::Start });
    }

    fn end(&mut self, who: Who, ending: Ending, out: &mut Out) {
        (self.is_at_rest, self.answer) = (true, None);
        out.emit(who, Fact::End(ending));
    }

    fn prompt(&mut self, who: Who, data: Value, out: &mut Out) {
        let source = data.get("source").tag();
        // The text of a skill is given to the model as a message, and is hidden from the user.
        if source.starts_with(b"skill-") {
            return;
        }
        if self.is_at_rest || who.agent == Actor::Main {
            self.begin(who, out);
        }
        let is_clients = source == b"system" || data.get("isAutopilotContinuation").is_true();
        out.say(who, if is_clients { EntryKind::Notice } else { EntryKind::Prompt }, Text::of(data.get("content")));
    }

    fn reply(&mut self, who: Who, data: Value, out: &mut Out) {
        let (content, model) = (data.get("content"), data.get("model").str());
        if model.is_some() && model != self.model.as_deref() {
            self.model = model.map(Into::into);
            out.emit(who, Fact::Describe(Profile { model, ..Profile::default() }));
        }
        if content.str().is_some() {
            out.say(who, EntryKind::Text, Text::of(content));
        }
        let has_calls = data.get("toolRequests").items().next().is_some();
        self.answer = (!has_calls).then(|| content.str().unwrap_or_default().into());
    }
}

fn profile(data: Value) -> Profile {
    let mode = data.get("executionMode");
    Profile {
        // Versions that have no mode describe the type of agent here, and not its task.
        name: data.get("agentDescription").str().filter(|_| mode.is_some()),
        fallback_name: data.get("agentDisplayName").str(),
        agent_type: data.get("agentType").or(data.get("agentName")).str(),
        model: data.get("model").str(),
        parent: data.get("parentId").str().map(Actor::Global),
        call: data.get("toolCallId").str(),
        background: mode.is("background"),
        ..Profile::default()
    }
}
