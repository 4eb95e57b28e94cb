//! Puts the columns in one left-to-right order with few crossings.

mod fold;
mod nest;
mod problem;
mod seed;
mod sift;
mod smooth;

use problem::{Bar, Problem, stubs};

use crate::columns::Columns;
use crate::groups::Groups;
use crate::rank::Ranks;
use crate::table::NONE;
use crate::wiring::Wiring;

/// Steps of work for a round of sifting, shared out by link. Large graphs get the least that is useful for each.
const ROUND_WORK: usize = 400_000;
const LEAST_EFFORT: usize = 24;
/// The largest subtrees of the seed that are sifted as one, step by step.
const FOLD_SIZES: [u32; 3] = [256, 24, 4];
/// With less than one link of control in so many, there is no spine.
const RARE_CONTROL: usize = 10;

/// Also adds the borders of the groups to `columns`.
pub fn order(groups: &Groups, ranks: &Ranks, wiring: &Wiring, columns: &mut Columns) -> Vec<u32> {
    let stubs = stubs(ranks, wiring, columns);
    let (mut order, tree) = seed::seed(&columns.all, &stubs);
    let bar = |id| Bar {
        span: columns.all[id].span,
        hint: columns.all[id].hint,
        thickness: 1,
        links: stubs[id].len() as u32,
    };
    let problem = Problem { bars: columns.all.ids().map(bar).collect(), stubs };
    let effort = (ROUND_WORK / (problem.stubs.all().len() + 1)).max(LEAST_EFFORT);
    let sift = |problem: &Problem, order: &mut [u32]| sift::sift(problem, ranks.layer_count(), effort, order);
    let is_dense = is_dense_dataflow(&problem, &tree);
    let mut sifted = 0;
    for size in FOLD_SIZES {
        let folds = fold::Folds::new(&tree, size);
        let smooths = is_dense && size == FOLD_SIZES[2];
        // A step that is not a quarter finer than the last one, or folds nothing, is not worth its time.
        if smooths || folds.count() * 4 > sifted * 5 && folds.count() < order.len() {
            let (folded, mut coarse) = folds.fold(&problem, &order);
            if smooths {
                smooth::smooth(&folded, &mut coarse);
            }
            sift(&folded, &mut coarse);
            order = folds.unfold(&coarse, &order);
            sifted = folds.count();
        }
    }
    sift(&problem, &mut order);
    nest::nest(groups, ranks, columns, &order)
}

/// Whether the graph has neither a spine nor the shape of a tree, the two things that the seed is good at.
fn is_dense_dataflow(problem: &Problem, tree: &seed::Tree) -> bool {
    let stubs = problem.stubs.all();
    let tree_links = tree.parent.iter().filter(|&&parent| parent != NONE).count();
    // Each link has two stubs.
    stubs.len() > tree_links * 2 && stubs.iter().filter(|stub| stub.is_control).count() * RARE_CONTROL < stubs.len()
}
