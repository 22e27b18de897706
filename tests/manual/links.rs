//! Whatever a page points to is there.

use super::{assert_none, found, pages};
use crate::support::repository;

/// A page less its blocks of code.
fn prose(page: &str) -> String {
    page.split("\n```").step_by(2).collect()
}

/// As GitHub makes them of the headings.
fn anchors(page: &str) -> Vec<String> {
    let anchor = |heading: &str| {
        let heading = heading.to_lowercase().replace(' ', "-");
        heading.replace(|it: char| !it.is_alphanumeric() && !"-_".contains(it), "")
    };
    let prose = prose(page);
    found(r"(?m)^#+ (.+)$", &prose)
        .into_iter()
        .map(anchor)
        .collect()
}

#[test]
fn every_link_leads_to_a_file_and_a_heading_that_exist() {
    let (mut faults, mut count) = (Vec::new(), 0);
    for (path, page) in pages() {
        let own = repository().join(&path);
        for link in found(r"\]\(([^):]+)\)", &prose(&page)) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = match file {
                "" => own.clone(),
                _ => own.parent().unwrap().join(file),
            };
            let has_anchor = |page: String| anchors(&page).iter().any(|it| it == anchor);
            let resolves = match anchor {
                "" => target.exists(),
                _ => std::fs::read_to_string(target).is_ok_and(has_anchor),
            };
            faults.extend((!resolves).then(|| format!("{path}: {link} leads nowhere")));
            count += 1;
        }
    }
    assert!(count > 100, "only {count} links were found");
    assert_none(&faults);
}

#[test]
fn the_readme_lists_every_page() {
    let mut pages = pages();
    let readme = pages.remove("README.md").unwrap();
    let (_, table) = readme.split_once("## Manual").unwrap();
    pages.retain(|path, _| !table.contains(&format!("]({path})")));
    assert_none(&Vec::from_iter(pages.into_keys()));
}

#[test]
fn every_source_file_that_a_page_names_exists() {
    let mut faults = Vec::new();
    for (path, page) in pages() {
        let named = found(r"`((?:host|sdk|tests|\.ci)/[\w./-]+)`", &page).into_iter();
        let absent = named.filter(|name| !repository().join(name).exists());
        faults.extend(absent.map(|name| format!("{path}: there is no {name}")));
    }
    assert_none(&faults);
}
