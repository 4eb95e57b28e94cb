//! The barycentre heuristic, which brings together bars that are linked but far apart in the seed's tree.

use super::problem::{Problem, set_keys, sort_by_keys};
use crate::table::Table;

const ROUNDS: usize = 10;
const STEPS: usize = 4;

/// If most bars have hints, those stay at their hints and the others gather round them.
pub fn smooth(Problem { bars, stubs }: &Problem, order: &mut [u32]) {
    let follows_hints = bars.iter().filter(|bar| bar.hint.is_some()).count() * 2 > bars.len();
    let pin = |id: u32| bars[id].hint.filter(|_| follows_hints).map(f64::from);
    let mut key = Table::filled(0.0, order.len());
    for _ in 0..ROUNDS {
        if !follows_hints {
            set_keys(order, &mut key);
        }
        for id in (0..STEPS).flat_map(|_| bars.ids()) {
            let mean =
                || stubs[id].iter().fold(key[id], |sum, stub| sum + key[stub.far]) / (stubs[id].len() + 1) as f64;
            key[id] = pin(id).unwrap_or_else(mean);
        }
        sort_by_keys(order, &key);
    }
}
