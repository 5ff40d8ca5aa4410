//! The parts that accuracy and speed reports have in common.

use bloomlab_results::{Machine, Origin, Run, RunKind, group_by};

use crate::command;
use crate::document::{Block, Document, Span, Tone, led_by};
use crate::format::exact_count;
use crate::prose::{self, sentence};

/// The heading of a run's report.
pub fn title(run: &Run) -> String {
    let names = [&run.experiment.title, &run.experiment.name];
    names.into_iter().find(|name| !name.trim().is_empty()).map_or("Results".into(), String::clone)
}

/// Where a run's timings were taken, if it is one of timings.
pub fn machine(run: &Run) -> Option<&Machine> {
    match &run.kind {
        RunKind::Speed { machine } => Some(machine),
        _ => None,
    }
}

/// What a reader must know before trusting a run: each as a label and an explanation.
pub fn warnings(run: &Run) -> Vec<(String, String)> {
    let quick = run.quick.then(|| {
        let why = "The budget was cut for a first look. Run without --quick before citing it.";
        ("Quick run".into(), why.into())
    });
    let shard = run.shard.as_ref().map(|shard| {
        let plan = prose::counted(run.cells, "case");
        let why = format!("The findings cover only this shard's part of the plan of {plan}. Join the shards with bloomlab merge.");
        (format!("Partial results: shard {} of {}", shard.index, shard.count), why)
    });
    let noise = machine(run).and_then(|machine| machine.noise.as_deref());
    let noise = noise.map(|why| ("Noisy machine".into(), sentence(why)));
    [quick, shard, noise].into_iter().flatten().collect()
}

/// A finding as it stands on the page, with all that it takes to cite it alone.
pub struct Cited {
    pub claim: String,
    /// Its reach, what to do, and the numbers behind it.
    pub support: String,
    /// The place of its row among the results.
    pub index: usize,
}

/// A report from its title to its findings. The first of the figures goes between, and the others
/// are handed back.
pub fn opening(
    run: &Run,
    answer: &str,
    mut figures: Vec<Block>,
    findings: &[Cited],
) -> (Document, Vec<Block>) {
    let mut page = Document { title: title(run), has_index: has_index(run), blocks: Vec::new() };
    if !run.experiment.question.trim().is_empty() {
        page.blocks.push(Block::Lead(run.experiment.question.clone()));
    }
    page.blocks.push(Block::Callout(Tone::Advice, vec![Span::Text(answer.into())]));
    for (label, why) in warnings(run) {
        page.blocks.push(Block::Callout(Tone::Warning, led_by(format!("{label}."), why)));
    }
    let first = figures.iter().position(|block| matches!(block, Block::Figure(_)));
    page.blocks.extend(first.map(|first| figures.remove(first)));
    let finding = |Cited { claim, support, index }: &Cited| {
        let source = [Span::RowLink(index + 1), Span::Text(format!(" of {}", digest(run)))];
        led_by(claim, format!("{support} Source: ")).into_iter().chain(source).collect()
    };
    page.section("Findings", Block::list(findings.iter().map(finding)));
    (page, figures)
}

/// A sweep writes the index above its reports. A run from flags goes to a folder by itself.
fn has_index(run: &Run) -> bool {
    run.origin != Origin::Flags
}

/// The last words of a citation.
pub fn source(run: &Run) -> String {
    let seed = match run.kind {
        RunKind::Stored { .. } => String::new(),
        _ => format!(" seed {},", run.experiment.seed),
    };
    format!("Source: “{}”, bloomlab {},{seed} {}", title(run), run.program_version, digest(run))
}

/// The results by their digest, with any warning that must travel with them.
fn digest(run: &Run) -> String {
    let warnings: String = warnings(run).iter().map(|(label, _)| format!(" {label}.")).collect();
    let digest: String = run.results_digest.chars().take(16).collect();
    format!("results.csv, SHA-256 {digest}.{warnings}")
}

/// The answer with its source and the first finding's evidence, ready to paste.
pub fn citation(run: &Run, answer: &str, evidence: Option<String>) -> [Block; 2] {
    let text = format!(
        "{answer}{} {}",
        evidence.map(|evidence| format!(" Measured: {evidence}")).unwrap_or_default(),
        source(run),
    );
    let rows = "To cite one row, click its number in the table of index.html.";
    [Block::Callout(Tone::Citation, vec![Span::Text(text)]), Block::text(rows)]
}

/// Adds what was skipped and measured, the method, and how to run it again.
pub fn closing(page: &mut Document, run: &Run, method: Vec<Vec<Span>>) {
    let skipped = group_by(&run.skipped, |skipped| &skipped.reason).into_iter().map(|group| {
        let what = prose::list(group.iter().map(|skipped| &skipped.what));
        led_by(format!("{}:", group[0].reason), sentence(&what))
    });
    page.section("Skipped combinations", Block::list(skipped));

    let backends = run.backends.iter().map(|note| {
        let matches = note.matches.as_ref().map(|version| format!("Matches {version}"));
        let assumes = note.assumes.as_ref().map(|what| format!("Assumes {what}"));
        let parts = [Some(&note.about), matches.as_ref(), assumes.as_ref()];
        let parts: Vec<_> = parts.into_iter().flatten().map(|part| sentence(part)).collect();
        led_by(format!("{}:", note.name), parts.join(" "))
    });
    page.section("Backends", Block::list(backends));

    let key_files = run.key_files.iter().map(|file| {
        let column =
            file.column.as_ref().map(|name| format!(" in column “{name}”")).unwrap_or_default();
        let keys = exact_count(file.keys);
        led_by(
            format!("{}:", file.name),
            format!("{keys} distinct keys{column}, SHA-256 {}.", file.digest),
        )
    });
    page.section("Key files", Block::list(key_files));

    page.section("Method", Block::list(method));
    page.section("Reproduce", [Block::Command(command::reproduce(run))]);
}

/// A line for each chart, so that one pasted alone still shows its source and any warning.
pub fn stamp(run: &Run) -> String {
    let mut parts: Vec<String> = warnings(run).into_iter().map(|(label, _)| label).collect();
    parts.push(format!("bloomlab {}", run.program_version));
    parts.join(" · ")
}

/// The same for a chart of results that have not been saved as a run.
pub fn unsaved_stamp() -> String {
    stamp(&Run { program_version: env!("CARGO_PKG_VERSION").into(), ..Run::default() })
}
