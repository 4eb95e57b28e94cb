//! Spreads the pins along the top and bottom of each box.

use irscope_lists::Lists;

use crate::diagram::Diagram;
use crate::table::{NONE, Table};
use crate::wiring::Wiring;

/// The widest spacing of pins.
const PITCH: f32 = 20.0;
/// A narrower spacing would lose too much by rounding.
const LEAST_WHOLE_PITCH: f32 = 2.0;
/// The space between the outermost pin and the corner, in pitches.
const CORNER_CLEARANCE: f32 = 0.75;

/// The distance of each pin from the middle of its box.
pub fn spread(diagram: &Diagram, wiring: &Wiring, order: &[u32]) -> Table<f32> {
    let heading = headings(wiring, order);
    let mut faces = Lists::by_key(wiring.centre.len(), wiring.pins.iter().map(|pin| pin.face()));
    let mut offsets = Table::filled(0.0, wiring.pins.len());
    let mut numbered = Vec::new();
    for face in faces.ids() {
        let pins = &mut faces[face];
        if pins.len() < 2 {
            continue;
        }
        // Free pins face what they lead to; numbered ones share out the remaining places by number.
        pins.sort_unstable_by_key(|&pin| (heading[pin], pin));
        numbered.extend(pins.iter().filter_map(|&pin| Some((wiring.pins[pin].number?, heading[pin], pin))));
        numbered.sort_unstable();
        let places = pins.iter_mut().filter(|pin| wiring.pins[**pin].number.is_some());
        places.zip(numbered.drain(..)).for_each(|(place, (.., pin))| *place = pin);

        let last = (pins.len() - 1) as f32;
        let middle = pins.iter().position(|&pin| pin == wiring.centre[face]).map_or(last / 2.0, |index| index as f32);
        let half = diagram.boxes[face as usize / 2].width / 2.0;
        for (index, &pin) in pins.iter().enumerate() {
            let steps = index as f32 - middle;
            let pitch = PITCH.min(half / (if steps < 0.0 { middle } else { last - middle } + CORNER_CLEARANCE));
            // Whole offsets let a column line up with the pin exactly.
            offsets[pin] = if pitch < LEAST_WHOLE_PITCH { steps * pitch } else { (steps * pitch.floor()).floor() };
        }
    }
    offsets
}

/// How far to the right each pin's links lead. Those that turn round go outside the others, the nearest outermost.
fn headings(wiring: &Wiring, order: &[u32]) -> Table<i64> {
    let position = Table::positions(order);
    let mut sums = Table::filled((0i64, 0i64), wiring.pins.len());
    for link in wiring.links.iter() {
        let [a, b] = link.ends;
        for (near, far) in [(a, b), (b, a)] {
            if near.pin != NONE && wiring.centre[wiring.pins[near.pin].face()] != near.pin {
                let step = i64::from(position[far.column]) - i64::from(position[near.column]);
                let heading =
                    if near.above == far.above { step.signum() * 2 * order.len() as i64 - step } else { step };
                let (sum, count) = &mut sums[near.pin];
                *sum += heading;
                *count += 1;
            }
        }
    }
    sums.iter().map(|&(sum, count)| sum / count.max(1)).collect()
}
