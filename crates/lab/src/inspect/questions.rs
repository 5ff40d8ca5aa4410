//! The user's probes and members, and what the filters answer.

use std::collections::HashMap;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use bloomlab_harness::{self as harness, Control, Note};
use bloomlab_keys::{FileProblem, KeyError, KeyFile, KeyType, Keys, ReadOptions};
use bloomlab_notation::show;
use bloomlab_results::{Health, KeyFileRecord, group_by};
use bloomlab_stored::KeyRange;
use itertools::Itertools;

use super::examined::{Examined, Scope, ScopeKind};
use super::filter::Loaded;
use super::key_list::KeyList;
use super::marks::Marks;
use super::options::{InspectOptions, last_name};
use crate::error::Error;
use crate::event::Event;
use crate::lab::Lab;

const KEY_TYPES: [KeyType; 6] = {
    use KeyType::*;
    [Text, Int, Int32, IntBe, Uuid, Double]
};

/// Keys that are asked between two looks at whether the work was cancelled.
const BATCH: usize = 8192;

/// Members that are also tried in every other type.
const SAMPLE: usize = 256;

/// The key files, in each type that a filter asks for.
#[derive(Default)]
pub(super) struct Questions {
    probes: Option<Given>,
    members: Option<Given>,
    key_type: Option<KeyType>,
    /// The first members, in each type that they can have.
    samples: Vec<(KeyType, KeyList)>,
    lists: Mutex<HashMap<KeyType, Result<Arc<Lists>, KeyError>>>,
    found: Mutex<HashMap<Arc<Scope>, Arc<Found>>>,
    members_among_probes: AtomicU64,
}

struct Given {
    file: Arc<KeyFile>,
    name: String,
    column: Option<String>,
}

struct Lists {
    probes: Option<KeyList>,
    members: Option<KeyList>,
}

/// The members that some filter of a scope has passed, as they were given and in each sample.
struct Found {
    members: Marks,
    samples: Vec<Marks>,
}

/// How the members fared in one scope.
pub(super) struct Lost {
    /// Those that no filter passes.
    pub count: u64,
    pub of: u64,
    pub key_type: KeyType,
    /// A type in which they are present.
    pub better_type: Option<KeyType>,
}

impl Questions {
    pub fn read(lab: &Lab, options: &InspectOptions) -> Result<Self, Error> {
        let mut memory_left = lab.engine.max_memory;
        let mut read = |path: &Path| -> Result<Given, harness::Error> {
            let column = options.key_column.clone().or(options.column.clone());
            let reading = ReadOptions {
                column: column.clone(),
                column_is_optional: options.key_column.is_none(),
                key_type: options.key_type,
                memory_limit: memory_left,
                count_repeats: false,
            };
            let (file, name) = (Arc::new(lab.catalog.read_keys(path, &reading)?), last_name(path));
            lab.tell(Event::Input(Note::Read(name.clone(), file.counts())));
            if file.skipped_header() {
                lab.tell(Event::Input(Note::Header(name.clone())));
            }
            let needed = file.bytes() + KeyList::footprint(file.len(), file.bytes());
            let problem = FileProblem::OverMemoryLimit { limit: memory_left };
            let too_much = KeyError::File { file: name.clone(), line: None, problem };
            memory_left = memory_left.checked_sub(needed).ok_or(too_much)?;
            Ok(Given { file, name, column })
        };
        let members = options.keys.as_deref().map(&mut read).transpose()?;
        let probes = options.probes.as_deref().map(&mut read).transpose()?;
        let sample = |key_type| {
            let first = |keys: Keys| KeyList::new(keys.slice(0..keys.len().min(SAMPLE)), None);
            Some((key_type, members.as_ref()?.file.read_as(key_type, first).ok()?))
        };
        let samples = KEY_TYPES.into_iter().filter_map(sample).collect();
        Ok(Self { probes, members, key_type: options.key_type, samples, ..Self::default() })
    }

    pub fn are_any(&self) -> bool {
        self.files().next().is_some()
    }

    pub fn records(&self) -> Vec<KeyFileRecord> {
        let record = |Given { file, name, column }: &Given| KeyFileRecord {
            name: name.clone(),
            column: column.clone(),
            keys: file.len(),
            digest: file.digest(),
        };
        self.files().map(record).collect()
    }

    /// Forgets the answers of a scan that is being done again.
    pub fn restart(&self) {
        self.found.lock().expect("no holder panics").clear();
    }

    /// Asks one filter, or the lack of one, unless the keys cannot be of its type.
    pub fn ask(
        &self,
        examined: &mut Examined,
        filter: Option<&Loaded>,
        range: Option<&KeyRange>,
        control: &Control,
    ) -> Result<(), harness::Error> {
        let Some(key_type) = self.type_for(&examined.scope) else { return Ok(()) };
        let Ok(lists) = self.lists(key_type) else { return Ok(()) };
        let router = filter.and_then(|filter| Some((filter, filter.router.as_ref().ok()?)));
        // What cannot be asked may hold any key, so it loses none.
        let is_answered = router.is_some() || examined.is(Health::Missing);
        let answer = |list: &KeyList, take: &mut dyn FnMut(usize, &[bool])| {
            let places = list.within(range);
            let mut answers = vec![true; places.len().min(BATCH)];
            for first in places.clone().step_by(BATCH) {
                control.advance(0)?;
                let answers = &mut answers[..BATCH.min(places.end - first)];
                router.inspect(|(filter, router)| filter.answer(router, list, first, answers));
                take(first, answers);
            }
            Ok::<_, harness::Error>(places)
        };
        if let Some(probes) = lists.probes.as_ref().filter(|_| is_answered) {
            let mut positives = 0;
            let places = answer(probes, &mut |_, answers| {
                positives += answers.iter().map(|&answer| u64::from(answer)).sum::<u64>();
            })?;
            (examined.row.queries, examined.row.positives) =
                (Some(places.len() as u64), Some(positives));
        }
        if let Some(members) = &lists.members {
            let found = self.found_in(&examined.scope, members.len());
            let places = answer(members, &mut |first, answers| found.members.set(first, answers))?;
            examined.members = is_answered.then_some(places);
            for ((_, sample), marks) in self.samples.iter().zip(&found.samples) {
                answer(sample, &mut |first, answers| marks.set(first, answers))?;
            }
        }
        Ok(())
    }

    /// Says which filters the keys did not suit. It is an error if they suited none.
    pub fn unasked(&self, examined: &[Examined]) -> Result<Vec<String>, Error> {
        if !self.are_any() {
            return Ok(Vec::new());
        }
        let is_suited =
            |key_type: Option<KeyType>| key_type.is_some_and(|it| self.lists(it).is_ok());
        let scopes = examined.iter().map(|it| &it.scope).unique();
        let by_type = group_by(scopes, |scope| self.type_for(scope));
        let (suited, others): (Vec<_>, Vec<_>) =
            by_type.iter().partition(|scopes| is_suited(self.type_for(scopes[0])));
        if suited.is_empty() && !others.is_empty() {
            let error =
                others.iter().find_map(|scopes| self.lists(self.type_for(scopes[0])?).err());
            return Err(error.map_or(Error::NoKeyType, |error| harness::Error::from(error).into()));
        }
        let caveat = |scopes: &Vec<&Arc<Scope>>| {
            let names = scopes.iter().map(|scope| scope.name.as_ref().unwrap_or(&scope.set));
            let why = match self.type_for(scopes[0]) {
                Some(key_type) => format!("the keys cannot be read as {key_type}"),
                None => "no key type gives such values".into(),
            };
            format!("Not asked, since {why}: {}.", bloomlab_notation::show::few(names))
        };
        let dropped = Some(self.members_among_probes.load(Relaxed)).filter(|&count| count > 0);
        let dropped = dropped.map(|count| {
            format!(
                "{} of the probes are among the keys, and were left out.",
                show::exact_count(count)
            )
        });
        let is_reached = |it: &Examined| {
            it.row.queries > Some(0) || it.members.as_ref().is_some_and(|it| !it.is_empty())
        };
        let unreached = (!examined.iter().any(is_reached)).then(|| {
            "No key reached a filter. A database asks a table only for keys within its range, so \
             the key type may be the mistake."
                .into()
        });
        Ok(others.into_iter().map(caveat).chain(dropped).chain(unreached).collect())
    }

    /// Fills in `false_negatives`. A key is lost only if no filter of its scope passes it, since it
    /// belongs to only some of the row groups or tables.
    pub fn count_lost(&self, examined: &mut [Examined]) -> HashMap<Arc<Scope>, Lost> {
        let found = self.found.lock().expect("no holder panics");
        for it in examined {
            let places = it.members.clone();
            it.row.false_negatives = places.map(|places| found[&it.scope].members.unset(places));
        }
        let lost = |(scope, found): (&Arc<Scope>, &Arc<Found>)| {
            let (count, of) = (found.members.all_unset(), found.members.len as u64);
            // Filters that pass most keys anyway would speak for any type.
            let is_convincing = |marks: &Marks| {
                let by_chance = libm::pow(1.0 - count as f64 / of as f64, marks.len as f64);
                marks.all_unset() == 0 && by_chance < 1e-3
            };
            let better = self.samples.iter().zip(&found.samples).find(|it| is_convincing(it.1));
            let (key_type, better_type) =
                (self.type_for(scope)?, better.map(|(sample, _)| sample.0));
            let better_type = better_type.filter(|&better| better != key_type);
            Some((scope.clone(), Lost { count, of, key_type, better_type }))
        };
        found.iter().filter_map(lost).collect()
    }

    fn files(&self) -> impl Iterator<Item = &Given> {
        self.members.iter().chain(&self.probes)
    }

    fn type_for(&self, scope: &Scope) -> Option<KeyType> {
        let own = self.files().next()?.file.key_type();
        self.key_type.or(if let ScopeKind::Column(key_type) = scope.kind {
            key_type
        } else {
            Some(own)
        })
    }

    fn lists(&self, key_type: KeyType) -> Result<Arc<Lists>, KeyError> {
        let list = |given: &Option<Given>, except: Option<&KeyList>| {
            let Some(given) = given else { return Ok(None) };
            given.file.read_as(key_type, |keys| {
                let list = KeyList::new(keys, except);
                self.members_among_probes.fetch_max((keys.len() - list.len()) as u64, Relaxed);
                Some(list)
            })
        };
        let make = || {
            let members = list(&self.members, None)?;
            Ok(Arc::new(Lists { probes: list(&self.probes, members.as_ref())?, members }))
        };
        self.lists.lock().expect("no holder panics").entry(key_type).or_insert_with(make).clone()
    }

    fn found_in(&self, scope: &Arc<Scope>, members: usize) -> Arc<Found> {
        let new = || {
            let samples = self.samples.iter().map(|(_, list)| Marks::new(list.len())).collect();
            Arc::new(Found { members: Marks::new(members), samples })
        };
        self.found
            .lock()
            .expect("no holder panics")
            .entry(scope.clone())
            .or_insert_with(new)
            .clone()
    }
}
