//! The cursor against serde_json, and the framer against itself.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    swarmlens::agrees_with_serde_json(bytes);
    swarmlens::frames_the_same_in_chunks(bytes);
});
