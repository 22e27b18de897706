//! Tools whose schemas are left out of the request, and `tool_search`.

use serde_json::json;

use super::{LARGE, SMALL};
use crate::{
    assert_contains,
    support::{Project, Reply, Request, Server},
};

/// With a plugin in `many` that has `count` tools of one family, and one more.
fn project(count: usize) -> Project {
    let project = Project::new();
    let script = r#"
        const tool = (description) => ({
            description: description + "\n" + "It takes a while to say so. ".repeat(12),
            parameters: { type: "object", properties: { id: { type: "integer" } } },
            run: ({ id }) => `${description} ${id}`,
        });
        export const tools = {};
        for (let n = 0; n < COUNT; n++) tools[`shop__report_${n}`] = tool(`Shows sales ${n}.`);
        tools.shop__refund = tool("Pays a customer back.");"#;
    let script = script.replace("COUNT", &count.to_string());
    project.script_at("many", json!({}), &script);
    project
}

fn search(query: &str) -> Reply {
    Reply::call("tool_search", json!({ "query": query }))
}

fn turn(project: &Project, flags: &[&str], mut replies: Vec<Reply>) -> Vec<Request> {
    replies.push(Reply::text("Done."));
    let server = Server::new(replies);
    let flags = [flags, &["--plugin", "many"]].concat();
    project.turn(&server, &flags).success();
    server.requests()
}

fn shop_tools(request: &Request) -> Vec<String> {
    let mut names = request.tool_names();
    names.retain(|name| name.starts_with("shop__"));
    names
}

#[test]
fn tools_past_the_budget_are_found_by_a_search_and_stay_found() {
    let project = project(60);
    let call = Reply::call("shop__refund", json!({ "id": 7 }));
    let requests = turn(&project, LARGE, vec![search("pay customer"), call]);
    assert_eq!(shop_tools(&requests[0]), [""; 0]);
    assert_contains!(requests[0].body["tools"], "It has: shop__* (61).");
    assert_eq!(
        requests[2].tool_results(),
        [
            "You can now call:\n- shop__refund: Pays a customer back.",
            "Pays a customer back. 7"
        ]
    );
    let tools = |index: usize| requests[index].body["tools"].as_array().unwrap();
    assert!(tools(1).starts_with(tools(0)) && tools(1) == tools(2));
    assert!(requests[2].messages().starts_with(requests[0].messages()));

    let resumed = turn(&project, &["-c"], Vec::new());
    assert_eq!(shop_tools(&resumed[0]), ["shop__refund"]);
}

#[test]
fn the_tier_sets_the_budget() {
    let project = project(9);
    let offered = |flags| shop_tools(&turn(&project, flags, Vec::new())[0]).len();
    assert_eq!((offered(LARGE), offered(SMALL)), (10, 0));
}

#[test]
fn a_tool_that_is_left_out_can_be_called_by_name_and_still_passes_the_gate() {
    let calls = vec![
        Reply::call("shop__report_3", json!({ "id": "1" })),
        Reply::call("shop__refund", json!({ "id": 1 })),
        Reply::call("refund", json!({ "id": 1 })),
    ];
    let flags = [SMALL, &["--deny", "shop__refund"]].concat();
    let results = turn(&project(60), &flags, calls)[3].tool_results();
    assert_eq!(results[0], "Shows sales 3. 1");
    assert_contains!(results[1], "the deny rule `shop__refund`");
    assert_contains!(results[2], "Call `shop__refund(id?)` instead");
}

#[test]
fn many_searches_do_not_fill_the_window() {
    let names = Vec::from_iter((0..20).map(|n| format!("shop__report_{n}")));
    let mut searches = vec![search("sales"), search("zebra")];
    searches.extend(names.iter().map(|name| search(name)));
    let last = turn(&project(60), SMALL, searches).pop().unwrap();
    let results = last.tool_results();
    assert_contains!(results[0], "[55 more match. Add words to see them.]");
    assert_contains!(results[1], "No tool matches. Try other words, or a name");
    let found = shop_tools(&last);
    assert!((2..10).contains(&found.len()), "{found:?}");
    assert!(names.ends_with(&found), "{found:?}");
}

#[test]
fn a_plugin_that_the_model_loads_has_its_tools_offered_even_past_the_budget() {
    let load = Reply::call("load_plugin", json!({ "path": "many" }));
    let server = Server::new([load, Reply::text("Done.")]);
    project(4).turn(&server, SMALL).success();
    assert_eq!(shop_tools(&server.last_request()).len(), 5);
}
