//! Any bytes as OTLP's protobuf: nothing panics, and the model depends neither on the chunks nor on the encoding.
#![no_main]

use swarmlens::view::Snapshot;
use swarmlens::{Feed, Options, Swarm, otlp_to_json};

const NOW: i64 = 1_800_000_000_000;
/// A resource with an empty list of spans, which marks the source as protobuf and tells nothing.
const OPENING: &[u8] = b"\x0A\x02\x12\x00";

fn read(bytes: &[u8], chunk_len: usize) -> Snapshot {
    let mut swarm = Swarm::new(Options::default());
    bytes.chunks(chunk_len).for_each(|chunk| swarm.ingest(chunk, Feed::history("traces"), NOW).unwrap());
    swarm.end("traces", NOW);
    swarm.snapshot()
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let source = [OPENING, bytes].concat();
    let whole = read(&source, usize::MAX);
    assert_eq!(read(&source, 1 + bytes.len() % 16), whole);
    // The layers of a model call are weighed within a record, so only one resource must read the same as its JSON.
    let json = otlp_to_json(bytes).filter(|json| json.matches(r#"{"scopeSpans":"#).count() == 1);
    if let Some(json) = json.filter(|_| whole.diagnostics.is_empty()) {
        assert_eq!(read(json.as_bytes(), usize::MAX).agents, whole.agents);
    }
});
