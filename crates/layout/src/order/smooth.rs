//! Draws each bar towards the mean of its neighbours, which brings together what the seed's tree has torn apart.

use super::Problem;
use crate::table::Table;

const ROUNDS: usize = 10;
const STEPS: usize = 4;

/// If most bars have hints, those stay at their hints and the others gather round them.
pub fn smooth(Problem { bars, stubs }: &Problem, order: &mut [u32]) {
    let follows_hints = bars.0.iter().filter(|bar| bar.hint.is_some()).count() * 2 > bars.len();
    let pin = |id: u32| bars[id].hint.filter(|_| follows_hints).map(f64::from);
    let mut key = Table::filled(0.0, order.len());
    for _ in 0..ROUNDS {
        if !follows_hints {
            super::number(order, &mut key);
        }
        for id in (0..STEPS).flat_map(|_| bars.ids()) {
            let mean =
                || stubs[id].iter().fold(key[id], |sum, stub| sum + key[stub.far]) / (stubs[id].len() + 1) as f64;
            key[id] = pin(id).unwrap_or_else(mean);
        }
        super::sort(order, &key);
    }
}
