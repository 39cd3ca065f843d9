//! Any body under a true header is refused, or gives a model that can be read and saved again. Saved models are good seeds.
#![no_main]

#[path = "../../tests/support/mirror.rs"]
mod mirror;

use swarmlens::{Options, Paging, SaveOptions, Swarm, with_header};

const NOW: i64 = 1_800_000_000_000;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(mut swarm) = Swarm::restore(&with_header(bytes), Options::default(), NOW) else { return };
    for agent in mirror::Mirror::default().check(&mut swarm).agents {
        assert!(swarm.history(&agent.id, Paging::default()).is_some());
        swarm.lane(&agent.id, i64::MIN..=i64::MAX, 10);
        swarm.timing(&agent.id);
    }
    swarm.all_segments();
    for include_content in [true, false] {
        let mut options = SaveOptions::default();
        options.include_content = include_content;
        assert!(Swarm::restore(&swarm.save(options), Options::default(), NOW).is_ok());
    }
});
