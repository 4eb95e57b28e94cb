//! What every layout must hold to, on random diagrams and on extreme shapes.

use fastrand::Rng;
use irscope_layout::{Diagram, Edge, Group, Item, Layout, Point, Rect, Role, lay_out};

fn edge(from: u32, to: u32, role: Role) -> Edge {
    Edge { from, to, role, weight: 0.5, from_port: None, to_port: None }
}

fn plain(boxes: u32, edges: impl IntoIterator<Item = Edge>) -> Diagram {
    let item = Item { width: 80.0, height: 24.0, group: None, hint: None };
    Diagram { boxes: vec![item; boxes as usize], edges: edges.into_iter().collect(), groups: Vec::new() }
}

fn flow(pairs: &[(u32, u32)]) -> impl Iterator<Item = Edge> {
    pairs.iter().map(|&(from, to)| edge(from, to, Role::Flow))
}

/// Any sizes, groups, ports and hints. Edges of the roles in `acyclic` only go from a lower box to a higher one.
fn random(seed: u64, acyclic: &[Role]) -> Diagram {
    let rng = &mut Rng::with_seed(seed);
    let (boxes, groups) = (rng.u32(1..40), rng.u32(0..7));
    let group = |rng: &mut Rng, count: u32| (count > 0 && rng.u8(..3) > 0).then(|| rng.u32(..count));
    let mut diagram = Diagram::default();
    diagram.groups.extend((0..groups).map(|id| Group { parent: group(rng, id) }));
    let mut current = None;
    for _ in 0..boxes {
        current = if rng.u8(..3) == 0 { group(rng, groups) } else { current };
        let (width, height) = (rng.u16(30..200).into(), if rng.u8(..5) == 0 { rng.u16(10..300).into() } else { 24.0 });
        diagram.boxes.push(Item { width, height, group: current, hint: rng.bool().then(|| rng.f32() * 500.0) });
    }
    for _ in 0..rng.u32(..boxes * 3) {
        let from = rng.u32(..boxes);
        let to = if rng.bool() { (from + rng.u32(..3)) % boxes } else { rng.u32(..boxes) };
        let role = [Role::Flow, Role::Flow, Role::Data, Role::Data, Role::Data, Role::Back][rng.usize(..6)];
        let [from_port, to_port] = [(); 2].map(|()| rng.bool().then(|| rng.u16(..4)));
        if from < to || !acyclic.contains(&role) {
            diagram.edges.push(Edge { from, to, role, weight: rng.f32(), from_port, to_port });
        }
    }
    diagram
}

fn samples(acyclic: &[Role]) -> impl Iterator<Item = (u64, Diagram, Layout)> {
    (0..1500).map(|seed| {
        let diagram = random(seed, acyclic);
        let layout = lay_out(&diagram);
        (seed, diagram, layout)
    })
}

fn overlap(a: Rect, b: Rect) -> bool {
    a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height
}

fn holds(outer: Rect, inner: Rect) -> bool {
    let ends_within =
        inner.x + inner.width <= outer.x + outer.width && inner.y + inner.height <= outer.y + outer.height;
    outer.x <= inner.x && outer.y <= inner.y && ends_within
}

fn middle(rect: Rect) -> f32 {
    rect.x + rect.width / 2.0
}

fn segments(route: &[Point]) -> impl Iterator<Item = Rect> {
    route.iter().zip(&route[1..]).map(|(a, b)| Rect {
        x: a.x.min(b.x),
        y: a.y.min(b.y),
        width: (a.x - b.x).abs(),
        height: (a.y - b.y).abs(),
    })
}

fn points_down(layout: &Layout, edge: &Edge) -> bool {
    let from = layout.boxes[edge.from as usize];
    from.y + from.height < layout.boxes[edge.to as usize].y
}

/// Counts the pairs of a horizontal and a vertical segment that cross, in edges with no box in common.
fn crossings(diagram: &Diagram) -> usize {
    let layout = lay_out(diagram);
    let all: Vec<_> = (0..diagram.edges.len())
        .flat_map(|id| segments(layout.route(id)).map(move |s| (diagram.edges[id], s)))
        .collect();
    let apart = |a: &Edge, b: &Edge| a.from != b.from && a.to != b.to;
    let level = all.iter().filter(|(_, segment)| segment.height == 0.0);
    level.map(|(a, run)| all.iter().filter(|(b, other)| apart(a, b) && overlap(*run, *other)).count()).sum()
}

#[test]
fn boxes_keep_their_size_and_stay_apart_inside_the_picture() {
    for (seed, diagram, layout) in samples(&[]) {
        let picture = Rect { x: 0.0, y: 0.0, width: layout.width, height: layout.height };
        for (id, (&rect, item)) in layout.boxes.iter().zip(&diagram.boxes).enumerate() {
            assert_eq!((rect.width, rect.height), (item.width, item.height));
            assert!(holds(picture, rect), "seed {seed}");
            assert!(!layout.boxes[..id].iter().any(|&other| overlap(rect, other)), "seed {seed}");
        }
        let routes = (0..diagram.edges.len()).flat_map(|id| segments(layout.route(id)));
        assert!(routes.chain(layout.regions.iter().flatten().copied()).all(|rect| holds(picture, rect)), "seed {seed}");
    }
}

#[test]
fn routes_are_orthogonal_from_bottom_to_top_and_miss_every_box() {
    for (seed, diagram, layout) in samples(&[]) {
        for (id, edge) in diagram.edges.iter().enumerate() {
            let (route, from, to) =
                (layout.route(id), layout.boxes[edge.from as usize], layout.boxes[edge.to as usize]);
            let (first, last) = (route[0], route[route.len() - 1]);
            assert!(first.y == from.y + from.height && (from.x..from.x + from.width).contains(&first.x), "seed {seed}");
            assert!(last.y == to.y && (to.x..to.x + to.width).contains(&last.x), "seed {seed}");
            assert!(route[1].y > first.y && route[route.len() - 2].y < last.y, "seed {seed}");
            for segment in segments(route) {
                assert!(segment.width == 0.0 || segment.height == 0.0, "seed {seed}");
                assert!(!layout.boxes.iter().any(|&rect| overlap(rect, segment)), "seed {seed}");
            }
        }
    }
}

#[test]
fn only_edges_with_a_common_end_share_a_track() {
    for (seed, diagram, layout) in samples(&[]).take(500) {
        let runs = |id: usize| segments(layout.route(id)).filter(|segment| segment.height == 0.0);
        for (a, one) in diagram.edges.iter().enumerate() {
            for (b, _) in diagram.edges[..a].iter().enumerate().filter(|(_, e)| e.from != one.from && e.to != one.to) {
                let shared =
                    runs(a).any(|p| runs(b).any(|q| p.y == q.y && p.x <= q.x + q.width && q.x <= p.x + p.width));
                assert!(!shared, "seed {seed}");
            }
        }
    }
}

#[test]
fn edges_point_down_and_cycles_are_cut_at_data_edges() {
    for acyclic in [&[Role::Flow, Role::Data][..], &[Role::Flow]] {
        for (seed, diagram, layout) in samples(acyclic) {
            let mut forward = diagram.edges.iter().filter(|edge| acyclic.contains(&edge.role));
            assert!(forward.all(|edge| points_down(&layout, edge)), "seed {seed}");
        }
    }
}

#[test]
fn numbered_ports_keep_their_order() {
    for (seed, diagram, layout) in samples(&[]) {
        for (a, one) in diagram.edges.iter().enumerate() {
            for (b, other) in diagram.edges.iter().enumerate() {
                let (p, q) = (layout.route(a), layout.route(b));
                if one.from == other.from && one.from_port.is_some() && one.from_port < other.from_port {
                    assert!(p[0].x < q[0].x, "seed {seed}");
                }
                if one.to == other.to && one.to_port.is_some() && one.to_port < other.to_port {
                    assert!(p[p.len() - 1].x < q[q.len() - 1].x, "seed {seed}");
                }
            }
        }
    }
}

#[test]
fn regions_hold_their_members_and_nothing_else() {
    for (seed, diagram, layout) in samples(&[Role::Flow]).chain(samples(&[])) {
        let is_in = |inner: Option<u32>, outer: usize| {
            std::iter::successors(inner, |&group| diagram.groups[group as usize].parent).any(|g| g as usize == outer)
        };
        for (group, region) in layout.regions.iter().enumerate() {
            assert_eq!(region.is_some(), diagram.boxes.iter().any(|item| is_in(item.group, group)), "seed {seed}");
            let Some(region) = *region else { continue };
            let below_label = Rect { y: region.y + 20.0, height: region.height - 20.0, ..region };
            for (item, &rect) in diagram.boxes.iter().zip(&layout.boxes) {
                let is_right = if is_in(item.group, group) { holds(below_label, rect) } else { !overlap(region, rect) };
                assert!(is_right, "seed {seed}");
            }
            for (later, rect) in layout.regions.iter().enumerate().skip(group + 1) {
                let Some(rect) = *rect else { continue };
                let is_right =
                    if is_in(Some(later as u32), group) { holds(below_label, rect) } else { !overlap(region, rect) };
                assert!(is_right, "seed {seed}");
            }
        }
    }
}

#[test]
fn the_same_diagram_gives_the_same_layout() {
    assert!(samples(&[]).take(200).all(|(_, diagram, layout)| layout == lay_out(&diagram)));
}

#[test]
fn an_empty_diagram_gives_an_empty_layout() {
    let layout = lay_out(&Diagram { groups: vec![Group::default()], ..Diagram::default() });
    assert!(layout.boxes.is_empty() && layout.width.is_finite() && layout.height.is_finite());
    assert_eq!(layout.regions, [None]);
}

#[test]
fn the_likelier_branch_runs_straight() {
    for likely in [1, 2] {
        let mut diagram = plain(4, flow(&[(0, 1), (0, 2), (1, 3), (2, 3)]));
        diagram.edges[likely - 1].weight = 0.9;
        let boxes = lay_out(&diagram).boxes;
        assert_eq!([boxes[likely].x, boxes[3].x], [boxes[0].x; 2]);
    }
}

#[test]
fn a_loop_runs_straight_with_its_back_edge_inside_and_its_exit_below() {
    let mut diagram = plain(5, flow(&[(0, 1), (1, 4), (1, 2), (2, 3)]).chain([edge(3, 1, Role::Back)]));
    diagram.groups.push(Group::default());
    diagram.boxes[1..4].iter_mut().for_each(|item| item.group = Some(0));
    let layout = lay_out(&diagram);
    let region = layout.regions[0].unwrap();
    assert!(layout.boxes.iter().all(|rect| rect.x == layout.boxes[0].x));
    assert!(layout.boxes[4].y > region.y + region.height);
    assert!(segments(layout.route(4)).all(|segment| holds(region, segment)));
    assert_eq!(crossings(&diagram), 0);
}

#[test]
fn a_floating_value_sits_just_above_its_user() {
    let diagram = plain(21, (0..19).map(|id| edge(id, id + 1, Role::Flow)).chain([edge(20, 15, Role::Data)]));
    let boxes = lay_out(&diagram).boxes;
    assert_eq!(boxes[20].y, boxes[14].y);
    assert!((middle(boxes[20]) - middle(boxes[15])).abs() < 120.0);
}

#[test]
fn hints_settle_an_order_that_costs_nothing() {
    for hints in [[10.0, 20.0, 30.0], [30.0, 10.0, 20.0], [20.0, 30.0, 10.0]] {
        let mut diagram = plain(4, (1..4).map(|id| edge(0, id, Role::Data)));
        diagram.boxes[1..].iter_mut().zip(hints).for_each(|(item, hint)| item.hint = Some(hint));
        let boxes = lay_out(&diagram).boxes;
        assert!((0..3).all(|a| (0..3).all(|b| (hints[a] < hints[b]) == (boxes[a + 1].x < boxes[b + 1].x))));
    }
}

#[test]
fn hints_hold_a_tangle_of_values_still_when_it_changes() {
    let mut rng = Rng::with_seed(1);
    let inputs = (40..400).flat_map(|id| [id; 2]).map(|id| edge(rng.u32(id - 40..id), id, Role::Data));
    let mut diagram = plain(400, inputs);
    let before = lay_out(&diagram).boxes;
    diagram.edges.drain(..30);
    let swaps = |diagram: &Diagram| {
        let pairs: Vec<_> = before.iter().zip(lay_out(diagram).boxes).collect();
        let swapped = |a: &(&Rect, Rect), b: &(&Rect, Rect)| a.0.y == b.0.y && a.0.x < b.0.x && a.1.x > b.1.x;
        pairs.iter().map(|a| pairs.iter().filter(|b| swapped(a, b)).count()).sum::<usize>()
    };
    let unhinted = swaps(&diagram);
    diagram.boxes.iter_mut().zip(&before).for_each(|(item, &rect)| item.hint = Some(middle(rect)));
    assert!(swaps(&diagram) < unhinted);
}

#[test]
fn sizes_and_weights_that_are_not_numbers_cause_no_panic() {
    for seed in 0..200 {
        let mut rng = Rng::with_seed(seed);
        let mut odd = || [f32::NAN, f32::INFINITY, -5.0, 0.0, 1e30, 40.0][rng.usize(..6)];
        let mut diagram = random(seed, &[]);
        diagram
            .boxes
            .iter_mut()
            .for_each(|item| *item = Item { width: odd(), height: odd(), hint: Some(odd()), ..*item });
        diagram.edges.iter_mut().for_each(|edge| edge.weight = odd());
        assert_eq!(lay_out(&diagram).boxes.len(), diagram.boxes.len());
    }
}

#[test]
fn trees_have_no_crossings() {
    for seed in 0..50 {
        let mut rng = Rng::with_seed(seed);
        let parents: Vec<(u32, u32)> = (1..150).map(|id| (rng.u32(..id), id)).collect();
        assert_eq!(crossings(&plain(150, flow(&parents))), 0, "seed {seed}");
        assert_eq!(
            crossings(&plain(150, parents.iter().map(|&(user, id)| edge(id, user, Role::Data)))),
            0,
            "seed {seed}"
        );
    }
}

#[test]
fn many_components_fill_a_screen_shaped_picture() {
    let layout = lay_out(&plain(100_000, (0..50_000).map(|pair| edge(pair * 2, pair * 2 + 1, Role::Data))));
    assert!((1.2..2.0).contains(&(layout.width / layout.height)));
}

#[test]
fn a_chain_of_a_million_is_one_straight_line() {
    let layout = lay_out(&plain(1_000_000, (1..1_000_000).map(|id| edge(id - 1, id, Role::Flow))));
    assert!(layout.boxes.windows(2).all(|pair| pair[0].x == pair[1].x && pair[0].y + pair[0].height < pair[1].y));
}

#[test]
fn a_value_used_all_down_a_long_chain_takes_one_lane() {
    let chain = (2..=100_000).map(|id| edge(id - 1, id, Role::Flow));
    assert!(lay_out(&plain(100_001, chain.chain((1..=100_000).map(|id| edge(0, id, Role::Data))))).width < 300.0);
}

#[test]
fn a_switch_of_100_000_cases_is_one_row() {
    let cases = (2..100_002).flat_map(|id| [edge(0, id, Role::Flow), edge(id, 1, Role::Flow)]);
    let layout = lay_out(&plain(100_002, cases));
    assert!(layout.height < 200.0 && layout.width < 100_000.0 * 100.0);
}

#[test]
fn a_thousand_nested_loops_nest() {
    let chain = (1..2000).map(|id| edge(id - 1, id, Role::Flow));
    let mut diagram = plain(2000, chain.chain((0..1000).map(|depth| edge(1999 - depth, depth, Role::Back))));
    diagram.groups.extend((0..1000u32).map(|depth| Group { parent: depth.checked_sub(1) }));
    diagram.boxes.iter_mut().zip(0..).for_each(|(item, id)| item.group = Some(u32::min(id, 1999 - id)));
    let layout = lay_out(&diagram);
    assert!(layout.regions.windows(2).all(|pair| holds(pair[0].unwrap(), pair[1].unwrap())));
    assert!(layout.boxes.iter().all(|rect| rect.x == layout.boxes[0].x));
}
