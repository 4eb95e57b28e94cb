//! Which unit of one run is which unit of another.

use foldhash::HashMap;

use crate::ids::UnitId;
use crate::store::Store;
use crate::timeline::Timeline;

/// A name to pair by, and a size that must agree too; `None` where this way of pairing does not apply.
type Key = fn(&Timeline) -> Option<(String, u32)>;

/// Pairs units by name, in the order of the new run. Units that share a name are paired in order, those that began
/// at the same size first.
pub fn pair_units(store: &Store, old: &[UnitId], new: &[UnitId]) -> Vec<[UnitId; 2]> {
    let keys: [Key; 4] = [
        |unit| Some((unit.title().to_owned(), unit.changes().next()?.1.summary.unique)),
        |unit| Some((unit.title().to_owned(), 0)),
        |unit| Some(without_ids(unit.title())).filter(|name| name.contains(char::is_alphabetic)).map(|name| (name, 0)),
        // A bare number names a unit only where nothing else does.
        |unit| {
            (unit.unit.title.is_none() || unit.unit.name.contains(char::is_alphabetic))
                .then(|| (unit.unit.name.clone(), 0))
        },
    ];
    let (mut taken, mut partners) = (vec![false; old.len()], vec![None; new.len()]);
    for key in keys {
        let mut waiting: HashMap<(String, u32), Vec<usize>> = HashMap::default();
        for (index, key) in (0..old.len())
            .rev()
            .filter(|&index| !taken[index])
            .filter_map(|index| Some((index, key(&store.units[old[index]])?)))
        {
            waiting.entry(key).or_default().push(index);
        }
        for (unit, partner) in new.iter().zip(&mut partners).filter(|(_, partner)| partner.is_none()) {
            *partner = key(&store.units[*unit]).and_then(|key| waiting.get_mut(&key)?.pop());
            partner.iter().for_each(|&index| taken[index] = true);
        }
    }
    partners.into_iter().zip(new).filter_map(|(partner, &new)| Some([old[partner?], new])).collect()
}

/// Drops what a compiler makes up anew in each run: numbers that stand alone, addresses and hashes. `f1` and `f2`
/// stay apart.
fn without_ids(name: &str) -> String {
    let is_id = |word: &str| {
        let digits = word.strip_prefix("0x").or(word.strip_prefix('h')).unwrap_or(word);
        word.bytes().all(|byte| byte.is_ascii_digit())
            || digits.len() >= 6
                && digits.bytes().all(|byte| byte.is_ascii_hexdigit())
                && digits.contains(char::is_numeric)
    };
    let words = name.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    words.filter(|word| !is_id(word)).collect::<Vec<_>>().join(" ")
}
