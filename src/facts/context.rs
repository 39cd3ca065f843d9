//! What is told of an agent's context, apart from its replies.

use crate::collections::reserve_sparingly;
use crate::event::{Channel, Ranked, Stamp};
use crate::view::Millis;

/// Records of one channel that are this close tell of one compaction.
const COMPACTION_SKEW_MS: Millis = 5_000;

#[derive(Default)]
pub(crate) struct ContextFacts {
    pub limit: Ranked<u32>,
    /// In order.
    compactions: Vec<(Channel, Option<Millis>)>,
}

impl ContextFacts {
    pub fn note_compaction(&mut self, stamp: Stamp) {
        let compaction = (stamp.channel, stamp.firm());
        reserve_sparingly(&mut self.compactions, 1);
        self.compactions.insert(self.compactions.partition_point(|&known| known <= compaction), compaction);
    }

    /// Channels have no id in common for a compaction, so the one that tells the most is believed.
    pub fn compactions(&self) -> u32 {
        let are_one = |a: &(_, Option<Millis>), b: &(_, Option<Millis>)| {
            a.1.zip(b.1).is_some_and(|(first, second)| second - first < COMPACTION_SKEW_MS)
        };
        let channels = self.compactions.chunk_by(|a, b| a.0 == b.0);
        channels.map(|told| told.chunk_by(are_one).count() as u32).max().unwrap_or(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_compaction_counts_once_however_many_records_tell_of_it() {
        let mut context = ContextFacts::default();
        for (channel, time) in
            [(Channel::Record, 90_000), (Channel::Hook, 20_000), (Channel::Record, 1_000), (Channel::Record, 1_002)]
        {
            context.note_compaction(Stamp { channel, ..Stamp::stated(time) });
        }
        assert_eq!(context.compactions(), 2);
    }
}
