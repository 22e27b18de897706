//! Text in settings that quotes environment variables, as `${NAME}` or `${NAME:-default}`.

/// Fills in each variable, once. Any other `$` stands for itself. The error is a name that is not
/// set and has no default.
pub fn expand(text: &str, variable: impl Fn(&str) -> Option<String>) -> Result<String, &str> {
    let (mut whole, mut rest) = (String::new(), text);
    while let Some((before, opened)) = rest.split_once("${")
        && let Some((inside, after)) = opened.split_once('}')
    {
        whole += before;
        match parse(inside) {
            Some((name, default)) => {
                let value = variable(name).filter(|value| default.is_none() || !value.is_empty());
                whole += value.as_deref().or(default).ok_or(name)?;
            }
            None => whole.extend(["${", inside, "}"]),
        }
        rest = after;
    }
    Ok(whole + rest)
}

/// The variables that it quotes.
pub fn names(text: &str) -> impl Iterator<Item = &str> {
    let openings = text.split("${").skip(1);
    openings.filter_map(|rest| Some(parse(rest.split_once('}')?.0)?.0))
}

/// The name and the default in what stands between the braces. Editors write `env:` first.
fn parse(inside: &str) -> Option<(&str, Option<&str>)> {
    let (name, default) = match inside.split_once(":-") {
        Some((name, default)) => (name, Some(default)),
        None => (inside, None),
    };
    let name = name.strip_prefix("env:").unwrap_or(name);
    let is_name = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_');
    is_name.then_some((name, default))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn variables_are_filled_in_once_and_other_dollars_stay() {
        let variable = |name: &str| match name {
            "A" => Some("${B}".to_owned()),
            "EMPTY" => Some(String::new()),
            _ => None,
        };
        for (text, expected) in [
            ("x${A}y${env:A}", Ok("x${B}y${B}")),
            ("${B:-b}${EMPTY:-e}${EMPTY}${B:-}", Ok("be")),
            ("$A ${a%.*} ${A", Ok("$A ${a%.*} ${A")),
            ("${A}${B}", Err("B")),
        ] {
            assert_eq!(expand(text, variable), expected.map(str::to_owned));
        }
    }

    #[test]
    fn every_form_of_a_variable_is_named() {
        let found = Vec::from_iter(names("${A} ${env:B} ${C:-c} ${d%.*} $E"));
        assert_eq!(found, ["A", "B", "C"]);
    }
}
