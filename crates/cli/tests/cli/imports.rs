//! Within a crate, no module may import one that imports it, however indirectly.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

type Module = Vec<String>;
type Imports = BTreeMap<Module, BTreeSet<Module>>;

/// Records each path of a file as an edge between the two sibling modules that hold its ends.
fn read_paths(source: &str, own: &Module, imports: &mut Imports) {
    let shipped = source.split("#[cfg(test)]").next().unwrap();
    let code = shipped.lines().map(|line| line.split("//").next().unwrap());
    for path in
        code.flat_map(|line| line.split(|it: char| !it.is_alphanumeric() && !"_:".contains(it)))
    {
        let parts: Vec<&str> = path.split("::").filter(|part| !part.is_empty()).collect();
        let (base, rest) =
            match (parts.first(), parts.iter().take_while(|&&it| it == "super").count()) {
                (Some(&"crate"), _) => (&[][..], &parts[1..]),
                (_, 0) => continue,
                (_, up) => (&own[..own.len().saturating_sub(up)], &parts[up..]),
            };
        let target: Module = base.iter().cloned().chain(rest.iter().map(|&it| it.into())).collect();
        if let Some(at) = own.iter().zip(&target).position(|(own, target)| own != target) {
            imports.entry(own[..=at].to_vec()).or_default().insert(target[..=at].to_vec());
        }
    }
}

fn read_folder(folder: &Path, module: &Module, imports: &mut Imports) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_stem().unwrap().to_str().unwrap();
        let inner = (!["mod", "lib", "main"].contains(&name)).then(|| name.into());
        let own = module.iter().cloned().chain(inner).collect();
        if path.is_dir() {
            read_folder(&path, &own, imports);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            read_paths(&fs::read_to_string(path).unwrap(), &own, imports);
        }
    }
}

/// Modules that import nothing still listed are struck off, until only cycles and their users are left.
fn tangled(mut imports: Imports) -> Vec<Module> {
    loop {
        let listed: BTreeSet<Module> = imports.keys().cloned().collect();
        imports.retain(|_, targets| !targets.is_disjoint(&listed));
        if imports.len() == listed.len() {
            return imports.into_keys().collect();
        }
    }
}

#[test]
fn a_cycle_through_a_submodule_is_found() {
    let mut imports = Imports::new();
    read_paths("use crate::error::Error;", &vec!["lsm".into(), "planner".into()], &mut imports);
    assert!(tangled(imports.clone()).is_empty());
    read_paths("Tree(super::lsm::Problem),", &vec!["error".into()], &mut imports);
    assert_eq!(tangled(imports), [["error"], ["lsm"]]);
}

#[test]
fn no_crate_has_a_cycle() {
    for folder in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("..")).unwrap() {
        let (source, mut imports) = (folder.unwrap().path().join("src"), Imports::new());
        read_folder(&source, &Module::new(), &mut imports);
        assert_eq!(tangled(imports), [[""; 0]; 0], "{}", source.display());
    }
}
