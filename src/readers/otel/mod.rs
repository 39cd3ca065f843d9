//! OpenTelemetry traces.
//!
//! A span is sent when it ends, so it comes before the parent that says whose it is. Each span is therefore told as an
//! [`Actor::Part`](crate::event::Actor::Part) of its parent, and the model follows the chain as far as it has arrived.

mod agent;
mod attributes;
mod claude_code;
mod export;
mod framing;
mod messages;
mod model_call;
mod nesting;
mod protobuf;
mod span;
#[cfg(test)]
mod tests;
mod tool;

pub(crate) use framing::Framing;
pub use protobuf::otlp_to_json;

use crate::event::{Fact, When};
use crate::readers::{Out, Reader};
use crate::scan::{Value, fields};
use nesting::Nesting;
use span::{Kind, Span};

pub(super) fn reader(_source: &str) -> Box<dyn Reader> {
    Box::<Traces>::default()
}

#[derive(Default)]
struct Traces {
    nesting: Nesting,
}

impl Reader for Traces {
    fn read(&mut self, record: Value, out: &mut Out) -> bool {
        let Some(listed) = spans_in(record) else { return false };
        let spans: Vec<Span> = listed.iter().filter_map(|&span| Span::new(span)).collect();
        if spans.len() < listed.len() {
            out.missing_id("a span has no valid trace id or span id");
        }
        self.nesting.note(&spans);
        out.header.looks_back = true;
        for span in &spans {
            out.header.record_id = Some(span.key().0);
            if claude_code::read(span, out) || export::read(span, out) {
                continue;
            }
            self.read_by_conventions(span, out);
        }
        true
    }
}

impl Traces {
    fn read_by_conventions(&mut self, span: &Span, out: &mut Out) {
        if self.nesting.may_have_forgotten(span) {
            out.limit(
                "a span came too long after those inside it, so its tokens may count twice or its turn be missed",
            );
        }
        let is_turn = span.parent.is_none() && self.nesting.has_agent_work(span);
        if is_turn {
            agent::start_turn(span, out);
        }
        match span.kind {
            Kind::Agent => agent::read(span, &self.nesting, out),
            Kind::Tool => tool::read(span, out),
            Kind::ModelCall => model_call::read(span, &mut self.nesting, out),
            Kind::Step | Kind::Other => tell_part(span, None, out),
        }
        if is_turn {
            agent::end_turn(span, out);
        }
    }
}

/// The spans of an OTLP request or of Tempo's form of one, or the record itself if an SDK wrote it as a single span.
fn spans_in(record: Value) -> Option<Vec<Value>> {
    fields!(record, resources = "resourceSpans", snake = "resource_spans", batches = "batches", start = "start_time");
    let scopes_of = |resource| {
        let lists = ["scopeSpans", "scope_spans", "instrumentationLibrarySpans"];
        lists.into_iter().map(move |key| Value::get(resource, key)).find(|list| list.is_array())
    };
    let is_tempo = batches.items().any(|batch| scopes_of(batch).is_some());
    let resources = if is_tempo { batches } else { resources.or(snake) };
    if resources.is_array() {
        let scopes = resources.items().filter_map(scopes_of).flat_map(Value::items);
        return Some(scopes.flat_map(|scope| scope.get("spans").items()).collect());
    }
    let has_id = || record.get("span_id").or(record.get("context").get("span_id")).is_string();
    (start.is_some() && has_id() && record.get("attributes").is_object()).then(|| vec![record])
}

/// Tells that what lies inside the span belongs to whoever the span belongs to.
fn tell_part(span: &Span, call: Option<&str>, out: &mut Out) {
    at(span.start, out).emit(span.as_part(), Fact::PartOf { owner: span.owner(), call });
}

fn at<'o, 's>(when: When, out: &'o mut Out<'s>) -> &'o mut Out<'s> {
    out.header.when = when;
    out
}
