//! Sets of instants.

use crate::collections::sort;
use crate::view::Millis;

/// A start, and an end that is not part of it.
pub(super) type Stretch = (Millis, Millis);

/// In order, apart from each other, and none empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Stretches(Vec<Stretch>);

impl FromIterator<Stretch> for Stretches {
    fn from_iter<I: IntoIterator<Item = Stretch>>(stretches: I) -> Self {
        let mut all: Vec<_> = stretches.into_iter().filter(|(start, end)| start < end).collect();
        sort(&mut all);
        all.dedup_by(|next, last| {
            let joins = next.0 <= last.1;
            if joins {
                last.1 = last.1.max(next.1);
            }
            joins
        });
        Self(all)
    }
}

impl Stretches {
    pub fn iter(&self) -> impl Iterator<Item = Stretch> {
        self.0.iter().copied()
    }

    pub fn length(&self) -> Millis {
        self.iter().map(|(start, end)| end - start).sum()
    }

    /// Its parts between two instants.
    pub fn within(&self, (from, to): Stretch) -> impl Iterator<Item = Stretch> {
        let later = self.0[self.0.partition_point(|&(_, end)| end <= from)..].iter();
        later.take_while(move |&&(start, _)| start < to).map(move |&(start, end)| (start.max(from), end.min(to)))
    }

    pub fn intersection(&self, other: &Self) -> Self {
        other.iter().flat_map(|stretch| self.within(stretch)).collect()
    }

    pub fn without(&self, other: &Self) -> Self {
        let starts = [Millis::MIN].into_iter().chain(other.iter().map(|(_, end)| end));
        self.intersection(&starts.zip(other.iter().map(|(start, _)| start).chain([Millis::MAX])).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn operations_agree_with_those_on_each_instant() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let [a, b] = [(); 2].map(|()| (0..4).map(|_| (rng.i64(0..30), rng.i64(0..30))).collect::<Vec<_>>());
            let has = |set: &[Stretch], at| set.iter().any(|&(start, end)| (start..end).contains(&at));
            let of = |keeps: &dyn Fn(Millis) -> bool| (0..30).filter(|&at| keeps(at)).map(|at| (at, at + 1)).collect();
            let [first, second] = [&a, &b].map(|set| set.iter().copied().collect::<Stretches>());
            assert_eq!(first.intersection(&second), of(&|at| has(&a, at) && has(&b, at)));
            assert_eq!(first.without(&second), of(&|at| has(&a, at) && !has(&b, at)));
            assert_eq!(first.length(), (0..30).filter(|&at| has(&a, at)).count() as Millis);
        }
    }
}
