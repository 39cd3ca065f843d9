//! The `{received_at | ts, payload}` wrapper, which a recorder may put around a record of any format.

use crate::event::{Directive, Fact, Header, Sink, When, Who};
use crate::scan::{Value, fields};
use crate::view::DiagnosticCode;

pub(in crate::readers) struct Wrapper<'a> {
    received: Value<'a>,
    /// The record, or its JSON in a string.
    payload: Value<'a>,
}

impl<'a> Wrapper<'a> {
    pub fn of(record: Value<'a>) -> Option<Self> {
        fields!(record, received = "received_at", ts = "ts", payload = "payload");
        let is_wrapper = (received.is_present() || ts.is_present()) && (payload.is_object() || payload.is_string());
        is_wrapper.then(|| Self { received: received.or(ts), payload })
    }

    /// Calls `read` with the record, the time of its receipt, and a sink that gives that time to undated events.
    pub fn open(self, sink: &mut dyn Sink, mut read: impl FnMut(Value, When, &mut dyn Sink) -> bool) -> bool {
        let received = self.received.time().into();
        self.payload.embedded(|payload| read(payload, received, &mut Dated { received, sink }))
    }
}

struct Dated<'s> {
    received: When,
    sink: &'s mut dyn Sink,
}

impl Sink for Dated<'_> {
    fn event(&mut self, header: &Header, who: Who, fact: Fact) {
        match header.when {
            When::Missing => self.sink.event(&Header { when: self.received, ..header.clone() }, who, fact),
            When::Stated(_) | When::Timeless => self.sink.event(header, who, fact),
        }
    }

    fn directive(&mut self, directive: Directive) {
        self.sink.directive(directive);
    }

    fn problem(&mut self, code: DiagnosticCode, message: &str) {
        self.sink.problem(code, message);
    }
}

#[cfg(test)]
mod tests {
    use crate::readers::shared::testing::{json, read};

    fn message() -> serde_json::Value {
        json!({"swarmlensEvent": 1, "type": "message", "sessionId": "s", "role": "user", "text": "Hello"})
    }

    #[test]
    fn dates_a_record_that_has_no_time() {
        let events =
            read("log", &[json!({"received_at": 5, "payload": message()}), json!({"ts": 6, "payload": message()})]);
        assert_eq!(events.timed(), [r#"5 s: Prompt "Hello""#, r#"6 s: Prompt "Hello""#]);
        assert_eq!(events.0[0].header.format.producer(), "swarmlens");
    }

    #[test]
    fn leaves_a_record_its_own_time() {
        let mut dated = message();
        dated["at"] = json!(3);
        assert_eq!(read("log", &[json!({"ts": 6, "payload": dated})]).timed(), [r#"3 s: Prompt "Hello""#]);
    }

    #[test]
    fn reads_bare_and_wrapped_records_in_any_mix() {
        let wrapped = json!({"ts": 6, "payload": message()});
        let times = ["6", "-", "6"].map(|time| format!(r#"{time} s: Prompt "Hello""#));
        assert_eq!(read("log", &[wrapped.clone(), message(), wrapped]).timed(), times);
    }

    #[test]
    fn an_entry_finds_its_text_in_the_wrapped_record() {
        for payload in [message(), json!(message().to_string())] {
            assert_eq!(read("log", &[json!({"ts": 6, "payload": payload})]).whole_texts(), ["Hello"]);
        }
    }

    #[test]
    fn a_payload_with_no_time_beside_it_is_no_wrapper() {
        assert_eq!(read("log", &[json!({"payload": message()})]).lines(), ["unclaimed"]);
    }
}
