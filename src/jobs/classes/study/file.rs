//! A study as its experiment file states it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use toml::Spanned;

use super::class_table::{self, Listed};
use crate::Result;
use crate::classes::paper::{Condition, Design};
use crate::classes::{Class, Gold, Settings};
use crate::crawl::typed;
use crate::jobs::classes::Plan;
use crate::jobs::experiment::{DataPath, ExperimentFile, Keys};

/// The table `[study]` of an experiment file.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StudyTable {
    /// By the name of a class. One that has no list only lends negative examples.
    gold: Option<Spanned<GoldTables>>,
    classes: Option<ClassesTable>,
    arms: Spanned<Vec<ArmTable>>,
    #[serde(default = "default_min_hits")]
    min_hits: u64,
    /// For each n, the study is repeated on one document in n.
    #[serde(default)]
    subsets: Vec<Spanned<u64>>,
    accuracy: Option<Spanned<Design>>,
}

type GoldTables = BTreeMap<Spanned<String>, GoldTable>;

fn default_min_hits() -> u64 {
    5
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct GoldTable {
    list: DataPath,
    #[serde(default)]
    not: Vec<DataPath>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ClassesTable {
    table: DataPath,
    /// Whether its seeds are used. The paper starts from labels alone.
    #[serde(default)]
    seeds: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ArmTable {
    name: Spanned<String>,
    /// Where it differs from the file's own settings.
    settings: Spanned<toml::Table>,
    /// Whether its probabilities take the accuracy test too.
    #[serde(default)]
    accuracy: bool,
}

/// One method under comparison.
pub(super) struct Arm {
    pub name: String,
    pub settings: Settings,
    pub takes_accuracy_test: bool,
}

/// A class that has a gold list.
#[derive(Serialize)]
pub(super) struct Scored {
    /// Its number in the plan.
    pub class: usize,
    pub gold: Gold,
    /// Whether the list is known to lack many instances.
    pub is_partial: bool,
}

/// A study, checked and with its lists read.
pub(crate) struct Study {
    pub plan: Plan,
    /// So many of the plan's classes are the file's own. The rest are from its table of classes.
    pub(super) own_classes: usize,
    /// In the order of the plan.
    pub(super) golds: Vec<Scored>,
    pub(super) arms: Vec<Arm>,
    pub(super) design: Design,
    pub(super) subsets: BTreeSet<u64>,
}

impl Study {
    /// From the table `[study]`, and the other `keys` of its file.
    pub fn read(file: &ExperimentFile, table: StudyTable, keys: Keys) -> Result<Self> {
        let mut listed = Vec::new();
        if let Some(classes) = &table.classes {
            listed = class_table::read(&file.find(&classes.table)?, table.min_hits)?;
            listed.iter_mut().filter(|_| !classes.seeds).for_each(|listed| listed.class.seeds.clear());
        }
        let plan = Plan::read_with(file, keys, listed.iter().map(|listed| listed.class.clone()).collect())?;
        let own_classes = plan.classes.len() - listed.len();
        let lists = table.gold.unwrap_or_else(|| Spanned::new(table.arms.span(), GoldTables::new()));
        let mut golds = read_golds(file, lists.get_ref(), &plan.classes[..own_classes], table.min_hits)?;
        let scored = |(Listed { gold, is_partial, .. }, class)| Scored { class, gold, is_partial };
        golds.extend(listed.into_iter().zip(own_classes..).map(scored));
        if golds.is_empty() {
            let cause = "there is no gold list. Add one, as in gold.city = { list = \"cities.tsv\" }";
            return Err(file.fault(lists.span(), cause));
        }
        let arms = read_arms(file, table.arms, &plan.settings)?;
        if let Some(subset) = table.subsets.iter().find(|divisor| *divisor.get_ref() < 2) {
            return Err(file.fault(subset.span(), "a subset has one document in 2 or more"));
        }
        let (span, design) =
            table.accuracy.map_or_else(Default::default, |design| (design.span(), design.into_inner()));
        check(&design).map_err(|cause| file.fault(span, cause))?;
        let subsets = table.subsets.into_iter().map(Spanned::into_inner).collect();
        Ok(Self { plan, own_classes, golds, arms, design, subsets })
    }

    /// Whether it has a table of classes.
    pub(super) fn has_table(&self) -> bool {
        self.own_classes < self.plan.classes.len()
    }

    /// Whether a class is from that table.
    pub(super) fn is_listed(&self, scored: &Scored) -> bool {
        scored.class >= self.own_classes
    }

    pub(super) fn name(&self, scored: &Scored) -> &str {
        self.plan.classes[scored.class].name()
    }
}

fn read_golds(
    file: &ExperimentFile,
    lists: &GoldTables,
    classes: &[Class],
    min_hits: u64,
) -> Result<Vec<Scored>> {
    let text = |path: &DataPath| typed::read_entities(&file.find(path)?);
    let mut golds = Vec::new();
    for (name, GoldTable { list, not }) in lists {
        let class = classes.iter().position(|class| class.name() == name.get_ref());
        let class =
            class.ok_or_else(|| file.fault(name.span(), "no class has this name. Use its first label"))?;
        let wrong = not.iter().map(text).collect::<Result<Vec<_>>>()?;
        let gold = Gold::new(&text(list)?, &wrong, min_hits);
        if gold.is_empty() {
            let cause = "the gold list is empty, or all on a `not` list. Give it one entity a line";
            return Err(file.fault(list.span(), cause));
        }
        golds.push(Scored { class, gold, is_partial: false });
    }
    golds.sort_by_key(|scored| scored.class);
    Ok(golds)
}

fn read_arms(
    file: &ExperimentFile,
    tables: Spanned<Vec<ArmTable>>,
    inherited: &Settings,
) -> Result<Vec<Arm>> {
    if tables.get_ref().is_empty() {
        return Err(file.fault(tables.span(), "there is no arm. Add one, with a name and settings"));
    }
    let mut arms: Vec<Arm> = Vec::new();
    for ArmTable { name, settings, accuracy } in tables.into_inner() {
        let (span, name) = (name.span(), name.into_inner());
        let is_plain = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "+-_".contains(c));
        if !is_plain || arms.iter().any(|arm| arm.name.eq_ignore_ascii_case(&name)) {
            return Err(file.fault(span, "give each arm a name of its own, of letters, digits, +, - and _"));
        }
        let span = settings.span();
        let settings = changed(inherited, settings.into_inner()).map_err(|cause| file.fault(span, &cause))?;
        arms.push(Arm { name, settings, takes_accuracy_test: accuracy });
    }
    Ok(arms)
}

fn check(Design { test, training, splits, budgets, conditions, .. }: &Design) -> Result<(), &'static str> {
    let names: BTreeSet<&str> = conditions.iter().map(|condition| &*condition.name).collect();
    let has_share =
        |condition: &Condition| condition.true_share.is_none_or(|share| share > 0.0 && share < 1.0);
    if *test == 0 || *training == 0 || !(2..=1000).contains(splits) || budgets.is_empty() {
        Err("give test and training 1 or more, splits from 2 to 1000, and a budget")
    } else if names.is_empty() || names.len() < conditions.len() {
        Err("give at least one condition, and each a name of its own")
    } else if !conditions.iter().all(has_share) {
        Err("true_share must be above 0 and below 1")
    } else {
        Ok(())
    }
}

/// `settings` with `changes` made, or why they cannot be.
fn changed(settings: &Settings, changes: toml::Table) -> Result<Settings, String> {
    let mut table = toml::Table::try_from(settings).map_err(|error| error.to_string())?;
    // A method is a preset of these two, so inherited ones would undo it.
    if let Some(method) = changes.get("method") {
        if method.as_str() == Some("full") {
            table.remove("budget");
        }
        table.remove("extractors");
        table.remove("assessment");
    }
    for (key, change) in changes {
        match (table.get_mut(&key), change) {
            (Some(toml::Value::Table(inner)), toml::Value::Table(changes)) => inner.extend(changes),
            (_, change) => drop(table.insert(key, change)),
        }
    }
    let settings: Settings =
        table.try_into().map_err(|error| error.message().replace("unknown field", "unknown key"))?;
    settings.check().map(|()| settings).map_err(|error| error.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::classes::{Assessment, Extractors, Method};

    #[test]
    fn an_arm_with_a_method_inherits_no_extractors_or_assessment() {
        let (extractors, assessment) = (Some(Extractors::Learned), Some(Assessment::Learned));
        let top = Settings { method: Method::Paper, extractors, assessment, ..Settings::default() };
        let arm = |changes: &str| {
            let settings = changed(&top, changes.parse().unwrap()).unwrap();
            (settings.extractors, settings.assessment)
        };
        assert_eq!(arm("method = 'baseline'"), (None, None));
        assert_eq!(arm("method = 'paper'\nassessment = 'generic'"), (None, Some(Assessment::Generic)));
        assert_eq!(arm("random_seed = 1"), (extractors, assessment));
    }
}
