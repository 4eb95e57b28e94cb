//! Values that are kept by what they were made from, so that none is ever stale and none has to be cleared.

use std::cell::RefCell;
use std::ops::Deref;

/// The latest few results of one function.
pub struct Memo<K, V> {
    /// The latest first.
    entries: RefCell<Vec<(K, V)>>,
    /// Whether to keep a value that so many later ones stand before.
    keeps: fn(usize, &V) -> bool,
}

impl<K, V> Default for Memo<K, V> {
    /// Keeps only the latest.
    fn default() -> Self {
        Memo::keeping(|age, _| age == 0)
    }
}

impl<K, V> Memo<K, V> {
    pub fn keeping(keeps: fn(age: usize, &V) -> bool) -> Self {
        Memo { entries: RefCell::default(), keeps }
    }
}

impl<K: PartialEq, V: Clone> Memo<K, V> {
    /// `make` must depend on nothing but the key.
    pub fn get(&self, key: K, make: impl FnOnce() -> V) -> V {
        let found = self.entries.borrow().iter().position(|(known, _)| *known == key);
        let value = found.map_or_else(make, |index| self.entries.borrow_mut().remove(index).1);
        let mut entries = self.entries.borrow_mut();
        entries.insert(0, (key, value.clone()));
        let mut ages = 0..;
        entries.retain(|(_, value)| ages.next().is_some_and(|age| (self.keeps)(age, value)));
        value
    }
}

/// A shared value as a key. It keeps the value alive, so that no other can come to have its address.
pub struct ByAddress<P>(pub P);

impl<P: Deref<Target: Sized>> PartialEq for ByAddress<P> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(&*self.0, &*other.0)
    }
}

/// Tells apart the states of a [`Versioned`] value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Revision(u64);

/// A value that cannot change without its revision changing too.
#[derive(Default)]
pub struct Versioned<T> {
    value: T,
    revision: Revision,
}

impl<T> Versioned<T> {
    pub fn new(value: T) -> Self {
        Versioned { value, revision: Revision::default() }
    }

    pub fn revision(&self) -> Revision {
        self.revision
    }

    pub fn change(&mut self) -> &mut T {
        self.revision.0 += 1;
        &mut self.value
    }
}

impl<T> Deref for Versioned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}
