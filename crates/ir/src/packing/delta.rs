//! Spells some bytes as pieces of the bytes before them. LZ4 alone looks back only 64 KiB, which is a small graph.

use serde::{Deserialize, Serialize};

/// A piece is looked up by its first so many bytes.
const PROBE: usize = 16;
/// A piece that goes on where the last one left off may be this short.
const SHORTEST: usize = 8;

#[derive(Default, Serialize, Deserialize)]
pub struct Delta {
    pieces: Vec<Piece>,
    #[serde(with = "serde_bytes")]
    new_bytes: Vec<u8>,
}

/// So many new bytes, and then so many of the base's.
#[derive(Serialize, Deserialize)]
struct Piece {
    new: usize,
    /// How far the base has moved against the result since the last piece.
    shift: isize,
    copied: usize,
}

impl Delta {
    pub fn new(base: &[u8], bytes: &[u8]) -> Self {
        let index = Index::new(base);
        let mut delta = Delta::default();
        let (mut done, mut at, mut offset) = (0, 0, 0);
        while let Some(probe) = bytes[at..].first_chunk() {
            let holds =
                |from: usize, length: usize| base.get(from..).is_some_and(|it| it.starts_with(&probe[..length]));
            let in_step = Some(at.wrapping_add_signed(offset)).filter(|&from| holds(from, SHORTEST));
            let Some(from) = in_step.or_else(|| Some(index.find(probe)).filter(|&from| holds(from, PROBE))) else {
                at += 1;
                continue;
            };
            let before =
                base[..from].iter().rev().zip(bytes[done..at].iter().rev()).take_while(|(a, b)| a == b).count();
            let after = common_length(&base[from..], &bytes[at..]);
            let shift = from as isize - at as isize - offset;
            delta.pieces.push(Piece { new: at - before - done, shift, copied: before + after });
            delta.new_bytes.extend_from_slice(&bytes[done..at - before]);
            (done, at, offset) = (at + after, at + after, offset + shift);
        }
        delta.new_bytes.extend_from_slice(&bytes[done..]);
        delta
    }

    pub fn apply(&self, base: &[u8]) -> Vec<u8> {
        let (mut bytes, mut new_bytes, mut offset) = (Vec::with_capacity(base.len()), &self.new_bytes[..], 0);
        for piece in &self.pieces {
            let new;
            (new, new_bytes) = new_bytes.split_at(piece.new);
            bytes.extend_from_slice(new);
            offset += piece.shift;
            bytes.extend_from_slice(&base[bytes.len().wrapping_add_signed(offset)..][..piece.copied]);
        }
        bytes.extend_from_slice(new_bytes);
        bytes
    }
}

/// Where some probes stand in the base. A collision only loses a piece.
struct Index {
    places: Vec<u32>,
    bits: u32,
}

impl Index {
    fn new(base: &[u8]) -> Self {
        let bits = (base.len() / PROBE).max(1).ilog2() + 2;
        let mut index = Index { places: vec![0; 1 << bits], bits };
        for (nth, probe) in base.as_chunks().0.iter().enumerate() {
            let slot = index.slot(probe);
            index.places[slot] = (nth * PROBE) as u32;
        }
        index
    }

    fn slot(&self, probe: &[u8; PROBE]) -> usize {
        const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
        let word = u128::from_le_bytes(*probe);
        let folded = (word as u64).wrapping_mul(GOLDEN_RATIO).rotate_left(32) ^ (word >> 64) as u64;
        (folded.wrapping_mul(GOLDEN_RATIO) >> (64 - self.bits)) as usize
    }

    fn find(&self, probe: &[u8; PROBE]) -> usize {
        self.places[self.slot(probe)] as usize
    }
}

fn common_length(a: &[u8], b: &[u8]) -> usize {
    let whole = 8 * a.as_chunks::<8>().0.iter().zip(b.as_chunks().0).take_while(|(a, b)| a == b).count();
    whole + a[whole..].iter().zip(&b[whole..]).take_while(|(a, b)| a == b).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edited_bytes_come_back_and_cost_little_more_than_their_edits() {
        let mut random = fastrand::Rng::with_seed(1);
        for round in 0..300 {
            let (letters, length) = ([1, 2, 255][round % 3], random.usize(..3000));
            let base: Vec<u8> = (0..length).map(|_| random.u8(..letters)).collect();
            let (mut bytes, edits) = (base.clone(), random.usize(..6));
            for _ in 0..edits {
                let start = random.usize(..=bytes.len());
                let end = (start + random.usize(..40)).min(bytes.len());
                bytes.splice(start..end, (0..random.usize(..20)).map(|_| random.u8(..)));
            }
            let delta = Delta::new(&base, &bytes);
            assert_eq!(delta.apply(&base), bytes);
            assert!(delta.new_bytes.len() <= (edits + 1) * 100, "round {round}");
        }
    }
}
