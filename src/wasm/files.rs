//! The watcher's questions about files.

use crate::readers::classify;
use serde::Serialize;
use wasm_bindgen::prelude::*;

fn plain(value: &impl Serialize) -> JsValue {
    value.serialize(&serde_wasm_bindgen::Serializer::json_compatible()).unwrap_or_default()
}

#[wasm_bindgen]
pub fn segments_needed(path: &str) -> usize {
    classify::segments_needed(path)
}

#[wasm_bindgen]
pub fn layout_of(path: &str) -> JsValue {
    plain(&classify::layout_of(path))
}

#[wasm_bindgen]
pub fn is_event_source(path: &str, head: &[u8], whole: bool) -> Option<bool> {
    classify::is_event_source(path, head, whole)
}

#[wasm_bindgen]
pub fn owner_of(path: &str, head: &[u8]) -> JsValue {
    plain(&classify::owner_of(path, head))
}

#[wasm_bindgen]
pub fn sessions_in(path: &str, bytes: &[u8]) -> JsValue {
    plain(&classify::sessions_in(path, bytes))
}

#[wasm_bindgen]
pub fn mark(head: &[u8], tail: &[u8]) -> String {
    crate::mark::mark(head, tail)
}
