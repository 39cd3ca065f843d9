//! The stretches of time in which something happened.

use crate::collections::{reserve_sparingly, sort};
use crate::view::{Millis, Period};

/// The longest silence within a period.
pub(super) const GAP_MS: Millis = 60_000;

/// Periods in order, with more than the gap between them.
#[derive(Clone, Default)]
pub(crate) struct Busy(Vec<(Millis, Millis)>);

impl Busy {
    pub fn add(&mut self, start: Millis, end: Millis) {
        if let Some(last) = self.0.last_mut().filter(|last| (last.0..=last.1.saturating_add(GAP_MS)).contains(&start)) {
            last.1 = last.1.max(end);
            return;
        }
        let from = self.0.partition_point(|period| period.1.saturating_add(GAP_MS) < start);
        let to = self.0.partition_point(|period| period.0 <= end.saturating_add(GAP_MS));
        let joined =
            self.0[from..to].iter().fold((start, end), |all, period| (all.0.min(period.0), all.1.max(period.1)));
        reserve_sparingly(&mut self.0, 1);
        self.0.splice(from..to, [joined]);
    }

    pub fn stretches(&self) -> impl Iterator<Item = (Millis, Millis)> {
        self.0.iter().copied()
    }

    pub fn periods(mut stretches: Vec<(Millis, Millis)>) -> Vec<Period> {
        sort(&mut stretches);
        let mut all = Self::default();
        stretches.into_iter().for_each(|(start, end)| all.add(start, end));
        all.stretches().map(|(start, end)| Period { start, end }).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stretches_join_across_a_short_silence_in_any_order() {
        let stretches = [(0, 0), (60_000, 60_000), (120_000, 500_000), (560_001, 560_001), (200_000, 300_000)];
        for first in 0..stretches.len() {
            let mut busy = Busy::default();
            stretches
                .iter()
                .rev()
                .cycle()
                .skip(first)
                .take(stretches.len())
                .for_each(|&(start, end)| busy.add(start, end));
            assert_eq!(busy.0, [(0, 500_000), (560_001, 560_001)]);
        }
    }
}
