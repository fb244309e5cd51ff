//! Test files: the callbacks of `describe` and `test`, tables and skip marks.

use super::*;
use crate::languages::typescript::outline::*;
use crate::languages::{Breakable, Site};

const SKIP_MARKS: [&str; 6] = ["skip", "todo", "xit", "xtest", "xdescribe", "skipIf"];

/// The file as one program, and each of its named functions as a helper.
pub fn tests(names: &Names) -> Vec<Program> {
    let (root, span) = (names.file().root(), Span::new(0, names.file().text.len()));
    if root.is_too_deep() {
        return Vec::new();
    }
    let lowering = |span| Lowering { is_test: true, ..Lowering::new(names, span) };
    let mut whole = lowering(span);
    let body = whole.block(Some(root));
    let site = Site { name: ANONYMOUS.into(), span, name_span: Span::at(0) };
    let is_declared = |it: &Syntax| {
        it.kind().ends_with("declaration")
            || it.parent().is_some_and(|it| it.kind() == "variable_declarator")
    };
    let helpers =
        sites(names.file()).into_iter().filter(|it| it.name != ANONYMOUS).filter_map(|site| {
            let function = Some(root.covering(site.span)).filter(is_declared)?;
            lowering(site.span).function(function, &site)
        });
    std::iter::once(whole.into_program(&site, body)).chain(helpers).collect()
}

impl Lowering<'_> {
    /// In a test, a function without a name is read as if it ran at once.
    pub(super) fn test_callback(&mut self, function: Syntax, args: Vec<Node>) -> Node {
        let mut statements = Vec::new();
        let result = self.inline(function, args, false, &mut statements);
        statements.push(Stmt::eval(result));
        Node::block(
            function.span(),
            statements,
            harmless(function.span(), Type::Opaque, Vec::new()),
        )
    }

    /// A call of the runner that has a table or a skip mark.
    pub(super) fn test_call(&mut self, call: Syntax) -> Option<Node> {
        let (span, callee, args) = (call.span(), call.field("function")?, arguments(call));
        let runner = callee.field("function").unwrap_or(callee);
        let marks = dotted(runner)?;
        let options = args.iter().filter(|it| it.kind() == "object").flat_map(|it| it.children());
        let mut options =
            options.filter_map(|it| Some((it.field("key")?.text(), it.field("value")?.text())));
        let is_skipped = marks.split('.').any(|it| SKIP_MARKS.contains(&it))
            || options.any(|(name, value)| SKIP_MARKS.contains(&name) && value != "false");
        let body = args.iter().copied().find(|it| is_function(*it))?;
        let is_table = callee.kind() == "call_expression"
            && (marks.ends_with(".each") || marks.ends_with(".for"));
        let mut statement = match is_table {
            true => self.table_test(callee, body, marks.ends_with(".each"))?,
            false => Stmt::eval(is_skipped.then(|| self.test_callback(body, Vec::new()))?),
        };
        if is_skipped {
            statement = Stmt::new(span, StmtKind::Skipped(vec![statement]));
        }
        Some(Node::block(span, vec![statement], undefined(span)))
    }

    fn table_test(&mut self, each: Syntax, body: Syntax, spreads: bool) -> Option<Stmt> {
        let (span, written) = (each.span(), each.field("arguments")?);
        let (items, rows) = match written.kind() {
            "template_string" => (self.template_table(written)?, Vec::new()),
            _ => first_child(written).map(|table| (self.expression(table), self.rows(table)))?,
        };
        let item = self.item_of(&items);
        let row = Node::local(span, item);
        let is_list = apply(span, Op::Is(Kind::List(Shape::List)), vec![row.clone()]);
        let argument = |at| {
            let cell = apply(span, Op::Index(Lookup::Lenient), vec![row.clone(), int(span, at)]);
            let otherwise =
                if at == 0 { row.clone() } else { harmless(span, Type::Any, Vec::new()) };
            apply(span, Op::If, vec![is_list.clone(), cell, otherwise])
        };
        let args = match spreads {
            true => (0..).take(parameters(body).len()).map(argument).collect(),
            false => vec![row],
        };
        let label = self.scopes.enter_breakable(Breakable::Block, None);
        let body = vec![Stmt::eval(self.test_callback(body, args))];
        self.scopes.leave_breakable();
        Some(Stmt::new(span, StmtKind::Each { label, item, items, rows, body }))
    }

    /// A heading of names between bars, and then a substitution for each cell.
    fn template_table(&mut self, template: Syntax) -> Option<Node> {
        let (span, heading) = (template.span(), template.text().split("${").next()?);
        let fields: Vec<_> = heading
            .split('|')
            .map(|it| Field::new(it.trim_start_matches('`').trim(), Type::Any))
            .collect();
        let holes =
            template.children().into_iter().filter(|it| it.kind() == "template_substitution");
        let cells = self.expressions(&Vec::from_iter(holes.filter_map(first_child)));
        let rows = cells
            .chunks(fields.len())
            .map(|row| expressions::record(span, fields.clone(), row.to_vec()));
        Some(apply(span, Op::MakeList(Shape::List), rows.collect()))
    }
}
