//! Tests that stand inside a macro. What they call is known, but not with which arguments.

use crate::languages::{Site, SourceFile, Syntax};
use crate::model::{Node, NodeKind, Program, Stmt, Type};

/// One program for each such macro, which mentions the functions that it calls.
pub fn programs(file: &SourceFile) -> Vec<Program> {
    let mut programs = Vec::new();
    file.root().walk(|node| {
        let is_macro = matches!(node.kind(), "macro_definition" | "macro_invocation");
        if is_macro && node.text().contains("#[test]") {
            let site = Site { name: "macro!".into(), span: node.span(), name_span: node.span() };
            programs.push(file.plain_program(&site, Vec::new(), mentions(node), &super::DIALECT));
        }
        !is_macro && node.kind() != "function_item"
    });
    programs
}

fn mentions(tokens: Syntax) -> Vec<Stmt> {
    let called = tokens.leaves().zip(tokens.leaves().skip(1));
    let names = called.filter(|(name, next)| name.kind() == "identifier" && next.kind() == "(");
    let mention = |(name, _): (Syntax, _)| {
        let kind = NodeKind::Outside(name.text().into(), Type::Any);
        Stmt::eval(Node { span: name.span(), kind })
    };
    names.map(mention).collect()
}

#[cfg(test)]
mod tests {
    use crate::fixture::check;

    #[test]
    fn no_edge_is_called_untested_beside_tests_that_a_macro_makes() {
        let plain = "//- lib.rs\nfn f(n: u8) -> bool { n < 18 }\n#[test]\nfn a() { f(18); }\n";
        check(plain, &["missing-boundary at `n < 18`: n = 17"]);
        let rule = "($name:ident, $n:expr) => { #[test] fn $name() { assert!(f($n)); } }";
        check(&format!("{plain}macro_rules! case {{ {rule} }}\ncase!(b, 17);"), &[]);
    }
}
