//! The report on which filter to use.

use bloomlab_results::{Candidate, Consultation, Run, TargetMet};
use itertools::Itertools;

use crate::chart::style::{CALM, MUTED, Style};
use crate::chart::{
    Body, Case, Chart, Forest, Gallery, MAX_LINES, Plot, Point, Scale, Spacing, Unit,
};
use crate::document::{Block, Cell, Span, led_by};
use crate::table::{self, Column};
use crate::{Error, File, draw, format, prose, sections};

/// The files of a report of advice: `README.md`, `index.html`, and a chart as SVG and PNG.
pub fn render_advice(
    run: &Run,
    advice: &Consultation,
    ranked: &[Candidate],
) -> Result<Vec<File>, Error> {
    let gallery = Gallery { charts: chart(ranked).into_iter().collect(), note: None };
    let figures = draw::figures(gallery, &sections::stamp(run))?;
    let (mut page, _) = sections::opening(run, &advice.conclusion, figures, &[]);
    page.section("What to know", ranked.iter().flat_map(|found| remarks(found, ranked)));
    let notes = advice.notes.iter().map(|note| vec![Span::Text(prose::sentence(note))]);
    page.section("Limits of this advice", Block::list(notes));
    let evidence = ranked.first().map(|best| in_words(best, ranked));
    page.section("Cite this", sections::citation(run, &advice.conclusion, evidence));
    let about = |found: &Candidate| (in_words(found, ranked), false);
    page.section("Results", table::results(ranked, &columns(ranked), about, sections::source(run)));
    let method = [
        (
            "Sizes.",
            "Each filter is sized by its formula at the full count, with the floors of its hash and layout.",
        ),
        (
            "Checks.",
            "Each is then built and asked about its worst absent keys. One that misses gets a tighter setting, and one that loses or refuses a key is left out. Intervals hold with 95% confidence for all filters at once.",
        ),
        (
            "Timings.",
            "They are of batch lookups of absent keys, on the machine that wrote this report, and never repeat exactly.",
        ),
    ];
    sections::closing(&mut page, run, method.map(|(lead, rest)| led_by(lead, rest)).into());
    Ok(page.into_files())
}

/// The charts of the report, as SVG.
pub fn advice_charts(ranked: &[Candidate]) -> Vec<String> {
    draw::slides(chart(ranked).as_slice(), &sections::unsaved_stamp())
}

/// What the ranking goes by, beside the time of a lookup.
fn chart(ranked: &[Candidate]) -> Option<Chart> {
    let best = ranked.first()?;
    let (keys, name) = (format::setting(best.row.asked.n), best.name(ranked));
    let (title, cost) = match best.row.asked.fpr {
        Some(target) => (
            format!(
                "{name} keeps {keys} keys to {} in {}",
                format::round_rate(target),
                memory(best)
            ),
            Scale::new("Memory", Spacing::FromZero, Unit::Bytes),
        ),
        None => (
            format!("{name} gives {keys} keys a rate of {} in {}", expected(best), memory(best)),
            Scale::new("Expected false-positive rate", Spacing::Log, Unit::Rate),
        ),
    };
    let case = |(place, found): (usize, &Candidate)| {
        let Candidate { row, outlook } = found;
        let colour = if place == 0 { CALM } else { MUTED };
        let plot = |y| Plot {
            points: vec![Point::new(0.0, y, Style::dot(colour), place + 1)],
            ..Plot::default()
        };
        let (cost, figures) = match row.asked.fpr {
            Some(_) => (outlook.bytes as f64, memory(found)),
            None => (row.theory.expected_fpr, expected(found)),
        };
        let remarks = [(place == 0, "the choice"), (outlook.fastest, "fastest")];
        Case {
            name: found.name(ranked),
            detail: String::new(),
            plots: vec![plot(cost), plot(outlook.ns_per_key)],
            figures: format!("{figures}, {:.1} ns", outlook.ns_per_key),
            remark: (remarks.iter().filter(|it| it.0).map(|it| it.1).join(", "), colour),
        }
    };
    let forest = Forest {
        scales: vec![cost, Scale::new("Nanoseconds per lookup", Spacing::FromZero, Unit::Number)],
        cases: ranked.iter().take(MAX_LINES).enumerate().map(case).collect(),
        point_meaning: "",
    };
    let timed = format::setting(best.outlook.measured_n);
    let subtitle = format!("{} keys; lookups timed at n = {timed}", best.row.asked.keys);
    Some(Chart { title, subtitle, body: Body::Forest(forest) })
}

fn remarks(found: &Candidate, ranked: &[Candidate]) -> impl Iterator<Item = Block> + use<> {
    let outlook = &found.outlook;
    let assumes = outlook.assumes.as_ref().map(|what| format!("its model assumes {what}"));
    let known = outlook.gives_up.iter().chain(&assumes).map(|it| prose::sentence(it)).join(" ");
    let known = (!known.is_empty()).then(|| led_by(format!("{}:", found.name(ranked)), known));
    let options = outlook.options.as_deref().map(|it| Block::Command(prose::one_line(it)));
    known.map(Block::Paragraph).into_iter().chain(options)
}

fn columns(ranked: &[Candidate]) -> Vec<Column<Candidate>> {
    let (setting, outcome) = (Column::<Candidate>::setting, Column::<Candidate>::outcome);
    let rate = |heading, rate| Column::rate(heading, ranked, rate);
    vec![
        outcome("Backend", |it| Some(Cell::text(&it.row.asked.backend))),
        setting("Hash", |it| it.row.asked.hash.as_ref().map(Cell::text)),
        setting("Keys", |it| Some(Cell::text(&it.row.asked.keys))),
        setting("Key type", |it| Some(Cell::text(it.row.asked.key_type.to_string()))),
        outcome("Memory", |it| Some(Cell::number(it.outlook.bytes as f64, memory(it)))),
        outcome("k", |it| it.row.built.k.map(|k| table::exact(k.into()))),
        rate("Rate to ask for", |it| it.outlook.ask_fpr),
        outcome("Bits per key to ask for", |it| it.outlook.ask_bits_per_key.map(table::number)),
        rate("Expected", |it| Some(it.row.theory.expected_fpr)),
        outcome("Measured (95% interval)", |it| {
            Some(Cell::number(it.row.counted.fpr, format::interval(&it.row)))
        }),
        setting("Checked with n", |it| Some(table::exact(it.outlook.measured_n))),
        outcome("ns per lookup", |it| Some(table::number(it.outlook.ns_per_key))),
        rate("At twice n", |it| it.outlook.fpr_at_twice_n),
        outcome("Let through per second", |it| {
            it.outlook.false_positives_per_second.map(table::number)
        }),
    ]
}

fn memory(found: &Candidate) -> String {
    format::bytes(found.outlook.bytes)
}

fn expected(found: &Candidate) -> String {
    format::rate(found.row.theory.expected_fpr)
}

/// A candidate, so that it can be quoted alone.
fn in_words(found: &Candidate, ranked: &[Candidate]) -> String {
    let Candidate { row, outlook } = found;
    let doubt = match row.judged.target_met {
        Some(TargetMet::Unknown) => ", which does not confirm the target",
        _ => "",
    };
    let assuming = outlook.assumes.as_ref().map(|what| format!(" It assumes {what}."));
    format!(
        "{} takes {} for {} {} keys, with an expected rate of {}. A check with {} keys gave {} \
         (95% interval {}){doubt}.{}",
        found.name(ranked),
        memory(found),
        format::setting(row.asked.n),
        row.asked.keys,
        expected(found),
        format::setting(outlook.measured_n),
        format::measured(row),
        format::interval(row),
        assuming.unwrap_or_default()
    )
}
