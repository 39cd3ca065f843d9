//! Keeps a child from seeing more of its parent than it needs, and a bad result from reaching the parent.

use crate::scan::{Value, with_json};

pub(crate) const RECENT_HISTORY: usize = 3;

/// What a child may see of its parent.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct FilteredContext<T> {
    /// What the parent is working on.
    pub parent_summary: String,
    /// The child's own task.
    pub current_task: String,
    /// The facts that hold any of the keywords.
    pub relevant_facts: Vec<String>,
    /// The last three items of the parent's history.
    pub recent_history: Vec<T>,
}

/// Keeps the facts that hold any keyword, ignoring case (all of them, without keywords), and the last of the history.
pub fn filter_context<T>(
    summary: &str,
    mut facts: Vec<String>,
    mut history: Vec<T>,
    task: &str,
    keywords: &[&str],
) -> FilteredContext<T> {
    keep_relevant(&mut facts, keywords);
    let recent_history = history.split_off(history.len().saturating_sub(RECENT_HISTORY));
    FilteredContext {
        parent_summary: summary.to_owned(),
        current_task: task.to_owned(),
        relevant_facts: facts,
        recent_history,
    }
}

fn keep_relevant(facts: &mut Vec<String>, keywords: &[&str]) {
    let keywords: Vec<String> = keywords.iter().map(|keyword| crate::scan::lower_case(keyword)).collect();
    facts.retain(|fact| {
        let fact = crate::scan::lower_case(fact);
        keywords.is_empty() || keywords.iter().any(|keyword| fact.contains(keyword.as_str()))
    });
}

/// The phases that a result must have.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct PhaseRules<'a> {
    /// Default: `discover`, `define`, `design` and `deliver`.
    pub required: &'a [&'a str],
    /// For a result that was split into subtasks. Default: `discover` and `define`.
    pub when_decomposed: &'a [&'a str],
}

impl Default for PhaseRules<'_> {
    fn default() -> Self {
        Self { required: &["discover", "define", "design", "deliver"], when_decomposed: &["discover", "define"] }
    }
}

/// Accepts a result, given as JSON, that has `success: true` and every required phase among the keys of `phaseResults`.
/// Its keys may also be in snake_case. The error says why not.
pub fn validate_result(result: &[u8], rules: PhaseRules) -> Result<(), String> {
    let verdict = with_json(result, |result| result.is_object().then(|| judge(result, rules)));
    verdict.flatten().unwrap_or_else(|| Err("Child result is not an object".to_owned()))
}

fn judge(result: Value, rules: PhaseRules) -> Result<(), String> {
    let either = |camel, snake| result.get(camel).or(result.get(snake));
    if !result.get("success").is_true() {
        let id = either("executionId", "execution_id").or(result.get("id")).str();
        return Err(["Child result unsuccessful: ", id.unwrap_or("success is not true")].concat());
    }
    let (required, complaint) = match either("isDecomposed", "is_decomposed").or(result.get("decomposed")).is_true() {
        true => (rules.when_decomposed, "Decomposed result missing phases: "),
        false => (rules.required, "Missing required phases: "),
    };
    let phases = either("phaseResults", "phase_results").or(result.get("phases"));
    let has =
        |phase: &str| phases.members().any(|given| given.key() == phase) || phases.items().any(|given| given.is(phase));
    let missing: Vec<&str> = required.iter().copied().filter(|phase| !has(phase)).collect();
    if missing.is_empty() { Ok(()) } else { Err([complaint, &missing.join(", ")].concat()) }
}
