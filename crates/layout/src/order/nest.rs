//! Gathers the columns of each group between two borders, changing the order no more than that takes.

use crate::NONE;
use crate::columns::{Column, Columns, Kind};
use crate::groups::{Groups, ROOT};
use crate::rank::Ranks;
use crate::table::Table;
use irscope_lists::Lists;

#[derive(Clone, Copy)]
enum Part {
    /// A column, with the groups that it threads wrapped round it.
    Wrapped(u32),
    Bare(u32),
    /// A group that no column threads.
    Group(u32),
}

impl Default for Part {
    fn default() -> Self {
        Self::Group(ROOT)
    }
}

pub fn nest(groups: &Groups, ranks: &Ranks, columns: &mut Columns, order: &[u32]) -> Vec<u32> {
    let position = Table::positions(order);
    let mut present: Vec<u32> = groups.proper().filter(|&group| !ranks.of_group[group].is_empty()).collect();
    let contents = contents(groups, columns, &present, &position);
    // The groups on one thread are nested or lie one below the other, so this puts outer ones first.
    present.sort_by_key(|&group| (ranks.of_group[group].top, group));
    let threaded = present.iter().map(|&group| (columns.thread[group], group)).filter(|&(thread, _)| thread != NONE);
    let threaded = Lists::new(order.len(), threaded);
    for &group in &present {
        columns.borders[group] =
            Some([(); 2].map(|()| columns.all.add(Column::new(Kind::Border, ranks.of_group[group], group))));
    }

    let border = |group: u32, side: usize| columns.borders[group].map(|borders| Part::Bare(borders[side]));
    let parts = |list: &[(u32, Part)], stack: &mut Vec<Part>| stack.extend(list.iter().map(|&(_, part)| part));
    let mut nested = Vec::with_capacity(columns.all.len());
    let mut stack = vec![Part::Group(ROOT)];
    while let Some(part) = stack.pop() {
        match part {
            Part::Bare(column) => nested.push(column),
            Part::Group(group) => {
                stack.extend(border(group, 0));
                parts(&contents[group], &mut stack);
                stack.extend(border(group, 1));
            }
            Part::Wrapped(column) => {
                let halves =
                    |group| contents[group].split_at(contents[group].partition_point(|part| part.0 < position[column]));
                for &group in &threaded[column] {
                    stack.extend(border(group, 0));
                    parts(halves(group).0, &mut stack);
                }
                stack.push(Part::Bare(column));
                for &group in threaded[column].iter().rev() {
                    parts(halves(group).1, &mut stack);
                    stack.extend(border(group, 1));
                }
            }
        }
    }
    nested.reverse();
    nested
}

/// The parts directly in each group, with their positions, from left to right. A group stands where its longest chain does.
fn contents(groups: &Groups, columns: &Columns, present: &[u32], position: &Table<u32>) -> Lists<(u32, Part)> {
    let mut longest = Table::filled((0, 0), groups.parent.len());
    let mut parts = Vec::with_capacity(position.len() + present.len());
    for id in position.ids() {
        let Column { scope, boxes, .. } = columns.all[id];
        longest[scope] = longest[scope].max((boxes, position[id]));
        parts.push((scope, (position[id], Part::Wrapped(id))));
    }
    for &group in present.iter().rev() {
        let parent = groups.parent[group];
        longest[parent] = longest[parent].max(longest[group]);
        if columns.thread[group] == NONE {
            parts.push((parent, (longest[group].1, Part::Group(group))));
        }
    }
    let by_position = Lists::new(position.len(), parts.iter().zip(0..).map(|(part, id)| (part.1.0, id)));
    Lists::new(groups.parent.len(), by_position.all().iter().map(|&id: &u32| parts[id as usize]))
}
