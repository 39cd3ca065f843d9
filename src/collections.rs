//! Small containers that several layers share.

use std::collections::BTreeSet;
use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

// The standard sorts add several KB to the wasm for each type that is sorted, and these a tenth of that. They are
// slower on a long list that is nearly in order.
pub(crate) use tiny_sort::stable::{sort, sort_by, sort_by_key};

/// A position in a [`List`], typed so that it cannot be used on another kind of list.
pub(crate) trait Position: Copy {
    fn new(position: usize) -> Self;
    fn get(self) -> usize;
}

/// Declares a [`Position`].
macro_rules! position {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) struct $name(pub u32);

        impl $crate::collections::Position for $name {
            fn new(position: usize) -> Self {
                Self(position as u32)
            }

            fn get(self) -> usize {
                self.0 as usize
            }
        }
    };
}
pub(crate) use position;

/// A list that only grows, indexed by its own type of position.
#[derive(Clone)]
pub(crate) struct List<P, T>(Vec<T>, PhantomData<P>);

impl<P, T> Default for List<P, T> {
    fn default() -> Self {
        Self(Vec::new(), PhantomData)
    }
}

impl<P: Position, T> List<P, T> {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn push(&mut self, item: T) -> P {
        push_sparingly(&mut self.0, item);
        P::new(self.0.len() - 1)
    }

    pub fn get(&self, position: P) -> Option<&T> {
        self.0.get(position.get())
    }

    pub fn positions(&self) -> impl DoubleEndedIterator<Item = P> + use<P, T> {
        (0..self.0.len()).map(P::new)
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.0.iter()
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.0.iter_mut()
    }

    /// Adds default items until there are `len`.
    pub fn grow_to(&mut self, len: usize)
    where
        T: Default,
    {
        if len > self.0.len() {
            let missing = len - self.0.len();
            reserve_sparingly(&mut self.0, missing);
            self.0.resize_with(len, T::default);
        }
    }
}

impl<P: Position, T> Index<P> for List<P, T> {
    type Output = T;
    fn index(&self, position: P) -> &T {
        &self.0[position.get()]
    }
}

impl<P: Position, T> IndexMut<P> for List<P, T> {
    fn index_mut(&mut self, position: P) -> &mut T {
        &mut self.0[position.get()]
    }
}

/// Large items by position, whose memory is given back when they go.
pub(crate) struct Slots<P, T>(List<P, Option<Box<T>>>);

impl<P, T> Default for Slots<P, T> {
    fn default() -> Self {
        Self(List::default())
    }
}

impl<P: Position, T: Default> Slots<P, T> {
    pub fn get(&self, position: P) -> Option<&T> {
        self.0.get(position)?.as_deref()
    }

    pub fn get_or_default(&mut self, position: P) -> &mut T {
        self.0.grow_to(position.get() + 1);
        self.0[position].get_or_insert_default()
    }

    pub fn take(&mut self, position: P) -> Option<Box<T>> {
        self.0[position].take()
    }
}

impl<P: Position, T> Index<P> for Slots<P, T> {
    type Output = T;
    fn index(&self, position: P) -> &T {
        self.0[position].as_ref().expect("a slot is filled before it is used")
    }
}

impl<P: Position, T> IndexMut<P> for Slots<P, T> {
    fn index_mut(&mut self, position: P) -> &mut T {
        self.0[position].as_mut().expect("a slot is filled before it is used")
    }
}

/// Smaller steps would save nothing, beside what the allocator keeps for each block.
const LEAST_GROWTH_BYTES: usize = 48;

/// Makes room in one of the lists that hold most of a model. They grow by a quarter, since doubling wastes a third.
pub(crate) fn reserve_sparingly<T>(list: &mut Vec<T>, more: usize) {
    if list.capacity() - list.len() < more {
        list.reserve_exact(more.max(list.len() / 4).max(LEAST_GROWTH_BYTES / size_of::<T>()));
    }
}

pub(crate) fn push_sparingly<T>(list: &mut Vec<T>, item: T) {
    reserve_sparingly(list, 1);
    list.push(item);
}

/// In order, and each once.
pub(crate) fn distinct<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    sort(&mut items);
    items.dedup();
    items
}

/// Adds an item to a set, or takes it out.
pub(crate) fn keep_if<T: Ord>(set: &mut BTreeSet<T>, item: T, belongs: bool) {
    if belongs {
        set.insert(item);
    } else {
        set.remove(&item);
    }
}

/// A set of values for each key, in order. `V::default()` must be the least value.
pub(crate) struct MultiMap<K, V>(BTreeSet<(K, V)>);

impl<K, V> Default for MultiMap<K, V> {
    fn default() -> Self {
        Self(BTreeSet::new())
    }
}

impl<K: Ord + Copy, V: Ord + Copy + Default> MultiMap<K, V> {
    /// Returns whether the pair is new.
    pub fn insert(&mut self, key: K, value: V) -> bool {
        self.0.insert((key, value))
    }

    /// Returns whether the pair was there.
    pub fn remove(&mut self, key: K, value: V) -> bool {
        self.0.remove(&(key, value))
    }

    pub fn get(&self, key: K) -> impl Iterator<Item = V> + Clone {
        self.0.range((key, V::default())..).take_while(move |(found, _)| *found == key).map(|&(_, value)| value)
    }

    /// Each as often as it has values.
    pub fn keys(&self) -> impl Iterator<Item = K> {
        self.0.iter().map(|&(key, _)| key)
    }

    pub fn has(&self, key: K) -> bool {
        self.get(key).next().is_some()
    }

    /// Removes a key, and returns its values.
    pub fn take(&mut self, key: K) -> Vec<V> {
        let values: Vec<V> = self.get(key).collect();
        for &value in &values {
            self.remove(key, value);
        }
        values
    }

    /// The same, in this map and in one that holds each of its pairs the other way round.
    fn take_with(&mut self, key: K, inverse: &mut MultiMap<V, K>) -> Vec<V>
    where
        K: Default,
    {
        let values = self.take(key);
        for &value in &values {
            inverse.remove(value, key);
        }
        values
    }
}

/// Pairs that are looked up from either side. The defaults must be the least values.
pub(crate) struct Relation<L, R> {
    by_left: MultiMap<L, R>,
    by_right: MultiMap<R, L>,
}

impl<L, R> Default for Relation<L, R> {
    fn default() -> Self {
        Self { by_left: MultiMap::default(), by_right: MultiMap::default() }
    }
}

impl<L: Ord + Copy + Default, R: Ord + Copy + Default> Relation<L, R> {
    /// Returns whether the pair is new.
    pub fn insert(&mut self, left: L, right: R) -> bool {
        self.by_left.insert(left, right) && self.by_right.insert(right, left)
    }

    pub fn by_left(&self) -> &MultiMap<L, R> {
        &self.by_left
    }

    pub fn by_right(&self) -> &MultiMap<R, L> {
        &self.by_right
    }

    /// Removes all the pairs that have this on the left, and returns their other sides.
    pub fn take_left(&mut self, left: L) -> Vec<R> {
        self.by_left.take_with(left, &mut self.by_right)
    }

    pub fn take_right(&mut self, right: R) -> Vec<L> {
        self.by_right.take_with(right, &mut self.by_left)
    }
}

/// Positions that wait to be looked at, each once, in the order in which they were added.
pub(crate) struct Queue<P> {
    order: std::collections::VecDeque<P>,
    queued: Vec<bool>,
}

impl<P> Default for Queue<P> {
    fn default() -> Self {
        Self { order: std::collections::VecDeque::new(), queued: Vec::new() }
    }
}

impl<P: Position> Queue<P> {
    pub fn add(&mut self, position: P) {
        if position.get() >= self.queued.len() {
            self.queued.resize(position.get() + 1, false);
        }
        if !std::mem::replace(&mut self.queued[position.get()], true) {
            self.order.push_back(position);
        }
    }

    pub fn pop(&mut self) -> Option<P> {
        self.order.pop_front().inspect(|position| self.queued[position.get()] = false)
    }

    pub fn is_empty(&self) -> bool {
        self.order.is_empty()
    }

    pub fn first(&self) -> Option<P> {
        self.order.front().copied()
    }

    pub fn has(&self, position: P) -> bool {
        self.queued.get(position.get()) == Some(&true)
    }

    pub fn iter(&self) -> impl Iterator<Item = P> {
        self.order.iter().copied()
    }

    pub fn take(&mut self) -> Vec<P> {
        std::iter::from_fn(|| self.pop()).collect()
    }
}

impl<P: Position> Extend<P> for Queue<P> {
    fn extend<I: IntoIterator<Item = P>>(&mut self, positions: I) {
        positions.into_iter().for_each(|position| self.add(position));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    position!(Place);

    #[test]
    fn a_multimap_keeps_each_key_apart_and_in_order() {
        let mut map = MultiMap::default();
        let new = [(2, 9), (1, 5), (2, 0), (3, 1), (2, 9)].map(|(key, value)| map.insert(key, value));
        assert_eq!(new, [true, true, true, true, false]);
        assert_eq!(map.take(2), [0, 9]);
        assert_eq!([1, 2, 3].map(|key| map.has(key)), [true, false, true]);
    }

    #[test]
    fn a_pair_that_is_taken_from_one_side_leaves_the_other() {
        let mut pairs = Relation::default();
        let new = [(1, 'a'), (1, 'b'), (2, 'b'), (3, 'c'), (1, 'a')].map(|(left, right)| pairs.insert(left, right));
        assert_eq!(new, [true, true, true, true, false]);
        assert_eq!((pairs.take_left(1), pairs.take_right('b')), (vec!['a', 'b'], vec![2]));
        assert!(pairs.by_left().keys().eq([3]) && pairs.by_right().keys().eq(['c']));
    }

    #[test]
    fn a_queue_holds_a_position_once_until_it_is_taken() {
        let mut queue = Queue::default();
        queue.extend([4, 1, 4].map(Place));
        assert_eq!(queue.pop(), Some(Place(4)));
        queue.extend([1, 4].map(Place));
        assert_eq!(queue.take(), [1, 4].map(Place));
    }
}
