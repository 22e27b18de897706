//! The `tool_search` tool.

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::{Value, json};

use super::{Division, divide, family, size};
use crate::{
    Action, Call, Output, Setup, Tier, Tool, ToolError, ToolSpec,
    permissions::{Access, Reach},
};

pub const TOOL_SEARCH: &str = "tool_search";

const MAX_FOUND: usize = 5;
const MAX_SUMMARY_BYTES: usize = 200;
const MAX_QUERY_WORDS: usize = 32;
/// How much more a word counts in a name than in a description.
const NAME_WEIGHT: f64 = 3.0;
/// What scores less than this share of the best is noise.
const MIN_SHARE: f64 = 0.4;
/// A shorter word matches only itself, and no word that starts with it.
const MIN_STEM_BYTES: usize = 4;

pub fn tool_search() -> Arc<dyn Tool> {
    Arc::new(ToolSearch(ToolSpec {
        name: TOOL_SEARCH.to_owned(),
        description: "Get more tools, by name or keywords.".to_owned(),
        parameters: json!({
            "type": "object",
            "properties": { "query": { "type": "string" } },
            "required": ["query"],
            "additionalProperties": false,
        }),
    }))
}

/// The search's schema, with a word on what there is to find.
pub(super) fn advertise(search: &ToolSpec, left_out: &[&ToolSpec], tier: Tier) -> ToolSpec {
    if left_out.is_empty() {
        return ToolSpec {
            description: "Find skills, by name or keywords.".to_owned(),
            ..search.clone()
        };
    }
    let room = match tier {
        Tier::Small => 300,
        Tier::Large => 1500,
    };
    let names = outline(left_out, room);
    ToolSpec {
        description: format!("{} It has: {names}.", search.description),
        ..search.clone()
    }
}

/// As many names as fit in `room` bytes.
fn outline(tools: &[&ToolSpec], mut room: usize) -> String {
    let (mut names, mut unnamed) = (Vec::new(), 0);
    for members in tools.chunk_by(|a, b| family(a) == family(b)) {
        let name = match members {
            [tool] => tool.name.clone(),
            _ => format!("{}__* ({})", family(members[0]), members.len()),
        };
        match room.checked_sub(name.len() + ", ".len()) {
            Some(rest) => {
                room = rest;
                names.push(name);
            }
            None => unnamed += members.len(),
        }
    }
    names.extend((unnamed > 0).then(|| format!("and {unnamed} more")));
    names.join(", ")
}

struct ToolSearch(ToolSpec);

impl Tool for ToolSearch {
    fn spec(&self) -> &ToolSpec {
        &self.0
    }

    fn only_reads(&self) -> bool {
        true
    }

    fn plan(&self, input: &Value) -> Result<Box<dyn Action>, ToolError> {
        let query = input["query"].as_str().unwrap_or_default().to_owned();
        Ok(Box::new(Search { query }))
    }
}

struct Search {
    query: String,
}

#[async_trait]
impl Action for Search {
    fn accesses(&self) -> Vec<Access> {
        vec![Access::Use {
            subject: self.query.clone(),
            reach: Reach::Reads,
        }]
    }

    async fn run(self: Box<Self>, call: &Call) -> Result<Output, ToolError> {
        let setup = call.session.setup();
        let Division { left_out, .. } = divide(&setup);
        let room = setup.limits().found_schemas;
        let mut hits = ranked(&self.query, &findable(&setup, &left_out));
        if hits.is_empty() {
            return Ok(Output::text(match left_out.len() {
                0 => "No tool matches, and you already have them all.".to_owned(),
                _ => format!(
                    "No tool matches. Try other words, or a name from: {}.",
                    outline(&left_out, room)
                ),
            }));
        }
        let rest = hits.split_off(fitting(&hits, room));
        call.offer_tools(&Vec::from_iter(hits.iter().map(|it| it.tool.name.clone())));
        let mut lines = vec!["You can now call:".to_owned()];
        lines.extend(hits.into_iter().map(summary));
        if !rest.is_empty() {
            let count = rest.len();
            lines.push(format!("[{count} more match. Add words to see them.]"));
        }
        Ok(Output::text(lines.join("\n")))
    }
}

/// A tool, or one of its topics.
#[derive(Clone, Copy)]
struct Findable<'a> {
    name: &'a str,
    description: &'a str,
    tool: &'a ToolSpec,
    is_topic: bool,
}

impl<'a> From<&'a ToolSpec> for Findable<'a> {
    fn from(tool: &'a ToolSpec) -> Self {
        Self {
            name: &tool.name,
            description: &tool.description,
            tool,
            is_topic: false,
        }
    }
}

/// The tools that are out of view come first, and so win a tie.
fn findable<'a>(setup: &'a Setup, left_out: &[&ToolSpec]) -> Vec<Findable<'a>> {
    let tools = setup.tools.iter().map(|offered| offered.tool());
    let tools = tools.filter(|tool| tool.spec().name != TOOL_SEARCH);
    let mut all = Vec::from_iter(tools.clone().map(|tool| Findable::from(tool.spec())));
    all.sort_by_cached_key(|it| left_out.iter().all(|other| other.name != it.name));
    for tool in tools {
        all.extend(tool.topics().iter().map(|topic| Findable {
            name: &topic.name,
            description: &topic.description,
            tool: tool.spec(),
            is_topic: true,
        }));
    }
    all
}

/// How many of the hits there is room for. The best always gets in.
fn fitting(hits: &[Findable<'_>], room: usize) -> usize {
    let totals = hits.iter().take(MAX_FOUND).scan(0, |total, hit| {
        *total += size(hit.tool);
        Some(*total)
    });
    totals.take_while(|&total| total <= room).count().max(1)
}

/// A tool's whole description comes with its schema, but a topic's comes only here.
fn summary(hit: Findable<'_>) -> String {
    let (name, description) = (hit.name, hit.description);
    if hit.is_topic {
        return format!("- {} with the name `{name}`: {description}", hit.tool.name);
    }
    let line = description.trim().lines().next().unwrap_or_default();
    let line = &line[..line.floor_char_boundary(MAX_SUMMARY_BYTES)];
    format!("- {name}: {line}")
}

/// Those that a query names, or else those that have its words, the best first. A word counts for
/// more the fewer have it.
fn ranked<'a>(query: &str, tools: &[Findable<'a>]) -> Vec<Findable<'a>> {
    let names = query.trim().trim_start_matches("select:").split([',', ' ']);
    let named = names.filter(|name| !name.is_empty()).map(|name| {
        let tools = tools.iter().copied();
        Vec::from_iter(tools.filter(|tool| tool.name.eq_ignore_ascii_case(name)))
    });
    let named = Vec::from_iter(named);
    if named.iter().all(|tools| !tools.is_empty()) {
        return named.concat();
    }
    let texts = tools
        .iter()
        .map(|it| (words(it.name), words(it.description)));
    let texts = Vec::from_iter(texts);
    let mut scored = Vec::from_iter(tools.iter().map(|&tool| (0.0, tool)));
    for wanted in words(query).iter().take(MAX_QUERY_WORDS) {
        let uses = |words: &[String]| words.iter().filter(|it| are_akin(it, wanted)).count();
        // Each further use adds less, and all of them together less than the first.
        let weight = |words: &[String]| match uses(words) {
            0 => 0.0,
            uses => 1.5 - 0.5 / uses as f64,
        };
        let weights = Vec::from_iter(
            texts
                .iter()
                .map(|(name, description)| NAME_WEIGHT * weight(name) + weight(description)),
        );
        let holders = weights.iter().filter(|&&weight| weight > 0.0).count();
        let rarity = (tools.len() as f64 / holders.max(1) as f64).ln_1p();
        for ((score, _), weight) in scored.iter_mut().zip(weights) {
            *score += weight * rarity;
        }
    }
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    let least = scored.first().map_or(0.0, |(best, _)| best * MIN_SHARE);
    scored.retain(|&(score, _)| score > least);
    scored.into_iter().map(|(_, tool)| tool).collect()
}

/// In lower case, and split where `camelCase` has a seam.
fn words(text: &str) -> Vec<String> {
    let characters = Vec::from_iter(text.chars());
    let runs = characters.split(|character| !character.is_alphanumeric());
    let words = runs.flat_map(|run| run.chunk_by(|a, b| !(a.is_lowercase() && b.is_uppercase())));
    Vec::from_iter(words.map(|word| String::from_iter(word).to_lowercase()))
}

fn are_akin(a: &str, b: &str) -> bool {
    let is_stem = |stem: &str, word: &str| stem.len() >= MIN_STEM_BYTES && word.starts_with(stem);
    a.trim_end_matches('s') == b.trim_end_matches('s') || is_stem(a, b) || is_stem(b, a)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tools() -> [ToolSpec; 5] {
        [
            (
                "mcp__github__list_issues",
                "List the issues of a repository.",
            ),
            ("mcp__github__create_issue", "Open an issue."),
            ("mcp__github__merge", "Merge a pull request."),
            ("getForecast", "The weather for a city."),
            ("merge", "Join two files."),
        ]
        .map(|(name, description)| ToolSpec {
            name: name.to_owned(),
            description: description.to_owned(),
            parameters: json!({}),
        })
    }

    #[test]
    fn a_query_finds_tools_by_name_or_by_its_rarer_words() {
        let tools = tools();
        for (query, first, count) in [
            ("merge", Some("merge"), 1),
            ("select:getforecast, merge", Some("getForecast"), 2),
            (
                "create a GitHub issue",
                Some("mcp__github__create_issue"),
                2,
            ),
            ("FORECASTS", Some("getForecast"), 1),
            ("what is the weather", Some("getForecast"), 2),
            ("mcp__github__*", Some("mcp__github__list_issues"), 3),
            ("database", None, 0),
            (" ", None, 0),
        ] {
            let hits = ranked(query, &tools.each_ref().map(Findable::from));
            let found = (hits.first().map(|hit| hit.name), hits.len());
            assert_eq!(found, (first, count), "{query}");
        }
    }

    #[test]
    fn a_description_that_dwells_on_a_word_beats_one_that_mentions_it() {
        let [mut passing, mut about, ..] = tools();
        passing.description = "Writes letters, but not spreadsheets.".to_owned();
        about.description = "Opens a spreadsheet, or makes new spreadsheets.".to_owned();
        let hits = ranked("spreadsheet", &[&passing, &about].map(Findable::from));
        assert_eq!(hits[0].name, about.name);
    }

    #[test]
    fn an_outline_names_a_family_once_and_counts_what_has_no_room() {
        let tools = tools();
        let outline = |room| outline(&tools.each_ref(), room);
        assert_eq!(outline(99), "mcp__github__* (3), getForecast, merge");
        assert_eq!(outline(22), "mcp__github__* (3), and 2 more");
    }
}
