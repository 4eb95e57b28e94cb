//! Solves the flow equations of an irreducible region.
//!
//! States are eliminated one by one, cheapest first. The chance of leaving a state is always a sum of its other edges
//! and never 1 minus its own, so the smallest exits keep their precision (Grassmann, Taksar and Heyman, 1985).

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::mem::take;

use foldhash::fast::FixedState;
use irscope_lists::{Visited, reachable};

use super::{SATURATION, saturate};

/// Elimination stops after this many updates, and so many more for each edge. Iteration does the rest.
const BASE_WORK: usize = 4_000_000;
const WORK_PER_EDGE: usize = 8;
/// A state of this cost leaves about as many edges as it takes away.
const CHEAP: usize = 12;
/// So many can always be eliminated within the base work.
const FEW_STATES: usize = 200;
const QUICK_SWEEPS: usize = 200;
const MAX_SWEEPS: usize = 400;
const TOLERANCE: f64 = 1e-14;
/// Keeping a little of the old value stops a periodic flow from swinging.
const RELAXATION: f64 = 0.9;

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

/// One state's equation, as iteration reads it.
struct Row {
    /// Its stretch of the list of all incoming edges.
    edges: std::ops::Range<usize>,
    inflow: f64,
    departure: f64,
    leak: f64,
}

pub(super) struct Equations {
    states: Vec<State>,
}

pub(super) struct Solution {
    pub visits: Vec<f64>,
    /// The visits of state 0 for one entry there.
    pub frequency: f64,
    pub is_exact: bool,
}

impl Equations {
    pub fn new(inflows: impl Iterator<Item = f64>) -> Self {
        Equations { states: inflows.map(|inflow| State { inflow, ..State::default() }).collect() }
    }

    /// Adds an edge to a state, or with `None` out of the region.
    pub fn connect(&mut self, from: u32, to: Option<u32>, chance: f64) {
        match to {
            None => self.states[from as usize].leak += chance,
            Some(to) if to != from && chance > 0.0 => {
                *self.states[from as usize].outgoing.entry(to).or_default() += chance;
                *self.states[to as usize].incoming.entry(from).or_default() += chance;
            }
            Some(_) => {}
        }
    }

    pub fn solve(mut self) -> Solution {
        let mut eliminated = Vec::new();
        self.eliminate_cheapest(CHEAP, &mut eliminated);
        // Eliminating a large strongly connected component fills it with edges, but flow through one settles in a few sweeps.
        let is_large = self.states.len() - eliminated.len() > FEW_STATES;
        let settled = is_large.then(|| self.solve_rest(QUICK_SWEEPS)).filter(|solution| solution.is_exact);
        let Solution { mut visits, frequency, is_exact } = settled.unwrap_or_else(|| {
            self.eliminate_cheapest(usize::MAX, &mut eliminated);
            self.solve_rest(MAX_SWEEPS)
        });
        for &(index, departure) in eliminated.iter().rev() {
            let state = &self.states[index];
            let returning: f64 = state.incoming.iter().map(|(&from, chance)| visits[from as usize] * chance).sum();
            visits[index] = saturate((state.inflow + returning) / departure);
        }
        Solution { visits, frequency: frequency.max(1.0), is_exact }
    }

    /// Solves for the states that have not been eliminated.
    fn solve_rest(&self, sweeps: usize) -> Solution {
        let (first, mut visits) = (&self.states[0], vec![0.0; self.states.len()]);
        if self.states[1..].iter().all(|state| state.is_eliminated) {
            visits[0] = saturate(first.inflow / first.departure());
            return Solution { visits, frequency: 1.0 / first.departure(), is_exact: true };
        }
        let mut once = visits.clone();
        let is_exact = self.iterate(|state| self.states[state].inflow, sweeps, &mut visits)
            & self.iterate(|state| f64::from(state == 0), sweeps, &mut once);
        Solution { visits, frequency: once[0], is_exact }
    }

    /// Takes out states of up to this cost, and lists them in order, each with its chance of departure. State 0 stays.
    fn eliminate_cheapest(&mut self, most_cost: usize, eliminated: &mut Vec<(usize, f64)>) {
        let mut work = BASE_WORK + WORK_PER_EDGE * self.states.iter().map(|state| state.outgoing.len()).sum::<usize>();
        let mut queue: BinaryHeap<_> =
            (1..self.states.len()).map(|index| Reverse((self.states[index].cost(), index))).collect();
        while let Some(Reverse((cost, index))) = queue.pop() {
            if self.states[index].is_eliminated || cost != self.states[index].cost() {
                continue;
            }
            // Costs mostly rise, so this tells early that the work will not do, before the rest has filled with edges.
            let least_to_come = cost.saturating_mul(self.states.len() - eliminated.len()) / 3;
            if cost > most_cost || cost.max(least_to_come) > work {
                break;
            }
            work -= cost;
            eliminated.push((index, self.eliminate(index)));
            let outgoing = take(&mut self.states[index].outgoing);
            let neighbours = outgoing.keys().chain(self.states[index].incoming.keys()).filter(|&&other| other != 0);
            queue.extend(neighbours.map(|&other| Reverse((self.states[other as usize].cost(), other as usize))));
        }
    }

    /// Leads each edge into a state on to where the state leads.
    fn eliminate(&mut self, index: usize) -> f64 {
        let state = take(&mut self.states[index]);
        let departure = state.departure();
        for (&to, chance) in &state.outgoing {
            let next = &mut self.states[to as usize];
            next.incoming.remove(&(index as u32));
            next.inflow += state.inflow * (chance / departure);
        }
        // What enters a state with no way on never comes back.
        let leak = if state.outgoing.is_empty() { 1.0 } else { state.leak / departure };
        for (&from, arrival) in &state.incoming {
            self.states[from as usize].outgoing.remove(&(index as u32));
            self.connect(from, None, arrival * leak);
            for (&to, chance) in &state.outgoing {
                self.connect(from, Some(to), arrival * (chance / departure));
            }
        }
        self.states[index] = State { is_eliminated: true, ..state };
        departure
    }

    /// Gauss-Seidel on the states that remain. Returns whether it converged.
    ///
    /// Each sweep is scaled so that as much leaves as enters; without that, rare exits would take for ever.
    fn iterate(&self, inflow: impl Fn(usize) -> f64, sweeps: usize, visits: &mut [f64]) -> bool {
        let reached = self.reached(&inflow);
        let mut rank = vec![0; self.states.len()];
        reached.iter().zip(1..).for_each(|(&index, row)| rank[index] = row);
        let (mut incoming, mut rows) = (Vec::new(), Vec::new());
        for (&index, state) in reached.iter().map(|index| (index, &self.states[*index])) {
            let start = incoming.len();
            incoming.extend(state.incoming.iter().map(|(&from, &chance)| (rank[from as usize], chance)));
            let (edges, leak) = (start..incoming.len(), state.leak.max(1.0 / SATURATION));
            rows.push(Row { edges, inflow: inflow(index), departure: state.departure(), leak });
        }
        let entering: f64 = rows.iter().map(|row| row.inflow).sum();
        // An even start, or the first sweeps would find next to nothing at the exits, and scale by that.
        // Index 0 stands for the states that nothing reaches.
        let mut values: Vec<f64> = [0.0].into_iter().chain(rows.iter().map(|_| 1.0)).collect();
        let converged = (0..sweeps).any(|_| {
            let (mut leaving, mut converged) = (0.0, true);
            for (Row { edges, inflow, departure, leak }, row) in rows.iter().zip(1..) {
                let returning: f64 = incoming[edges.clone()].iter().map(|&(from, chance)| values[from] * chance).sum();
                let (old, new) = (values[row], saturate((inflow + returning) / departure));
                converged &= (new - old).abs() <= TOLERANCE * new;
                values[row] = RELAXATION * new + (1.0 - RELAXATION) * old;
                leaving += values[row] * leak;
            }
            let scale = saturate(entering / leaving);
            values[1..].iter_mut().for_each(|value| *value = saturate(*value * scale));
            converged
        });
        reached.iter().zip(&values[1..]).for_each(|(&index, &value)| visits[index] = value);
        converged
    }

    /// The remaining states that any flow comes to, in order.
    fn reached(&self, inflow: impl Fn(usize) -> f64) -> Vec<usize> {
        let entries = (0..self.states.len()).filter(|&index| !self.states[index].is_eliminated && inflow(index) > 0.0);
        let successors = |state: u32| self.states[state as usize].outgoing.keys().copied();
        let mut reached =
            reachable(Visited::none(self.states.len()), entries.map(|index| index as u32).collect(), successors);
        reached.sort_unstable();
        reached.into_iter().map(|state| state as usize).collect()
    }
}
