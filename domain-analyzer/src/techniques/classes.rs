//! Equivalence classes: valid classes share cases, and each other class gets a case of its own.

use super::Technique;
use crate::model::{Class, Obligation, Partition, Role};
use crate::study::Study;
use crate::suite::typical;

pub static CLASSES: Technique = Technique {
    name: "classes",
    summary: "a typical value of every equivalence class",
    topic: "classes",
    obligations,
};

fn obligations(study: &Study) -> Vec<Obligation> {
    let classes = study
        .partitions()
        .iter()
        .flat_map(|partition| partition.classes.iter().map(move |class| (partition, class)));
    let mut obligations: Vec<Obligation> = classes
        .map(|(partition, class)| {
            // A class of a function counts where the function looks at it.
            let conditions = study.flow.iter().flat_map(|flow| &flow.conditions);
            let is_read = conditions
                .filter(|it| it.span == partition.span)
                .map(|it| it.reach.clone())
                .take(1);
            Obligation {
                wishes: is_read.chain(typical(study, &class.test)).collect(),
                shares: class.role == Role::Valid,
                ..Obligation::new(label(study, partition, class), class.test.clone())
            }
        })
        .collect();
    obligations.sort_by_key(|obligation| !obligation.shares);
    obligations
}

pub fn label(study: &Study, partition: &Partition, class: &Class) -> String {
    let is_derived = class.name.contains(&partition.name)
        && !class.name.chars().all(|it| it.is_alphanumeric() || it == '_');
    if is_derived || study.flow.is_some() {
        class.name.clone()
    } else {
        format!("{} is {}", partition.name, class.name)
    }
}

#[cfg(test)]
mod tests {
    use crate::fixture::cases;

    #[test]
    fn a_case_has_at_most_one_invalid_value() {
        let transfer = concat!("//- a.fence\n", include_str!("../../../examples/transfer.fence"));
        let expected = r#"300.00, "111111"; -5.00, "111111"; 800.00, "111111"; 300.00, "aaa"; 300.00, "aaaaaaaaaa"; 300.00, "aaaaaa""#;
        assert_eq!(cases(transfer, "classes"), expected);
    }

    #[test]
    fn valid_classes_share_cases() {
        let spec = "//- a.fence\nspec a {\ninput size: enum(s, m, l)\ninput gift: bool\n}";
        assert_eq!(cases(spec, "classes"), "s, false; m, true; l, false");
    }
}
