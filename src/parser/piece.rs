//! Parses a whole file for a model that shares no memory with it, as between workers.
//!
//! The encoding follows the layout of the types, so only the same build can read it. It is never stored.

use super::{Expectation, Parser};
use crate::event::Batch;
use crate::options::{Feed, Options};
use serde::{Deserialize, Serialize};

/// What the next `len` bytes of a file gave.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Piece {
    pub batch: Batch,
    pub len: usize,
}

impl Piece {
    pub fn decode(bytes: &[u8]) -> Result<Self, postcard::Error> {
        postcard::from_bytes(bytes)
    }

    fn take_encoded(&mut self) -> Vec<u8> {
        let room = Vec::with_capacity(self.batch.text.len() + 64 * self.batch.items.len());
        let encoded = postcard::to_extend(self, room).expect("every list in a batch knows its length");
        self.batch.clear();
        encoded
    }
}

pub(crate) struct PieceParser {
    parser: Parser,
    expectation: Expectation,
    piece: Piece,
}

impl PieceParser {
    pub fn new(feed: Feed, options: &Options) -> Self {
        let expectation = Expectation { format: feed.format, optional: feed.optional };
        Self { parser: Parser::new(feed.source, 0, options), expectation, piece: Piece::default() }
    }

    pub fn push(&mut self, bytes: &[u8]) -> Vec<u8> {
        self.parser.push(bytes, self.expectation, &mut self.piece.batch);
        self.piece.len = bytes.len();
        self.piece.take_encoded()
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.parser.finish(self.expectation, &mut self.piece.batch);
        self.piece.len = 0;
        self.piece.take_encoded()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Swarm;

    const LOG: &str = concat!(
        r#"{"hook_event_name":"SubagentStart","session_id":"s","agent_id":"a","agent_type":"Explore"}"#,
        "\nnoise\n",
        r#"{"hook_event_name":"SubagentStop","session_id":"s","agent_id":"a","last_assistant_message":"Déjà"}"#,
    );

    fn told(mut swarm: Swarm) -> String {
        swarm.end("log", 0);
        serde_json::to_string(&swarm.take_patch()).unwrap()
    }

    #[test]
    fn pieces_give_the_model_that_their_bytes_give() {
        let (feed, options) = (Feed::history("log"), Options::default());
        let mut direct = Swarm::new(options.clone());
        direct.ingest(LOG.as_bytes(), feed, 0).unwrap();
        let expected = told(direct);
        assert!(expected.contains("Déjà") && expected.contains("not-a-record"));
        for len in [1, 100, usize::MAX] {
            let (mut parser, mut swarm) = (PieceParser::new(feed, &options), Swarm::new(options.clone()));
            let mut pieces: Vec<_> = LOG.as_bytes().chunks(len).map(|bytes| parser.push(bytes)).collect();
            pieces.push(parser.finish());
            for piece in pieces {
                swarm.ingest_parsed(Piece::decode(&piece).unwrap(), feed, 0).unwrap();
            }
            assert_eq!(told(swarm), expected);
        }
    }

    #[test]
    fn a_cut_piece_is_an_error() {
        let piece = PieceParser::new(Feed::history("log"), &Options::default()).push(LOG.as_bytes());
        assert!((0..piece.len()).all(|len| Piece::decode(&piece[..len]).is_err()));
    }
}
