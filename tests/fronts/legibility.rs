//! What the views show and export can be read, and adds up.

use irscope_state::{Fold, ProbabilityEdit, Scope, Subject, TableId, View};
use irscope_store::{StepId, UnitId};
use irscope_view::{Action, Export, NoRaster, Viewport, Widget};
use serde_json::{Value, json};

use crate::view::Page;

const BLOWUP: &str = "www/samples/blowup-changed.log.gz";

fn page_of(graphs: Value) -> Page {
    Page::of(json!({"irscope": 1, "graphs": graphs}).to_string().as_bytes())
}

/// What stands between each `start` and the `end` after it.
fn all_between<'a>(text: &'a str, start: &str, end: &str) -> Vec<&'a str> {
    text.split(start).skip(1).map(|rest| rest.split(end).next().unwrap()).collect()
}

fn chart(widgets: &[Widget]) -> &str {
    widgets.iter().find_map(|widget| if let Widget::Chart(chart) = widget { Some(chart) } else { None }).unwrap()
}

/// A loop whose header switches to an exit for each of these probabilities, or else repeats.
fn switching_loop(exits: &[f64]) -> Page {
    let cases = exits.iter().enumerate().map(|(case, chance)| json!({"to": format!("e{case}"), "probability": chance}));
    let again = json!({"to": "head", "probability": 1.0 - exits.iter().sum::<f64>()});
    let mut blocks = vec![
        json!({"name": "entry", "successors": [{"to": "head"}]}),
        json!({"name": "head", "nodes": [0], "successors": Vec::from_iter(cases.chain([again]))}),
    ];
    blocks.extend((0..exits.len()).map(|case| json!({"name": format!("e{case}")})));
    let mut page = page_of(json!([{"nodes": [{"id": 0, "class": "Call", "opaque": true}], "blocks": blocks}]));
    page.act(Action::Reveal(Subject::Block("head".into())));
    page
}

fn edit(successor: usize, probability: f64) -> Action {
    Action::Edit(ProbabilityEdit { at: None, block: "head".into(), successor, probability })
}

/// The successor and probability, in thousandths, of each field for an exit.
fn exit_fields(page: &Page) -> Vec<(usize, u32)> {
    let fields = page.frame.inspector.iter().filter_map(|widget| match widget {
        Widget::Probability(field) if field.share.is_some() => Some(&field.current),
        _ => None,
    });
    fields.map(|field| (field.successor, (field.probability * 1000.0).round() as u32)).collect()
}

#[test]
fn each_cell_of_a_heatmap_has_its_number_and_the_fill_that_the_legend_gives_it() {
    let mut random = fastrand::Rng::with_seed(1);
    for most in [3, 40, 130, 900] {
        let sizes = Vec::from_iter((0..40).map(|phase| if phase == 0 { most } else { random.u32(1..most) }));
        let graph = |(phase, &size): (usize, &u32)| {
            let nodes = Value::from_iter((0..size).map(|id| json!({"id": id, "class": "Op"})));
            json!({"unit": "f", "phase": format!("P{phase}"), "nodes": nodes})
        };
        let mut page = page_of(sizes.iter().enumerate().map(graph).collect());
        page.act(Action::View(View::Sharing));
        let sheet = page.session.frame(Viewport { width: 500.0, ..Viewport::default() }).sheet;
        let Widget::Legend(legend) = &sheet[0] else { panic!("{sheet:?}") };
        let bound = |name: &str| name.replace('≤', "").replace('k', "000").parse::<u32>().unwrap();
        assert!(legend.entries.iter().all(|(_, name)| bound(name).to_string().trim_end_matches('0').len() == 1));
        let tiles = all_between(chart(&sheet), r#"<g class="tile "#, "</g>");
        assert!(tiles.len() > 10);
        for tile in tiles {
            let number = all_between(tile, r#""middle">"#, "<")[0];
            let (fill, _) =
                legend.entries.iter().find(|(_, name)| number.parse::<u32>().unwrap() <= bound(name)).unwrap();
            assert!(tile.starts_with(fill), "{tile} {legend:?}");
            assert!(all_between(tile, r#"width=""#, "\"")[0].parse::<usize>().unwrap() > 6 * number.len());
        }
    }
}

#[test]
fn the_legend_of_heat_has_round_bounds() {
    let Some(Widget::Legend(legend)) = switching_loop(&[0.1]).frame.canvas.unwrap().overlay.pop() else { panic!() };
    let names = Vec::from_iter(legend.entries.into_iter().map(|(_, name)| name));
    assert_eq!(names, ["<0.01", "≤1", "≤3", "≤10", "≤30", "≤100", "≤300", "≤1k"]);
}

/// So many loops, one after the other or each inside the last.
fn loops(count: usize, is_nested: bool) -> Page {
    let block = |name: String, to: [String; 2]| json!({"name": name, "successors": to.map(|to| json!({"to": to, "probability": 0.5}))});
    let next = |at: usize| if at + 1 < count { format!("h{}", at + 1) } else { "end".into() };
    let outer = |at: usize| at.checked_sub(1).map_or("out".into(), |outer| format!("h{outer}"));
    let successors = |at: usize| {
        if is_nested { [format!("h{}", (at + 1).min(count - 1)), outer(at)] } else { [format!("h{at}"), next(at)] }
    };
    let blocks = (0..count).map(|at| block(format!("h{at}"), successors(at)));
    let last = json!({"name": if is_nested { "out" } else { "end" }});
    let mut page = page_of(json!([{"nodes": [], "blocks": Vec::from_iter(blocks.chain([last]))}]));
    page.act(Action::View(View::Loops));
    page
}

#[test]
fn an_icicle_has_only_labels_that_fit() {
    let first_label = |count| {
        let overlay = loops(count, false).frame.canvas.unwrap().overlay;
        all_between(chart(&overlay), "<text", "</text>").first().map(|text| text.split('>').nth(1).unwrap().to_owned())
    };
    assert_eq!([3, 20, 100].map(first_label), [Some("loop h0 ×2".into()), Some("h0".into()), None]);
}

#[test]
fn a_chosen_loop_has_its_header_above_the_icicle() {
    let mut page = loops(30, true);
    for at in (0..30).chain((0..30).rev()) {
        let canvas = page.act(Action::Reveal(Subject::Block(format!("h{at}")))).frame.canvas.clone().unwrap();
        let place = all_between(&canvas.drawing.svg, &format!(r#"data-block="h{at}" transform="translate("#), ")")[0];
        let top = place.split(' ').nth(1).unwrap().parse::<f32>().unwrap() + canvas.drawing.y;
        let Viewport { y, zoom, height, .. } = canvas.viewport;
        let (on_screen, icicle_and_legend) = ((top - y) * zoom + height / 2.0, 135.0);
        assert!((0.0..height - icicle_and_legend - 24.0).contains(&on_screen), "h{at} at {on_screen}");
    }
}

#[test]
fn why_a_loop_is_hot_adds_up() {
    for chance in [0.0149, 0.5, 0.10449, 0.0014949, 1.0 / 3.0, 0.000_012_345] {
        let page = switching_loop(&[chance * 0.25, chance * 0.75]);
        let Some(Widget::Text(text)) = page.frame.inspector.iter().find(|it| matches!(it, Widget::Text(_))) else {
            panic!()
        };
        let number = |start, end| all_between(text, start, end)[0].replace(',', "").parse::<f64>().unwrap();
        let (said, runs) = (number("probability ", ", so"), number("runs ", " times"));
        assert!((said / chance - 1.0).abs() < 0.001 && (said * runs - 1.0).abs() < 0.005, "{text}");
    }
}

#[test]
fn editing_a_case_keeps_the_cases_edited_before_and_the_order_of_the_fields() {
    let mut page = switching_loop(&[0.1, 0.2, 0.3]);
    assert_eq!(exit_fields(page.act(edit(0, 0.25)).act(edit(1, 0.05))), [(0, 250), (1, 50), (2, 300)]);
    assert_eq!(exit_fields(page.act(edit(1, 0.9))), [(0, 100), (1, 900), (2, 0)]);
    assert_eq!(exit_fields(page.act(edit(1, 0.4))), [(0, 250), (1, 400), (2, 150)]);
    assert_eq!(exit_fields(switching_loop(&[0.5]).act(edit(0, 0.1)).act(edit(1, 0.7))), [(0, 300)]);
    assert_eq!(exit_fields(&switching_loop(&[0.001; 300])).len(), 300);
}

#[test]
fn a_row_of_a_wider_scope_leads_to_a_graph_that_has_it() {
    let mut page = Page::open(BLOWUP);
    let start = Action::go_to(page.frame.state.at());
    for scope in [Scope::Unit, Scope::Dump] {
        for (view, table) in [(View::Constants, TableId::Constants), (View::Phases, TableId::Counters)] {
            let list = Action::All(vec![start.clone(), Action::View(view), Action::Scope(scope)]);
            let rows = page.act(list.clone()).session.rows(table, 0, usize::MAX);
            let actions = Vec::from_iter(rows.into_iter().filter_map(|row| row.action));
            assert!(actions.len() > 5);
            for action in actions.iter().rev().step_by(actions.len() / 6) {
                assert!(page.act(list.clone()).act(action.clone()).frame.canvas.is_some(), "{action:?}");
            }
        }
    }
}

#[test]
fn a_constant_leads_no_further_than_it_must() {
    let graph = |unit: &str, values: &[u32]| {
        let constants = values.iter().map(
            |value| json!({"id": value, "class": "C", "type": "i32", "value": value.to_string(), "constant": true}),
        );
        let user = json!({"id": 0, "class": "Call", "opaque": true, "inputs": values});
        json!({"unit": unit, "nodes": Vec::from_iter(constants.chain([user]))})
    };
    let graphs =
        json!([graph("f", &[1, 2]), graph("f", &[1]), graph("f", &[1, 3]), graph("f", &[3]), graph("g", &[4])]);
    for (scope, value, unit, step) in [
        (Scope::Unit, "1", 0, 1),
        (Scope::Unit, "2", 0, 0),
        (Scope::Unit, "3", 0, 2),
        (Scope::Dump, "3", 0, 3),
        (Scope::Dump, "4", 1, 0),
    ] {
        let mut page = page_of(graphs.clone());
        page.act(Action::All(vec![
            Action::Unit(UnitId::new(0)),
            Action::Step(StepId::new(1)),
            Action::View(View::Constants),
            Action::Scope(scope),
        ]));
        let row = page.session.rows(TableId::Constants, 0, 9).into_iter().find(|row| row.cells[1].text == value);
        let at = page.act(row.unwrap().action.unwrap()).frame.state.at();
        assert_eq!((at.unit.index(), at.step.index(), page.rows(TableId::Hits).len()), (unit, step, 1));
    }
}

#[test]
fn going_to_a_hit_opens_the_folds_around_it() {
    let is_drawn = |page: &Page| page.frame.canvas.as_ref().unwrap().drawing.svg.contains(r#"selected hit" data-node"#);
    let mut page = switching_loop(&[0.5]);
    let folds = [Fold::Loop("head".into()), Fold::Block("head".into())].map(Action::Fold);
    page.act(Action::View(View::Graph)).act(Action::All(folds.into())).act(Action::Search("class:Call".into()));
    assert!(is_drawn(page.act(Action::NextHit(true))) && !is_drawn(page.act(Action::FoldSelection)));
    let mut page = Page::open(BLOWUP);
    page.act(Action::Finding(0)).act(Action::Focus(Vec::new())).act(Action::View(View::Graph));
    assert!(page.act(Action::Search("class:lshr".into())).frame.canvas.as_ref().unwrap().is_overview);
    assert!(is_drawn(page.act(Action::NextHit(false))));
}

#[test]
fn a_png_is_legible_or_refused_and_the_window_is_the_way_out() {
    let chain = |length: u32| {
        let node = |id: u32| json!({"id": id, "class": "Secret", "name": format!("secret{id}"), "inputs": Vec::from_iter(id.checked_sub(1))});
        page_of(json!([{"nodes": Value::from_iter((0..length).map(node))}]))
    };
    let scale = |page: &Page, is_window| {
        let raster = page.session.raster(is_window, false)?;
        Ok::<_, NoRaster>(
            raster.height as f32 / all_between(&raster.svg, r#" height=""#, "\"")[0].parse::<f32>().unwrap(),
        )
    };
    assert_eq!(scale(&chain(5), false), Ok(2.0));
    assert!((0.75..2.0).contains(&scale(&chain(250), false).unwrap()));
    let mut page = chain(1400);
    assert!(scale(&page, false).unwrap_err().to_string().ends_with("Export the window alone, or SVG."));
    page.act(Action::Reveal(Subject::Node("700".into())));
    assert_eq!(scale(&page, true), Ok(2.0));
    for anonymous in [false, true] {
        let svg = page.session.raster(true, anonymous).unwrap().svg;
        assert_eq!(Some(&svg), page.session.export(Export::WindowSvg, anonymous).as_ref());
        assert!((5..30).contains(&svg.matches("data-node").count()) && svg.contains(r#" selected" data-node"#));
        assert_eq!(svg.contains("secret"), !anonymous);
    }
    assert!(scale(page.act(Action::Fit), true).unwrap_err().to_string().ends_with("Zoom in, or export SVG."));
}

#[test]
fn dot_has_colours_nested_clusters_and_kinds_of_edge() {
    let dot = loops(3, true).session.export(Export::Dot, false).unwrap();
    let mut depth = 0;
    let depths = dot.lines().filter_map(|line| {
        depth += i32::from(line.contains("subgraph cluster_")) - i32::from(line.trim() == "}");
        line.contains(r#"[label="h"#).then_some(depth)
    });
    assert_eq!(Vec::from_iter(depths), [1, 2, 3]);
    assert!(dot.contains(r#"graph [label="loop h2 ×2""#) && dot.contains(r##"class="control", color="#b4451f""##));
    let page = Page::open("www/samples/matmul-node26.json.gz");
    let dot = page.session.export(Export::Dot, false).unwrap();
    assert!(["value", "control", "effect"].iter().all(|kind| all_between(&dot, r#"class=""#, "\"").contains(kind)));
    assert!(all_between(&dot, r##"color="#"##, "\"").iter().all(|digits| [6, 8].contains(&digits.len())));
    let mut boxes = dot.lines().filter(|line| line.starts_with("  \"") && !line.contains("\" -> \""));
    assert!(boxes.all(|line| line.contains(r##"fillcolor="#"##)));
    // Its clusters do not make it pass for a graph of blocks.
    assert!(Page::of(dot.as_bytes()).act(Action::View(View::Loops)).frame.canvas.is_none());
}

#[test]
fn csv_keeps_numbers_and_says_what_their_marks_do() {
    let csv = |page: &Page| page.session.export(Export::Csv(TableId::Loops), false).unwrap();
    let mut page = switching_loop(&[0.25]);
    assert_eq!(csv(&page), "Header,Depth,Per entry,Per call\r\nhead,1,4,4\r\n");
    let edited = "Header,Depth,Per entry,Per call,Per entry is,Per call is\r\nhead,1,2,2,edited,edited\r\n";
    assert_eq!(csv(page.act(edit(0, 0.5))), edited);
    let saturated = "3.273390607896142e150,3.273390607896142e150,saturated edited,saturated\r\n";
    assert!(csv(page.act(edit(0, 0.0))).ends_with(saturated), "{}", csv(&page));
    assert!(csv(Page::open("www/samples/matmul-node26.json.gz").act(Action::View(View::Loops))).contains(",estimated"));
}
