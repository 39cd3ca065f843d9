//! Both ends of parsing on another thread.

use super::Core;
use super::arguments::{GivenFeed, GivenOptions, read};
use super::failure::Refusal;
use crate::parser::piece::{Piece, PieceParser};
use crate::view::Millis;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub struct FileParser(PieceParser);

#[wasm_bindgen]
impl FileParser {
    #[wasm_bindgen(constructor)]
    pub fn new(feed: JsValue, options: JsValue) -> Result<Self, Refusal> {
        Ok(Self(PieceParser::new(read::<GivenFeed>(feed)?.as_feed(), &read::<GivenOptions>(options)?.0)))
    }

    pub fn push(&mut self, bytes: &[u8]) -> Vec<u8> {
        self.0.push(bytes)
    }

    pub fn finish(self) -> Vec<u8> {
        self.0.finish()
    }
}

#[wasm_bindgen]
impl Core {
    /// Takes what a `FileParser` gave. Returns whether there was room for it.
    pub fn ingest_parsed(&mut self, piece: &[u8], feed: JsValue, now: f64) -> Result<bool, Refusal> {
        let piece = Piece::decode(piece).map_err(|error| Refusal::new("invalid-argument", error))?;
        Ok(self.0.ingest_parsed(piece, read::<GivenFeed>(feed)?.as_feed(), now as Millis).is_ok())
    }
}
