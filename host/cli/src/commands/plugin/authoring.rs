//! `agent plugin new`, `build`, `test`, `call` and `wit`.

use std::path::Path;

use agent_authoring::{Built, Language, Suite};
use agent_runtime::{
    Error, Options, Place,
    trial::{Candidate, Invocation},
};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::{Exit, output};

pub(super) fn language() -> impl TypedValueParser<Value = &'static Language> {
    PossibleValuesParser::new(Language::ALL.map(|language| language.name)).try_map(|name| {
        let mut all = Language::ALL.into_iter();
        all.find(|it| it.name == name).ok_or("unknown language")
    })
}

pub(super) fn new(place: &Place, folder: &Path, language: &Language) -> anyhow::Result<()> {
    let created = agent_authoring::create(&place.resolve(folder)?, language)?;
    let (name, shown) = (created.name, output::shell_word(&folder.to_string_lossy()));
    output::line(format_args!("Created the plugin `{name}` in {shown}."))?;
    if created.is_renamed {
        output::line(
            "That name is made from the folder's, since it can have only a-z, 0-9, `-` and `_`.",
        )?;
    }
    output::line("\nNext:")?;
    if !language.is_script() {
        output::line(format_args!("  agent plugin build {shown}"))?;
    }
    Ok(output::line(format_args!(
        "  agent plugin test {shown}\n  agent plugin call {shown} greet '{{\"name\":\"Ada\"}}'\n  \
         agent --plugin {shown}"
    ))?)
}

pub(super) fn build(place: &Place, folder: &Path) -> anyhow::Result<()> {
    Ok(match agent_authoring::build(&place.resolve(folder)?)? {
        Built::Main(main, bytes) => output::line(format_args!(
            "Built {} ({} KB).",
            folder.join(main).display(),
            bytes.div_ceil(1000)
        )),
        Built::Nothing => output::line("There is nothing to build: this plugin runs as it is."),
    }?)
}

pub(super) fn wit(place: &Place, folder: &Path) -> anyhow::Result<()> {
    let world = agent_authoring::export_wit(&place.resolve(folder)?)?;
    Ok(output::line(format_args!(
        "Wrote the world `{world}` to {}.",
        folder.display()
    ))?)
}

pub(super) async fn test(place: Place, folder: &Path) -> anyhow::Result<Exit> {
    let folder = place.resolve(folder)?;
    let suite = Suite::read(place, &folder)?;
    let mut failed = 0;
    for case in &suite.cases {
        let report = output::while_busy(case.name.clone(), suite.run(case)).await?;
        let status = if report.is_empty() { "ok" } else { "FAIL" };
        let details = report.iter().flat_map(|paragraph| paragraph.lines());
        let details = String::from_iter(details.map(|line| format!("\n     {line}")));
        // The exit status must tell of a failure even if nobody reads on.
        _ = output::line(format_args!("{status:4} {}{details}", case.name));
        failed += usize::from(!report.is_empty());
    }
    let passed = suite.cases.len() - failed;
    _ = output::line(format_args!("\n{passed} passed, {failed} failed"));
    Ok(if failed == 0 {
        Exit::Success
    } else {
        Exit::Failure
    })
}

pub(super) async fn call(
    place: Place,
    options: Options,
    folder: &Path,
    name: String,
    input: &str,
) -> anyhow::Result<()> {
    let input = serde_json::from_str::<serde_json::Map<_, _>>(input).map_err(|error| {
        Error::Usage(format!(
            r#"the input is not a JSON object ({error}). Write one such as '{{"name":"Ada"}}'"#
        ))
    })?;
    let input = input.into();
    let plugin = Candidate::new(place.clone(), folder)?;
    let earlier = plugin.log(&place)?;
    let trial = plugin
        .run(options, Invocation::Tool { name, input })
        .await?;
    let log = plugin.log(&place)?;
    let logged = log.strip_prefix(&earlier).unwrap_or_default();
    logged.lines().for_each(output::note);
    trial.events.iter().for_each(output::notice);
    let text = trial.result.map_err(anyhow::Error::msg)?;
    Ok(output::line(text.strip_suffix('\n').unwrap_or(&text))?)
}
