//! The swarm as it was at some instant.

use super::{Known, Swarm};
use crate::options::Options;
use crate::view::Millis;

impl Swarm {
    /// The model that the records dated up to `time` give, judged at `time`. It does not follow this one.
    ///
    /// An undated record may describe an agent that exists by then, and ends none. With a session's id, it shows only that
    /// session, and costs in step with it.
    pub fn at(&mut self, time: Millis, session_id: Option<&str>) -> Self {
        self.refresh();
        let Known { journal, identity, prices, options, .. } = &self.known;
        let streams = match session_id {
            Some(id) => {
                identity.roster.session(id).map(|session| identity.streams_around(journal, session)).unwrap_or_default()
            }
            None => journal.ids().collect(),
        };
        let options = Options { ask_for_names: false, ask_for_verdicts: false, ..options.clone() };
        let known = Known {
            journal: journal.until(time, streams),
            prices: prices.clone(),
            losses: self.known.losses.clone(),
            options,
            now: time,
            ..Known::default()
        };
        let mut past = Self { known, latest_now: time, only: session_id.map(str::to_owned), ..Self::default() };
        past.unfolded.streams.extend(past.known.journal.ids());
        past.charge();
        past
    }
}
