//! Tells a source that has grown from one that was rewritten, without reading all of it again.

use xxhash_rust::xxh64::Xxh64;

/// The mark of a source's bytes up to some offset. `head` is the first KiB of them and `tail` the last, or each is all
/// of them if there are fewer. Marks are stored, so this function must never change.
#[allow(dead_code, reason = "only the binding calls it")]
pub(crate) fn mark(head: &[u8], tail: &[u8]) -> String {
    let mut hasher = Xxh64::new(0);
    hasher.update(head);
    hasher.update(tail);
    format!("{:016x}", hasher.digest())
}

#[cfg(test)]
mod tests {
    use super::mark;

    #[test]
    fn is_the_xxh64_of_both_ends() {
        assert_eq!(mark(b"", b""), "ef46db3751d8e999");
        assert_eq!(mark(b"ab", b"c"), "44bc2cf5ad770999");
    }
}
