//! What a plugin may do, in the words that the user approves.

use agent_core::HookEvent;

use crate::{Configuration, Contributions, HookGrant, HostGrant, Limits, Manifest, SessionGrant};

const INSTRUCTS: &str = "can instruct the agent";
const SEES_ALL: &str = "sees your whole conversation";

/// One clause for each thing, so that the lists of two versions can be compared.
pub fn effects(
    manifest: &Manifest,
    configuration: &Configuration,
    contributions: &Contributions,
) -> Vec<String> {
    let Manifest {
        capabilities: granted,
        limits,
        ..
    } = manifest;
    let host = |grant| describe_host(grant, configuration);
    let mut effects = Vec::new();
    effects.extend(granted.exec.iter().map(|grant| {
        let place = match (grant.is_sandboxed(), granted.write.is_empty()) {
            (true, true) => "in a read-only sandbox if this machine has one",
            (true, false) => "in a sandbox if this machine has one, with your workspace writable",
            (false, _) => "outside any sandbox",
        };
        format!(
            "runs `{}`, {place}, and can do whatever that program can",
            grant.pattern()
        )
    }));
    for (name, secret) in &granted.secrets {
        effects.push(format!("sends your {name} to {}", host(&secret.host)));
    }
    for grant in &granted.http {
        effects.push(format!("can send whatever it sees to {}", host(grant)));
    }
    for glob in &granted.write {
        effects.push(format!("changes your files that match {glob}"));
    }
    for glob in &granted.read {
        effects.push(format!("reads your files that match {glob}"));
    }
    effects.extend(granted.providers.iter().map(|name| {
        format!(
            "sees your whole conversation and answers as the model, tool calls included, if you \
             select its provider `{name:.64}`",
            name = name.escape_debug().to_string()
        )
    }));
    effects.extend(granted.agent.iter().map(|tool| {
        let tools = match tool.contains('*') {
            true => "any tool that matches ",
            false => "",
        };
        format!(
            "can have a subagent call {tools}`{}` as the agent may, and sees what it finds",
            tool.escape_debug()
        )
    }));

    let mut plain: Vec<&str> = granted
        .hooks
        .iter()
        .flat_map(|&grant| hook_effects(grant))
        .copied()
        .collect();
    plain.extend(granted.session.map(|_| SEES_ALL));
    if granted.session == Some(SessionGrant::Control) {
        plain.extend([
            INSTRUCTS,
            "can send prompts as you, switch the model or the tools, and start a new session",
        ]);
    }
    if granted.compaction {
        plain.push(
            "sees and rewrites your whole conversation, if you select its compaction strategy",
        );
    }
    if granted.model || !granted.agent.is_empty() {
        plain.push("can send requests to your model, at your cost");
    }
    if !contributions.tools.is_empty() {
        plain.extend([INSTRUCTS, "sees what the agent passes to its tools"]);
    }
    plain.extend(contributions.documents.first().map(|_| INSTRUCTS));
    for effect in plain {
        if !effects.iter().any(|listed| listed == effect) {
            effects.push(effect.to_owned());
        }
    }
    if limits.timeout_ms > Limits::DEFAULT.timeout_ms {
        effects.push(format!(
            "may take {:?} over a call, more than is usual",
            limits.timeout()
        ));
    }
    if limits.memory_mb > Limits::DEFAULT.memory_mb {
        effects.push(format!(
            "may use {} MB of memory, more than is usual",
            limits.memory_mb
        ));
    }
    effects
}

fn describe_host(grant: &HostGrant, configuration: &Configuration) -> String {
    match (grant, configuration.host(grant)) {
        (HostGrant::Fixed(host), _) if host.is_any() => "any host on the internet".to_owned(),
        (HostGrant::Fixed(host), _) => host.to_string(),
        (HostGrant::Setting(key), Some(host)) => {
            format!("{host} (its setting `{key}`; it may be a private address)")
        }
        (HostGrant::Setting(key), None) => {
            format!("the host in its setting `{key}`, once you set and approve that")
        }
    }
}

fn hook_effects(grant: HookGrant) -> &'static [&'static str] {
    const SEES_CALLS: &str = "sees tool calls, and can block them or make them ask";
    let HookGrant::Event(event) = grant else {
        return &[
            SEES_CALLS,
            "can rewrite tool calls, and so do whatever the agent may do without asking",
        ];
    };
    match event {
        HookEvent::SessionStart => &["runs when a session starts", INSTRUCTS],
        HookEvent::SessionEnd => &["runs when a session ends"],
        HookEvent::UserPrompt => &["sees what you type, and can rewrite or block it", INSTRUCTS],
        HookEvent::SystemPrompt => &[
            "sees and can rewrite the system prompt, with your AGENTS.md",
            INSTRUCTS,
        ],
        HookEvent::Messages => &[
            SEES_ALL,
            "can rewrite all that the model is sent",
            INSTRUCTS,
        ],
        HookEvent::ToolCall => &[SEES_CALLS, INSTRUCTS],
        HookEvent::ToolResult => &[
            "sees and can rewrite tools' results, such as the files that the agent reads",
            INSTRUCTS,
        ],
        HookEvent::TurnEnd => &["sees the agent's answers, and can make it go on", INSTRUCTS],
        HookEvent::BeforeCompaction => &["can steer or block compaction", INSTRUCTS],
        HookEvent::AfterCompaction => &["runs after compaction", INSTRUCTS],
        // No manifest can name these.
        HookEvent::SubagentStart | HookEvent::SubagentEnd | HookEvent::Waiting => &[],
    }
}
