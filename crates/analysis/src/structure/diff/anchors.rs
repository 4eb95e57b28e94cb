//! Finds fixed points for aligning two sequences, as a patience diff does.

use foldhash::HashMap;

use super::side::{AFTER, BEFORE, SIDES};

/// The indices of the hashes that occur once in each sequence, in the order of the later one.
pub(super) fn unique_in_both(hashes: [&[u64]; 2]) -> Vec<[usize; 2]> {
    #[derive(Default)]
    struct Occurrences {
        counts: [u32; 2],
        index_before: u32,
    }
    let mut found: HashMap<u64, Occurrences> = HashMap::default();
    found.reserve(hashes[BEFORE].len());
    for (index, &hash) in hashes[BEFORE].iter().enumerate() {
        let occurrences = found.entry(hash).or_default();
        occurrences.counts[BEFORE] += 1;
        occurrences.index_before = index as u32;
    }
    for hash in hashes[AFTER] {
        found.get_mut(hash).into_iter().for_each(|occurrences| occurrences.counts[AFTER] += 1);
    }
    let pair = |(after, hash)| {
        let occurrences = found.get(hash).filter(|it| SIDES.iter().all(|&side| it.counts[side] == 1))?;
        Some([occurrences.index_before as usize, after])
    };
    hashes[AFTER].iter().enumerate().filter_map(pair).collect()
}

/// The longest run of pairs that rises on both sides. They must come in the order of the later side.
pub(super) fn longest_increasing(pairs: Vec<[usize; 2]>) -> Vec<[usize; 2]> {
    if pairs.is_sorted_by_key(|pair| pair[BEFORE]) {
        return pairs;
    }
    // For each length, the pair that ends the run of that length which ends lowest.
    let (mut ends, mut previous) = (Vec::<usize>::new(), Vec::with_capacity(pairs.len()));
    for (index, pair) in pairs.iter().enumerate() {
        let length = ends.partition_point(|&end| pairs[end][BEFORE] < pair[BEFORE]);
        previous.push(length.checked_sub(1).map(|shorter| ends[shorter]));
        match ends.get_mut(length) {
            Some(end) => *end = index,
            None => ends.push(index),
        }
    }
    let mut run: Vec<_> =
        std::iter::successors(ends.last().copied(), |&index| previous[index]).map(|index| pairs[index]).collect();
    run.reverse();
    run
}
