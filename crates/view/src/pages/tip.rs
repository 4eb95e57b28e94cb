//! A few lines on what is under the pointer.

use irscope_text::describe;

use super::{inspector, loops};
use crate::current::Current;
use crate::label;
use crate::picture::{Target, block_title, loop_title};

const LONGEST_LINE: usize = 200;

pub fn tip(current: &Current, target: Target) -> Option<String> {
    let (shown, graph) = (&*current.shown, current.shown.graph());
    let runs = |block| format!("Runs per call: {}", loops::runs_text(shown, block));
    Some(match target {
        Target::Node(node) => {
            let facts =
                inspector::node_facts(current, node).into_iter().map(|(name, value)| format!("\n{name}: {value}"));
            label::cut(&describe(graph, node), LONGEST_LINE).into_owned() + &facts.collect::<String>()
        }
        Target::Removed(node) => format!("Removed: {}", describe(current.compared.as_ref()?.before.graph(), node)),
        Target::Block(block) => format!("{}\n{}", block_title(graph, block), runs(block)),
        Target::Loop(id) => format!("{}\n{}", loop_title(shown, id), runs(shown.flow().loops()[id].header)),
        Target::Group(group) => format!("{}\nDouble-click to fold or unfold", graph.text(group)),
        Target::Nothing => return None,
    })
}
