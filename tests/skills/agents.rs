//! What agent files that were written for another agent do here.

use super::*;

/// The request of the subagent `a`, and what the user was told.
fn delegate(project: &Project) -> (Request, String) {
    let call = Reply::call("subagent", json!({ "task": "Work.", "agent": "a" }));
    let server = Server::new([call, Reply::text("Worked."), Reply::text("Done.")]);
    let run = project.turn(&server, &[]).success();
    (server.requests().remove(1), run.stderr)
}

#[test]
fn a_users_agent_starts_with_its_skills_and_what_it_cannot_have_is_named() {
    let project = Project::new();
    write_skill(
        &project,
        ".agent/skills/style",
        "description: d",
        "Be brief.",
    );
    let file = "---\nskills: style, gone\npermissionMode: bypassPermissions\nhooks:\n  Stop: []\n\
        ---\nReview.";
    project.write(project.user.join(".claude/agents/a.md"), file);
    let (request, told) = delegate(&project);
    assert_contains!(request.system(), "Review.\n\nFollow the skill `style`.");
    assert!(request.system().ends_with("Be brief."));
    for named in [
        "`hooks` is ignored",
        "`permissionMode` is ignored",
        "no skill `gone`",
    ] {
        assert_contains!(told, named);
    }
}

#[test]
fn an_empty_list_of_tools_gives_none_and_a_blank_one_gets_a_warning() {
    let project = Project::new();
    project.write(".agent/agents/a.md", "---\ntools: \"\"\n---\nThink.");
    assert_eq!(delegate(&project).0.tool_names(), [""; 0]);
    project.write(".agent/agents/a.md", "---\ntools:\n---\nThink.");
    assert_contains!(delegate(&project).1, "blank, so it has every tool");
}
