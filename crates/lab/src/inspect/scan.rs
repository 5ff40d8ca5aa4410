//! Reading every filter below some paths. Each thread holds the bits of one at a time.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use bloomlab_harness::{self as harness, Engine};
use bloomlab_notation::{names, show};
use bloomlab_results::{Health, StoredRow};
use bloomlab_stored::{Content, Database, Entry, Listing, Problem, StoredError, StoredFilter};
use itertools::Itertools;
use rayon::prelude::*;

use super::examined::{Examined, Scope};
use super::filter::Loaded;
use super::options::{InspectOptions, Target, last_name};
use super::questions::Questions;
use crate::error::Error;

/// How often a running database is listed, if it keeps replacing tables faster than they are read.
const ATTEMPTS: usize = 3;
/// The share of its tables that may be left out without another attempt.
const FEW: f64 = 0.02;

/// All that was read.
#[derive(Default)]
pub(super) struct Scan {
    pub examined: Vec<Examined>,
    pub sources: Vec<String>,
    pub files: usize,
    pub unread: Vec<StoredError>,
    pub damage: Vec<StoredError>,
    pub caveats: Vec<String>,
    superseded: usize,
    /// The columns and column families that were passed over.
    other_names: BTreeSet<String>,
}

/// A path, listed.
struct Source {
    name: String,
    is_folder: bool,
    /// Whether its name is needed to tell its files from those of other paths.
    has_company: bool,
    listing: Listing,
}

struct Scanner<'a> {
    engine: &'a Engine,
    column: Option<&'a str>,
    target: Target,
    questions: &'a Questions,
    scopes: Mutex<HashSet<Arc<Scope>>>,
}

impl Scan {
    pub fn of(
        engine: &Engine,
        paths: &[PathBuf],
        options: &InspectOptions,
        target: Target,
        questions: &Questions,
    ) -> Result<Self, Error> {
        let column = options.column.as_deref();
        let scanner = Scanner { engine, column, target, questions, scopes: Mutex::default() };
        // A member may have moved to a table that was not listed.
        let tolerated = if options.keys.is_some() { 0.0 } else { FEW };
        let mut scan = scanner.scan(paths)?;
        for _ in 1..ATTEMPTS {
            if scan.superseded as f64 > tolerated * scan.files as f64 {
                questions.restart();
                scan = scanner.scan(paths)?;
            }
        }
        if scan.superseded > 0 {
            scan.caveats.push(format!(
                "A running database replaced {} of its tables before they were read, so they are \
                 left out. A checkpoint of it would hold still.",
                show::exact_count(scan.superseded as u64)
            ));
        }
        if scan.files == 0 && scan.unread.len() == 1 {
            return Err(scan.unread.remove(0).into());
        }
        if let Some(column) = column {
            let is_found = scan.examined.iter().any(|it| it.scope.name.is_some());
            let is_for_keys = scan.other_names.is_empty() && questions.are_any();
            let was_read =
                scan.files > 0 && (scan.unread.is_empty() || !scan.other_names.is_empty());
            if !is_found && !is_for_keys && was_read && !scan.other_names.contains(column) {
                let known = scan.other_names.iter().map(String::as_str);
                return Err(Error::NoStoredColumn(match known.len() {
                    0 => "these files have no columns".into(),
                    _ => names::unknown("stored column", column, known),
                }));
            }
        }
        Ok(scan)
    }

    fn join(mut self, other: Self) -> Self {
        self.examined.extend(other.examined);
        self.files += other.files;
        self.unread.extend(other.unread);
        self.damage.extend(other.damage);
        self.caveats.extend(other.caveats);
        self.superseded += other.superseded;
        self.other_names.extend(other.other_names);
        self
    }
}

impl Source {
    /// The name of one of its files, or of a folder within it, among those of all paths.
    fn full_name(&self, file: &str) -> String {
        match file {
            "" => self.name.clone(),
            _ if !self.is_folder => self.name.clone(),
            _ if self.has_company => format!("{}/{file}", self.name),
            _ => file.into(),
        }
    }

    fn error(&self, file: &str, problem: Problem) -> StoredError {
        StoredError { file: self.full_name(file), problem }
    }

    fn database(&self, entry: &Entry) -> Option<&Database> {
        entry.database.map(|place| &self.listing.databases[place])
    }
}

impl Scanner<'_> {
    fn scan(&self, paths: &[PathBuf]) -> Result<Scan, harness::Error> {
        let mut scan = Scan::default();
        let sources = self.list(paths, &mut scan)?;
        let files =
            sources.iter().flat_map(|it| it.listing.files.iter().map(move |file| (it, file)));
        let (files, control) = (files.collect_vec(), &self.engine.control);
        let read = control.task("inspecting", || {
            control.expect(files.len() as u64);
            let read = |(source, entry)| {
                control.advance(0)?;
                let scan = self.read(source, entry)?;
                control.advance(1).map(|()| scan)
            };
            self.engine.map(files, read)
        });
        let mut scan = read.into_iter().fold_ok(scan, Scan::join)?;
        scan.caveats = scan.caveats.into_iter().unique().collect();
        scan.sources = sources.into_iter().map(|source| source.name).collect();
        Ok(scan)
    }

    fn list(&self, paths: &[PathBuf], scan: &mut Scan) -> Result<Vec<Source>, harness::Error> {
        let paths = paths.iter().map(PathBuf::as_path).unique().collect_vec();
        let (mut sources, mut copies) = (Vec::new(), std::collections::HashMap::new());
        for &path in &paths {
            self.engine.control.advance(0)?;
            let name = match copies.entry(last_name(path)).and_modify(|n| *n += 1).or_insert(1) {
                1 => last_name(path),
                copy => format!("{} ({copy})", last_name(path)),
            };
            let (is_folder, has_company) = (Path::is_dir(path), paths.len() > 1);
            let mut source = Source { name, is_folder, has_company, listing: Listing::default() };
            match bloomlab_stored::list(path) {
                Ok(listing) => source.listing = listing,
                Err(error) if error.file == last_name(path) => scan.unread.push(error),
                Err(error) => source.listing.errors.push(error),
            }
            let Listing { errors, databases, .. } = &source.listing;
            scan.unread.extend(errors.iter().map(|error| source.error(&error.file, error.problem)));
            for database in databases {
                let name = source.full_name(&database.folder);
                scan.caveats.extend(database.has_unfinished_edit.then(|| {
                    format!(
                        "The manifest of {name} ends in half an edit. That is normal while it runs \
                         or after a crash, but a copy that was cut short may lack tables."
                    )
                }));
            }
            sources.push(source);
        }
        Ok(sources)
    }

    fn read(&self, source: &Source, entry: &Entry) -> Result<Scan, harness::Error> {
        let mut scan = Scan::default();
        let mut reader = match entry.open() {
            Ok(reader) => reader,
            Err(error) if error.problem == Problem::Superseded => {
                return Ok(Scan { superseded: 1, ..scan });
            }
            Err(error) => {
                return Ok(Scan { unread: vec![source.error(&error.file, error.problem)], ..scan });
            }
        };
        scan.files = 1;
        if let Some(column) = self.column {
            scan.other_names.extend(reader.columns().iter().cloned());
            reader = reader.only_column(column);
        }
        // The row groups of one large file keep every thread busy too.
        let examine = |(place, stored)| Ok((place, self.examine(source, entry, stored)?));
        let mut parts: Vec<(usize, Scan)> =
            reader.enumerate().par_bridge().map(examine).collect::<Result<_, harness::Error>>()?;
        parts.sort_by_key(|(place, _)| *place);
        let mut scan = parts.into_iter().map(|(_, part)| part).fold(scan, Scan::join);
        scan.unread.dedup();
        scan.damage.dedup();
        Ok(scan)
    }

    fn examine(
        &self,
        source: &Source,
        entry: &Entry,
        stored: StoredFilter,
    ) -> Result<Scan, harness::Error> {
        self.engine.control.advance(0)?;
        let mut scan = Scan::default();
        if let Some((family, column)) = stored.place.column_family.as_ref().zip(self.column) {
            scan.other_names.insert(family.clone());
            if family != column {
                return Ok(scan);
            }
        }
        let mut it = Examined::new(&stored, &source.name, self.scope(source, entry, &stored));
        let loaded = match stored.content {
            Content::Present(filter) => Loaded::new(filter, self.engine.simd).map(Some),
            Content::Missing => Ok(None),
            Content::Unreadable(problem) => Err(problem),
        };
        let error = |problem| {
            let column = it.row.column.as_ref().map(|name| format!(", column {name}"));
            let file = source.full_name(&entry.file) + &column.unwrap_or_default();
            vec![StoredError { file, problem }]
        };
        match &loaded {
            Ok(None) => {}
            Ok(Some(filter)) => {
                let rate = filter.rate();
                it.row.estimated_fpr = Some(rate);
                it.row.estimated_keys = filter.keys().map(|keys| keys.round() as u64);
                it.row.health = self.target.judge(rate, it.row.m, it.known_keys());
                if let Some(problem) =
                    filter.router.as_ref().err().filter(|_| self.questions.are_any())
                {
                    scan.caveats.push(format!("Some tables were not asked: {problem}."));
                }
            }
            Err(problem) if problem.is_damage() => {
                scan.damage = error(*problem);
                it.row =
                    StoredRow { health: Health::Broken, ones: None, estimated_fpr: None, ..it.row };
            }
            Err(problem) => return Ok(Scan { unread: error(*problem), ..scan }),
        }
        let filter = loaded.as_ref().ok().and_then(Option::as_ref);
        self.questions.ask(&mut it, filter, entry.key_range(), &self.engine.control)?;
        scan.examined.push(it);
        Ok(scan)
    }

    fn scope(&self, source: &Source, entry: &Entry, stored: &StoredFilter) -> Arc<Scope> {
        let database = source.database(entry);
        let set = match database {
            Some(database) => source.full_name(&database.folder),
            None if source.is_folder || !source.has_company => source.name.clone(),
            None => String::new(),
        };
        let mut families = database.into_iter().flat_map(|database| &database.column_families);
        let family = families.find(|it| Some(&it.name) == stored.place.column_family.as_ref());
        let scope = Arc::new(Scope::of(stored, &set, &source.full_name(&entry.file), family));
        let mut scopes = self.scopes.lock().expect("no holder panics");
        scopes.get(&scope).cloned().unwrap_or_else(|| {
            scopes.insert(scope.clone());
            scope
        })
    }
}
