//! Solves the flow equations of an irreducible region.
//!
//! States are eliminated one by one, cheapest first. The chance of leaving a state is always a sum of its other edges
//! and never 1 minus its own, so the smallest exits keep their precision (Grassmann, Taksar and Heyman, 1985).

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::mem::take;

use foldhash::fast::FixedState;

use super::{SATURATION, saturate};

/// Elimination stops after this many updates, and so many more for each edge. Iteration does the rest.
const BASE_WORK: usize = 4_000_000;
const WORK_PER_EDGE: usize = 8;
const MAX_SWEEPS: usize = 400;
const TOLERANCE: f64 = 1e-14;

/// A fixed seed keeps the order of sums, and so the last digits, the same in every run.
type Edges = std::collections::HashMap<u32, f64, FixedState>;

#[derive(Clone, Default)]
struct State {
    inflow: f64,
    /// The chance of leaving the region.
    leak: f64,
    outgoing: Edges,
    /// Once the state is eliminated, the edges that it had then.
    incoming: Edges,
    is_eliminated: bool,
}

impl State {
    fn cost(&self) -> usize {
        (self.incoming.len() + 1).saturating_mul(self.outgoing.len() + 1)
    }

    fn departure(&self) -> f64 {
        (self.leak + self.outgoing.values().sum::<f64>()).max(1.0 / SATURATION)
    }
}

pub(super) struct Equations(Vec<State>);

pub(super) struct Solution {
    pub visits: Vec<f64>,
    /// The visits of state 0 for one entry there.
    pub frequency: f64,
    pub is_exact: bool,
}

impl Equations {
    pub fn new(inflows: impl Iterator<Item = f64>) -> Self {
        Equations(inflows.map(|inflow| State { inflow, ..State::default() }).collect())
    }

    /// Adds an edge to a state, or with `None` out of the region.
    pub fn connect(&mut self, from: u32, to: Option<u32>, chance: f64) {
        match to {
            None => self.0[from as usize].leak += chance,
            Some(to) if to != from && chance > 0.0 => {
                *self.0[from as usize].outgoing.entry(to).or_default() += chance;
                *self.0[to as usize].incoming.entry(from).or_default() += chance;
            }
            Some(_) => {}
        }
    }

    pub fn solve(mut self) -> Solution {
        let eliminated = self.eliminate_cheapest();
        let mut visits = vec![0.0; self.0.len()];
        let first = &self.0[0];
        let (frequency, is_exact) = if eliminated.len() + 1 == self.0.len() {
            visits[0] = saturate(first.inflow / first.departure());
            (1.0 / first.departure(), true)
        } else {
            let mut once = vec![0.0; self.0.len()];
            let is_exact = self.iterate(&|state| self.0[state].inflow, &mut visits)
                & self.iterate(&|state| f64::from(state == 0), &mut once);
            (once[0], is_exact)
        };
        for &(index, departure) in eliminated.iter().rev() {
            let state = &self.0[index];
            let returning: f64 = state.incoming.iter().map(|(&from, chance)| visits[from as usize] * chance).sum();
            visits[index] = saturate((state.inflow + returning) / departure);
        }
        Solution { visits, frequency: frequency.max(1.0), is_exact }
    }

    /// Returns the states that it took out, in order, each with its chance of departure. State 0 stays.
    fn eliminate_cheapest(&mut self) -> Vec<(usize, f64)> {
        let mut work = BASE_WORK + WORK_PER_EDGE * self.0.iter().map(|state| state.outgoing.len()).sum::<usize>();
        let mut queue: BinaryHeap<_> = (1..self.0.len()).map(|index| Reverse((self.0[index].cost(), index))).collect();
        let mut eliminated = Vec::new();
        while let Some(Reverse((cost, index))) = queue.pop() {
            if self.0[index].is_eliminated || cost != self.0[index].cost() {
                continue;
            }
            let Some(left) = work.checked_sub(cost) else { break };
            work = left;
            eliminated.push((index, self.eliminate(index)));
            let outgoing = take(&mut self.0[index].outgoing);
            let neighbours = outgoing.keys().chain(self.0[index].incoming.keys()).filter(|&&other| other != 0);
            queue.extend(neighbours.map(|&other| Reverse((self.0[other as usize].cost(), other as usize))));
        }
        eliminated
    }

    /// Leads each edge into a state on to where the state leads.
    fn eliminate(&mut self, index: usize) -> f64 {
        let state = take(&mut self.0[index]);
        let departure = state.departure();
        for (&to, chance) in &state.outgoing {
            let next = &mut self.0[to as usize];
            next.incoming.remove(&(index as u32));
            next.inflow += state.inflow * (chance / departure);
        }
        // What enters a state with no way on never comes back.
        let leak = if state.outgoing.is_empty() { 1.0 } else { state.leak / departure };
        for (&from, arrival) in &state.incoming {
            self.0[from as usize].outgoing.remove(&(index as u32));
            self.connect(from, None, arrival * leak);
            for (&to, chance) in &state.outgoing {
                self.connect(from, Some(to), arrival * (chance / departure));
            }
        }
        self.0[index] = State { is_eliminated: true, ..state };
        departure
    }

    /// Gauss-Seidel on the states that remain. Returns whether it converged.
    ///
    /// Each sweep is scaled so that as much leaves as enters; without that, rare exits would take for ever.
    fn iterate(&self, inflow: &dyn Fn(usize) -> f64, visits: &mut [f64]) -> bool {
        let remaining = self.0.iter().enumerate().filter(|(_, state)| !state.is_eliminated);
        let row = |(index, state): (usize, &State)| {
            let incoming: Vec<_> = state.incoming.iter().map(|(&from, &chance)| (from as usize, chance)).collect();
            (index, incoming, state.departure(), state.leak.max(1.0 / SATURATION))
        };
        let rows: Vec<_> = remaining.map(row).collect();
        let entering: f64 = rows.iter().map(|row| inflow(row.0)).sum();
        let mut converged = entering == 0.0;
        for _ in 0..MAX_SWEEPS {
            if converged {
                break;
            }
            let mut leaving = 0.0;
            converged = true;
            for (index, incoming, departure, leak) in &rows {
                let returning: f64 = incoming.iter().map(|&(from, chance)| visits[from] * chance).sum();
                let (old, new) = (visits[*index], saturate((inflow(*index) + returning) / departure));
                converged &= (new - old).abs() <= TOLERANCE * new;
                // Keeping a little of the old value stops a periodic flow from swinging.
                visits[*index] = 0.9 * new + 0.1 * old;
                leaving += visits[*index] * leak;
            }
            let scale = saturate(entering / leaving);
            rows.iter().for_each(|row| visits[row.0] = saturate(visits[row.0] * scale));
        }
        converged
    }
}
