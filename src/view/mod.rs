//! What the model shows: plain data, in the shapes that the TypeScript package hands to its users.
//!
//! Times are epoch milliseconds, and `None` means unknown. Enums and structs may gain members in any release.

/// Declares types that cross the boundary: serialised in camelCase, and mirrored in TypeScript by `typescript.rs`.
macro_rules! shown {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, PartialEq, Hash, serde::Serialize)]
        #[cfg_attr(all(test, not(target_arch = "wasm32")), derive(ts_rs::TS))]
        #[serde(rename_all = "camelCase")]
        #[non_exhaustive]
        $item
    )*};
}

/// Declares the string unions among them.
macro_rules! codes {
    ($($item:item)*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
        #[cfg_attr(all(test, not(target_arch = "wasm32")), derive(ts_rs::TS))]
        #[serde(rename_all = "kebab-case")]
        #[non_exhaustive]
        $item
    )*};
}

mod answers;
mod changes;
mod diagnostic;
mod feed;
mod rows;
mod status;
mod timeline;
#[cfg(all(test, not(target_arch = "wasm32")))]
mod typescript;
mod usage;

pub use answers::*;
pub use changes::*;
pub use diagnostic::*;
pub use feed::*;
pub use rows::*;
pub use status::*;
pub use timeline::*;
pub use usage::*;

/// Epoch milliseconds, or a duration in milliseconds.
pub type Millis = i64;
