//! What the rows show, in words.
//!
//! Each row has one [`Outcome`]. The `study` decides whether backends or hashes are on trial;
//! `faults` finds where each fails and ranks that by harm; `choice` compares real alternatives; and
//! `rules` tests rules of thumb. All give [`Finding`]s, which take their places in one ranking. An
//! experiment only steers: it says which kind of finding answers its question.

mod cause;
mod choice;
mod faults;
mod outcome;
mod overview;
mod rules;
mod scope;
mod study;
mod tables;

use bloomlab_results::{Analysis, Row};
use itertools::{Itertools, chain};

pub use outcome::{Outcome, excess, goal, in_words, refused_share};
pub use rules::{best_k_by_theory, rule_of_thumb_k};
pub use study::Study;
pub use tables::tables;

const MOST_FINDINGS: usize = 5;
const MOST_SENTENCES: usize = 3;

/// One thing that the rows show.
pub struct Finding<'a> {
    /// One sentence, with what its numbers assume.
    pub claim: String,
    /// How far it reaches.
    pub detail: Option<String>,
    /// What to do about it.
    pub advice: Option<String>,
    /// The row whose number it gives.
    pub row: &'a Row,
}

/// All that a report concludes.
pub struct Conclusions<'a> {
    /// One to three plain sentences.
    pub answer: String,
    /// The weightiest first.
    pub findings: Vec<Finding<'a>>,
}

/// Ranks the findings, and words the answer from the first of them.
pub fn conclude<'a>(study: &Study<'a>) -> Conclusions<'a> {
    use Analysis::*;
    let mut faults = faults::find(study, MOST_FINDINGS);
    let (mut choices, at_stake) = choice::find(study);

    // What the experiment asks about leads. Among variants, a poor choice can outweigh a mild fault.
    let mut leading = if study.asks(BestK) { rules::best_k(study) } else { Vec::new() };
    let is_mild = |it: &Finding| Outcome::of(it.row) == Outcome::Worse && excess(it.row) < at_stake;
    if study.asks(Layouts) || study.asks(Variants) && faults.first().is_none_or(is_mild) {
        leading.append(&mut choices);
    }
    let textbook = rules::textbook(study).filter(|_| study.asks(SmallFilters));
    let width = rules::hash_width(study).filter(|_| study.asks(Hashes) || study.asks(HashFloor));
    let asked = chain(textbook, width).collect_vec();
    let is_quiet = faults.is_empty() && leading.is_empty();
    let others = chain(choices, overview::findings(study, is_quiet)).collect_vec();

    let (overview, worst) = (overview::sentence(study), faults.first());
    let claim = |finding: &Finding| finding.claim.clone();
    let sentences = match worst.or(others.first()) {
        _ if !leading.is_empty() => {
            let leads = leading.iter().take(MOST_SENTENCES - usize::from(worst.is_some()));
            leads.chain(worst).map(claim).chain(overview.filter(|_| worst.is_none())).collect_vec()
        }
        Some(first) => {
            // Among many hashes, which to use matters more than the width of a few.
            let rule = asked.first().filter(|_| !study.asks(Hashes)).map(claim);
            chain!(overview, [claim(first)], rule.or(first.advice.clone())).collect()
        }
        None => vec!["Nothing was measured.".into()],
    };

    faults.truncate(MOST_FINDINGS.saturating_sub(leading.len() + asked.len()).max(1));
    let ranked = chain!(leading, faults, asked, others);
    Conclusions {
        answer: sentences.iter().take(MOST_SENTENCES).join(" "),
        findings: ranked.take(MOST_FINDINGS).collect(),
    }
}
