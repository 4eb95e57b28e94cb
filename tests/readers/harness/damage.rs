//! Dumps as they should not be: saved in other ways, cut and mutated.

use std::ops::Range;

use fastrand::Rng;
use irscope_read::{Collected, Detail};

use super::graphs::all_facts;
use super::reading::{attempt, complaints, open};

const PUNCTUATION: &[u8] = b"\"\\{}[]()<>-=%!,:;# \n\xc3\x80";
const LONGEST_STRETCH: usize = 12;

/// Overwrites, drops and repeats a few stretches of `bytes`, and sometimes cuts them short.
pub fn mutate(bytes: &[u8], random: &mut Rng) -> Vec<u8> {
    let mut mutant = bytes.to_vec();
    // Other digits leave the syntax whole, and so reach further.
    let only_digits = random.u8(..3) == 0;
    for _ in 0..=random.usize(..3 + bytes.len() / 2000).min(random.usize(..40)) {
        let Some(last_start) = mutant.len().checked_sub(LONGEST_STRETCH) else { break };
        let (at, from) = (random.usize(..=last_start), random.usize(..=last_start));
        let length = random.usize(1..LONGEST_STRETCH);
        match random.u8(..5) {
            _ if only_digits => {
                if let Some(digit) = mutant[at..].iter_mut().find(|byte| byte.is_ascii_digit()) {
                    *digit = random.u8(b'0'..=b'9');
                }
            }
            0 => mutant[at] = random.u8(..),
            // Tags and counts of binary formats are small.
            1 => mutant[at] = random.u8(..12),
            2 => mutant[at] = *random.choice(PUNCTUATION).unwrap(),
            3 => drop(mutant.drain(at..at + length)),
            _ => mutant.copy_within(from..from + length, at),
        }
    }
    if random.u8(..4) == 0 {
        mutant.truncate(random.usize(..=mutant.len()));
    }
    mutant
}

/// Reads and analyses mutants, none of which may cause a panic, and returns how many graphs they gave.
#[must_use = "mutants that give no graph have tested little"]
pub fn graphs_of_mutants(bytes: impl AsRef<[u8]>, rounds: usize) -> usize {
    let mut random = Rng::with_seed(2);
    (0..rounds).map(|_| all_facts(&attempt(mutate(bytes.as_ref(), &mut random), Detail::Full).0).len()).sum()
}

fn sizes(dump: &Collected) -> Vec<usize> {
    dump.graphs().map(|graph| graph.nodes().len()).collect()
}

/// Checks that each of some cuts gives only the first graphs of the whole, and returns each with its complaints.
pub fn cuts(bytes: &[u8], within: Range<usize>, rounds: usize) -> Vec<(usize, String)> {
    let (whole, mut random) = (sizes(&complaints(bytes).0), Rng::with_seed(1));
    let cut = |_| {
        let end = random.usize(within.clone());
        let (dump, said) = complaints(&bytes[..end]);
        assert!(whole.starts_with(&sizes(&dump)), "the cut at byte {end} gives a graph that the whole has not");
        (end, said)
    };
    (0..rounds).map(cut).collect()
}

/// A file cut inside its graphs gives the first of them, and says so.
pub fn check_cuts(bytes: impl AsRef<[u8]>, within: Range<usize>) {
    for (end, said) in cuts(bytes.as_ref(), within, 20) {
        assert!(said.contains("cut short"), "the cut at byte {end} gives {said:?}");
    }
}

/// The ways in which people save a file change no number.
pub fn check_variants(text: &str) {
    let clean = all_facts(&open(text));
    let logged = format!("\n$ run {{it}} [1]\n\x1b[1mwarning:\x1b[0m an \"odd\" line\n{text}\ndone {{ok}}\n");
    let mut variants = vec![text.replace('\n', "\r\n"), logged];
    // Maps are written with their keys sorted.
    variants.extend(serde_json::from_str::<serde_json::Value>(text).map(|json| format!("{json:#}")));
    for variant in variants {
        assert_eq!(all_facts(&open(variant)), clean);
    }
}
