//! Hundreds of tools and skills in a small prompt.

use super::*;

const TOOLS: usize = 500;
const SKILLS: usize = 200;

/// With MCP servers of `each` tools.
fn crowded(each: usize) -> Project {
    let project = Project::new();
    let server = crate::mcp::mock(&["--many", &each.to_string()]);
    let servers = (0..TOOLS / each).map(|n| (format!("shop{n}"), server.clone()));
    project.settings(&json!({ "mcpServers": Value::from_iter(servers) }));
    for n in 0..SKILLS {
        let more = "It takes a while to say when to use it. ".repeat(10);
        let head = format!("description: {more}It is about item{n}x.");
        let folder = format!(".claude/skills/a-long-name-for-skill-{n}");
        write_skill(&project, folder, &head, &format!("Step {n}."));
    }
    project
}

/// The requests of a turn in which the model gives `reply`.
fn turn(project: &Project, model: &str, reply: Reply) -> Vec<Request> {
    let server = Server::new([reply, Reply::text("Done.")]);
    project.turn(&server, &["-m", model]).success();
    server.requests()
}

fn search(query: &str) -> Reply {
    Reply::call("tool_search", json!({ "query": query }))
}

#[test]
fn with_500_tools_and_200_skills_the_prompt_and_the_schemas_fit_16_kb() {
    for (model, each, limit) in [
        ("openai:test-70b", 250, 16_000),
        ("anthropic:test-70b", 50, 16_000),
        ("openai:test-4b", 250, 6_000),
    ] {
        let request = turn(&crowded(each), model, search("item7x")).remove(0);
        let tools = request.body["tools"].to_string();
        let bytes = request.system().len() + tools.len();
        assert!(bytes <= limit, "{model}: {bytes}");
        assert_contains!(tools, format!("mcp__shop1__* ({each})"));
        assert_contains!(tools, "a-long-name-for-skill-0, ");
        let names = request.tool_names().join(" ");
        assert_contains!(names, "read write edit bash");
        assert_contains!(names, "skill");
    }
}

#[test]
fn a_search_finds_each_of_500_tools_and_200_skills() {
    let tools = (0..TOOLS).map(|n| format!("mcp__shop0__tool_{n}"));
    let mut cases = Vec::from_iter(tools.map(|name| (name.clone(), format!("- {name}:"))));
    cases.push(("shop0 tool 321".into(), "- mcp__shop0__tool_321:".into()));
    for n in 0..SKILLS {
        let name = format!("a-long-name-for-skill-{n}");
        let found = format!("- skill with the name `{name}`:");
        let query = if n % 20 == 0 {
            format!("item{n}x")
        } else {
            name
        };
        cases.push((query, found));
    }
    let reply = cases[1..].iter().fold(search(&cases[0].0), |reply, case| {
        reply.and_call("tool_search", json!({ "query": case.0 }))
    });
    let results = turn(&crowded(TOOLS), "openai:test-70b", reply)[1].tool_results();
    assert_eq!(results.len(), cases.len());
    for (result, (query, found)) in results.iter().zip(&cases) {
        let best = result.lines().nth(1).unwrap_or_default();
        assert!(best.starts_with(found), "{query}: {result}");
    }
}
