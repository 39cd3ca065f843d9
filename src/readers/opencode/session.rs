//! Sessions, their messages and the parts of those. Each is sent whole whenever it changes.

use super::tools::{self, Calls};
use super::{error_text, outcome_of, own_ending};
use crate::event::{
    Actor, Cause, CostScope, Ending, Fact, Profile, SessionInfo, StatedCost, Text, Usage, When, Who, Witness,
};
use crate::hash::{Key, KeyMap};
use crate::readers::{COMPACTED, Out, usage_of};
use crate::scan::{Value, fields};
use crate::view::{EntryKind, Millis, Status};

/// The sessions that one source has told of.
#[derive(Default)]
pub(super) struct Sessions(KeyMap<Session>);

#[derive(Default)]
pub(super) struct Session {
    /// For a subagent, the topmost session that it is known to be under.
    top: Option<String>,
    /// The fingerprint of what was last told of it, which most updates repeat.
    described: Key,
    created_at: Option<Millis>,
    /// It is read from its beginning, and has had no prompt yet.
    is_fresh: bool,
    is_working: bool,
    model: Option<String>,
    prompt: Key,
    reply: Reply,
    /// The message that was last seen to be a fork's copy of its origin's.
    copied: Key,
    /// An error that no message has shown yet.
    error: Option<(Status, String)>,
    pub calls: Calls,
}

/// The latest message of the assistant.
#[derive(Default)]
struct Reply {
    id: Key,
    last_text: Option<String>,
    has_calls: bool,
    /// It sums up the conversation for a compaction.
    is_summary: bool,
    is_over: bool,
}

impl Sessions {
    /// A session that nothing has described is taken for a main one.
    pub fn get<'a>(&mut self, id: &'a str, record: Value<'a>) -> (Who<'a>, &mut Session) {
        let session = self.0.entry(Key::of(id)).or_default();
        let top = session.top.clone().map(|top| record.keep(top));
        (top.map_or(Who::main(id), |top| Who::main(top).other(Actor::Global(id))), session)
    }

    /// Notes that a session is a subagent of `parent`. This source or another may have taken it for a main one: one
    /// that began in its middle, or the export of a subagent of its own.
    fn adopt(&mut self, parent: Who, id: &str, out: &mut Out) {
        let top = &mut self.0.entry(Key::of(id)).or_default().top;
        if std::mem::replace(top, parent.session.map(Into::into)).is_none() {
            out.emit(Who::main(id), Fact::PartOf { owner: parent.other(Actor::Global(id)), call: None });
        }
    }

    /// Reads a session's own record. `is_fresh` says that all its messages follow.
    pub fn describe(&mut self, info: Value, is_fresh: bool, out: &mut Out) {
        fields!(info, id = "id", parent = "parentID", title = "title", agent = "agent", folder = "directory");
        let Some(id) = id.str() else { return out.missing_id("an opencode session has no id") };
        let parent = parent.str().map(|parent| self.get(parent, info).0);
        if let Some(parent) = parent {
            self.adopt(parent, id, out);
        }
        let (who, session) = self.get(id, info);
        session.created_at = info.get("time").get("created").time();
        session.is_fresh |= is_fresh;
        let described = Key::of(title.raw()).and(agent.raw());
        if std::mem::replace(&mut session.described, described) == described {
            return;
        }
        let title =
            title.str().filter(|title| !title.starts_with("New session - ") && !title.starts_with("Child session - "));
        let Some(parent) = parent else {
            return out.emit(who, Fact::Session(SessionInfo { title, cwd: folder.str(), permission_mode: None }));
        };
        let (name, named_type) = title.and_then(|title| title.strip_suffix(" subagent)")?.rsplit_once(" (@")).unzip();
        let profile = Profile {
            name: name.or(title),
            agent_type: named_type.or(agent.str()),
            parent: Some(parent.agent).filter(|&parent| parent != Actor::Main),
            ..Profile::default()
        };
        out.emit(who, Fact::Describe(profile));
    }

    pub fn part(&mut self, session: &str, part: Value, out: &mut Out) {
        let (who, session) = self.get(session, part);
        if session.copied == Key::of(part.get("messageID").raw()) {
            return;
        }
        match part.get("type").tag() {
            b"text" => session.text(who, part, out),
            // A part is told again each time that it grows.
            b"reasoning" if part.get("time").get("end").is_some() => out.think(who, part.get("text")),
            b"step-start" | b"reasoning" => out.emit(who, Fact::Alive),
            b"step-finish" => session.count(who, part, out),
            // A command that is run by a subagent has this for its prompt.
            b"subtask" => session.begin_turn(who, part, part.get("prompt"), out),
            b"tool" => {
                session.reply.has_calls = true;
                if let Some(child) = session.calls.read(who, part, out) {
                    self.adopt(who, child, out);
                }
            }
            _ => {}
        }
    }
}

impl Session {
    /// Reads what a message tells before its parts.
    pub fn open_message(&mut self, who: Who, info: Value, out: &mut Out) {
        let (id, created) = (Key::of(info.get("id").raw()), info.get("time").get("created").time());
        if created.is_some() && created < self.created_at {
            self.copied = id;
        } else if info.get("role").is("user") {
            self.prompt = id;
        } else if id != self.reply.id {
            self.reply = Reply { id, is_summary: info.get("summary").is_true(), ..Reply::default() };
            (self.is_working, self.error) = (true, None);
            let model = info.get("modelID").str();
            if model != self.model.as_deref() && !self.reply.is_summary {
                out.emit(who, Fact::Describe(Profile { model, ..Profile::default() }));
            }
            self.model = model.map(Into::into);
        }
    }

    /// Reads what a message tells after its parts.
    pub fn close_message(&mut self, who: Who, info: Value, out: &mut Out) {
        let (id, completed) = (info.get("id"), info.get("time").get("completed"));
        if Key::of(id.raw()) == self.reply.id && completed.is_some() && !self.reply.is_over {
            out.date(completed);
            out.header.record_id = Some(self.reply.id.0);
            self.end_reply(who, info.get("finish"), info.get("error"), out);
            out.header.record_id = None;
            self.reply.is_over = true;
        }
    }

    /// A reply that is no request for tools ends the turn. Some providers give `stop` for one that is.
    pub fn end_reply(&mut self, who: Who, finish: Value, error: Value, out: &mut Out) {
        let (answer, has_calls) = (self.reply.last_text.take(), std::mem::take(&mut self.reply.has_calls));
        let ending = if let Some(outcome) = outcome_of(error) {
            if outcome == Status::Failed {
                out.say(who, EntryKind::Error, error_text(error));
            }
            own_ending(outcome, Some(error_text(error)))
        } else if self.reply.is_summary && !error.is_some() {
            out.say(who, EntryKind::Notice, Text::derived(COMPACTED, finish.missing()));
            return out.emit(who, Fact::Compacted);
        } else if has_calls || error.is_some() || matches!(finish.tag(), b"" | b"tool-calls" | b"unknown") {
            return;
        } else {
            own_ending(Status::Completed, answer.as_deref().map(|answer| Text::derived(answer, finish.missing())))
        };
        self.is_working = false;
        out.emit(who, Fact::End(ending));
    }

    pub fn note_error(&mut self, error: Value) {
        self.error = outcome_of(error).map(|outcome| (outcome, error_text(error).take(usize::MAX).text));
    }

    /// A session goes idle however its turn ended, sometimes before the message that says how, and sometimes with none.
    pub fn go_idle(&mut self, who: Who, record: Value, out: &mut Out) {
        let error = self.error.take();
        if std::mem::take(&mut self.is_working) {
            let ending = match &error {
                Some((outcome, text)) => own_ending(*outcome, Some(Text::derived(text.as_str(), record.missing()))),
                None if who.agent == Actor::Main => Ending::new(Status::Completed, Witness::Runtime),
                None => Ending::new(Status::Completed, Witness::Metadata),
            };
            out.emit(who, Fact::End(ending));
        }
    }

    fn text(&mut self, who: Who, part: Value, out: &mut Out) {
        fields!(part, id = "id", message = "messageID", text = "text", time = "time", synthetic = "synthetic");
        if Key::of(message.raw()) == self.prompt || !time.is_some() {
            if synthetic.is_true() {
                tools::read_notification(who, text, out);
            } else if !part.get("ignored").is_true() {
                self.begin_turn(who, part, text, out);
            }
        } else if time.get("end").is_some() && !self.reply.is_summary {
            out.date(time.get("end"));
            out.header.record_id = Some(Key::of(id.raw()).0);
            out.say(who, EntryKind::Text, Text::of(text));
            out.header.record_id = None;
            self.reply.last_text = text.str().map(Into::into);
        }
    }

    fn begin_turn(&mut self, who: Who, part: Value, prompt: Value, out: &mut Out) {
        let is_first = std::mem::take(&mut self.is_fresh) || who.agent == Actor::Main;
        self.is_working = true;
        out.header.record_id = Some(Key::of(part.get("id").raw()).0);
        out.start(who, if is_first { Cause::Start } else { Cause::Continuation });
        out.say(who, EntryKind::Prompt, Text::of(prompt));
        out.header.record_id = None;
    }

    /// The message and the session state the same counts again.
    fn count(&self, who: Who, step: Value, out: &mut Out) {
        let (id, tokens, model) = (step.get("id").str(), step.get("tokens"), self.model.as_deref());
        let cache = tokens.get("cache");
        let mut usage = usage_of([tokens.get("input"), tokens.get("output"), cache.get("read"), cache.get("write")]);
        // Older versions leave the reasoning in `output`, which their total shows.
        let sum = [usage.input, usage.output, usage.cache_read, usage.cache_write].map(u64::from).iter().sum();
        if tokens.get("total").count().map(u64::from) != Some(sum) {
            usage.output = usage.output.saturating_add(tokens.get("reasoning").count().unwrap_or(0));
        }
        out.emit(who, Fact::Usage(Usage { id, model, aside: self.reply.is_summary, ..usage }));
        // A model whose price opencode does not know costs zero.
        if let Some((id, usd)) = id.zip(step.get("cost").number().filter(|&usd| usd > 0.0)) {
            out.emit(who, Fact::Cost(StatedCost { usd, model, scope: CostScope::Reply(id) }));
        }
    }
}

/// Dates what follows by a time that is earlier than its record.
pub(super) fn date_back(time: Value, out: &mut Out) {
    if let Some(time) = time.time() {
        (out.header.when, out.header.looks_back) = (When::Stated(time), true);
    }
}
