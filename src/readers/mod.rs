//! One module for each format: records in, neutral events out. Only these know a producer.

mod claude;

use crate::event::{Actor, Directive, Fact, Header, Sink, Who};
use crate::scan::Value;
use crate::view::DiagnosticCode;

/// Reads one format from one source, and keeps what it must remember between records.
trait Reader {
    /// Says whether the record is of this format. No two formats claim one record, and a reader emits nothing for a
    /// record that it does not claim.
    fn read(&mut self, record: Value, out: &mut Out) -> bool;
}

/// Makes a reader for the source with this name, which for a file is its path.
type NewReader = fn(&str) -> Box<dyn Reader>;

const FORMATS: &[(&str, NewReader)] = &[
    ("claude-transcript", claude::transcript::reader),
    ("claude-hooks", claude::hooks::reader),
    ("claude-stream-json", claude::stream::reader),
];

/// An input format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format(usize);

impl Format {
    /// The format with this name, such as `claude-hooks`.
    pub fn named(name: &str) -> Option<Self> {
        Self::names().position(|known| known == name).map(Self)
    }

    /// The names of all formats.
    pub fn names() -> impl Iterator<Item = &'static str> {
        FORMATS.iter().map(|&(name, _)| name)
    }
}

/// Where a reader puts its events.
struct Out<'s> {
    header: Header,
    sink: &'s mut dyn Sink,
}

impl Out<'_> {
    #[inline(never)]
    fn emit(&mut self, who: Who, fact: Fact) {
        self.sink.event(&self.header, who, fact);
    }

    fn direct(&mut self, directive: Directive) {
        self.sink.directive(directive);
    }

    /// Refuses a record that lacks an id.
    fn missing_id(&mut self, message: &str) {
        self.sink.problem(DiagnosticCode::MissingId, message);
    }
}

impl<'a> Who<'a> {
    fn main(session: &'a str) -> Self {
        Self { session: Some(session), agent: Actor::Main }
    }

    /// Another agent of the same session.
    fn other(self, agent: Actor<'a>) -> Self {
        Self { agent, ..self }
    }
}

/// The readers of one source. Each record goes to the one that claims it.
#[derive(Default)]
pub(crate) struct Readers {
    readers: [Option<Box<dyn Reader>>; FORMATS.len()],
    latest: usize,
}

impl Readers {
    pub fn read(&mut self, source: &str, format: Option<Format>, record: Value, sink: &mut dyn Sink) -> bool {
        let (first, tries) = format.map_or((self.latest, FORMATS.len()), |Format(index)| (index, 1));
        (first..first + tries).map(|index| index % FORMATS.len()).any(|index| {
            let reader = self.readers[index].get_or_insert_with(|| FORMATS[index].1(source));
            let claimed = reader.read(record, &mut Out { header: Header::default(), sink });
            if claimed {
                self.latest = index;
            }
            claimed
        })
    }
}
