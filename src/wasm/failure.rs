//! What TypeScript needs to tell a refused call from a trap, to explain a trap, and to keep clear of one.

use serde::Serialize;
use std::sync::OnceLock;
use wasm_bindgen::prelude::*;

/// A call that failed and did no harm. It is thrown as a plain object, and becomes a `SwarmError` with this code.
#[derive(Debug, Serialize)]
pub struct Refusal {
    code: &'static str,
    message: String,
}

impl Refusal {
    pub(super) fn new(code: &'static str, cause: impl ToString) -> Self {
        Self { code, message: cause.to_string() }
    }
}

impl From<Refusal> for JsValue {
    fn from(refusal: Refusal) -> Self {
        serde_wasm_bindgen::to_value(&refusal).unwrap_or_else(Self::from)
    }
}

/// An instance is not used again after a panic, so there is one at most.
static PANIC: OnceLock<String> = OnceLock::new();

/// Logs a panic with its stack, and keeps its message for `panic_message`.
#[wasm_bindgen]
pub fn record_panics() {
    std::panic::set_hook(Box::new(|info| {
        PANIC.get_or_init(|| info.to_string());
        console_error_panic_hook::hook(info);
    }));
}

#[wasm_bindgen]
pub fn panic_message() -> Option<String> {
    PANIC.get().cloned()
}

/// No input is known to cause a panic, so the tests of the released wasm cause one through this.
#[wasm_bindgen]
pub fn panic_on_purpose(number: u32) {
    panic!("panic number {number}, on purpose");
}

/// Returns whether this many bytes can be allocated. The memory grows if they are not free, and they are left free.
///
/// They are asked for in several blocks, since what is freed lies between what is still held.
#[wasm_bindgen]
pub fn make_room(bytes: f64) -> bool {
    let mut blocks: [Vec<u8>; 8] = Default::default();
    let block_bytes = bytes as usize / blocks.len();
    let is_made = blocks.iter_mut().all(|block| block.try_reserve_exact(block_bytes).is_ok());
    // An allocation that nothing looks at would be optimised away.
    std::hint::black_box(blocks);
    is_made
}
