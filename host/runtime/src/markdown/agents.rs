//! Makes the kinds of subagent of the `agents/*.md` files.

use agent_core::{ModelChoice, Profile};
use agent_packages::{AgentFile, Kind};

use super::{MarkdownFiles, Owner};
use crate::{ProjectFiles, skills::Library};

/// The first to have a name keeps it, so nobody can put an agent in the place of the user's.
pub(crate) fn profiles(files: &mut MarkdownFiles<'_>, library: &Library) -> Vec<Profile> {
    let trusts_project = files.plugins.options.project_files == ProjectFiles::All;
    let (mut profiles, mut warnings) = (Vec::new(), Vec::new());
    files.each(Kind::Agents, |file| {
        let owner = &file.root.owner;
        let AgentFile {
            mut profile,
            skills,
            mut remarks,
        } = AgentFile::read(&file.name, &file.text)?;
        let is_trusted = *owner == Owner::User || (*owner == Owner::Project && trusts_project);
        if is_trusted && let ModelChoice::Suggested(model) = &profile.model {
            profile.model = ModelChoice::Named(model.clone());
        }
        for name in skills {
            match library.preloaded(&name) {
                Some(text) => profile.prompt += &format!("\n\n{text}"),
                None => remarks.push(format!("there is no skill `{name}` that it may use")),
            }
        }
        if !remarks.is_empty() {
            let (name, remarks) = (&profile.name, remarks.join("; "));
            warnings.push(format!("The agent `{name}` ({owner}): {remarks}."));
        }
        add(profile, owner, &mut profiles)
    });
    files.warnings.extend(warnings);
    profiles
}

/// One whose name is taken becomes `owner:name`.
fn add(mut profile: Profile, owner: &Owner, profiles: &mut Vec<Profile>) -> Result<(), String> {
    let is_taken = |name: &str| profiles.iter().any(|other| other.name == name);
    if is_taken(&profile.name) && !profiles.contains(&profile) {
        profile.name = format!("{owner}:{}", profile.name);
    }
    if profiles.contains(&profile) {
        return Ok(());
    }
    if is_taken(&profile.name) {
        let name = &profile.name;
        return Err(format!("the name `{name}` is taken; give it another"));
    }
    profiles.push(profile);
    Ok(())
}
