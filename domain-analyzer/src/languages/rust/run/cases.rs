//! The function's file, with a module that hands the calls to the driver.

use itertools::Itertools;

use super::super::names::Item;
use super::super::outline::Kind;
use super::super::types::Ty;
use super::super::write::Writer;
use crate::files::Sources;
use crate::model::Suite;

pub const TEST: &str = "fencepost_cases::fencepost_calls";
const MAX_TYPES: usize = 50;

pub struct Cases {
    pub text: String,
    pub has_call: Vec<bool>,
    /// The structs and enums in a result, which the driver reports by their number.
    pub types: Vec<Item>,
}

pub fn of(sources: &Sources, function: &Item, suite: &Suite) -> Cases {
    let module = function.place().module();
    let mut writer = Writer::inside(sources, &module, None);
    writer.may_import = false;
    let calls = suite.cases.iter().map(|it| writer.call_with_literals(function, it));
    let calls = calls.collect_vec();
    let result = Ty::of(sources, function, "return_type").unwrap_or(Ty::UNIT);
    let mut types = Vec::new();
    gather(sources, &result, &mut types);
    let encoders: String =
        types.iter().enumerate().filter_map(|(at, it)| encoder(&mut writer, at, it)).collect();
    let outcome =
        if matches!(result, Ty::Result(..)) { "fencepost_result" } else { "fencepost_value" };
    let lines = calls.iter().flatten().map(|call| format!("|| {outcome}!({call}),\n")).join("");
    let added = format!(
        "\n#[cfg(test)]\nmod fencepost_cases {{\n\
         extern crate std;\nuse self::std::prelude::v1::*;\n\
         #[macro_use]\nmod driver {{\n{}}}\n\
         use self::driver::{{Encode, Known, Unknown}};\n{encoders}\
         #[test]\nfn fencepost_calls() {{\ndriver::run(&[\n{lines}]);\n}}\n}}\n",
        include_str!("driver.rs"),
    );
    let mut text = module.unit.file.text.to_string();
    let scope = module.unit.outline.scopes[module.scope].span;
    text.insert_str(if module.scope == 0 { text.len() } else { scope.end - 1 }, &added);
    Cases { text, has_call: calls.iter().map(Option::is_some).collect(), types }
}

fn gather(sources: &Sources, ty: &Ty, types: &mut Vec<Item>) {
    let parts = match ty.bare() {
        Ty::List(_, inner) | Ty::Option(inner) => vec![Ty::clone(inner)],
        Ty::Result(value, error) => vec![Ty::clone(value), Ty::clone(error)],
        Ty::Tuple(parts) => parts.clone(),
        Ty::Named(item) if !types.contains(item) && types.len() < MAX_TYPES => {
            types.push(item.clone());
            let members = (item.kind == Kind::Struct).then(|| item.members(sources, None));
            members.into_iter().flatten().map(|it| it.ty).collect()
        }
        _ => Vec::new(),
    };
    parts.iter().for_each(|it| gather(sources, it, types));
}

/// How a struct or an enum is reported, as far as a test can see it.
fn encoder(writer: &mut Writer, number: usize, item: &Item) -> Option<String> {
    let path = writer.name(item).filter(|_| !item.is_generic() && !item.varies())?;
    let lifetimes = item.syntax().field("type_parameters").map(|it| it.children().len());
    let lifetimes = lifetimes.map(|count| format!("<{}>", vec!["'_"; count].join(", ")));
    let name = &item.name;
    let body = match item.kind {
        Kind::Enum => {
            let variants = item.variants().into_iter().filter_map(|it| it.field("name"));
            let arms =
                variants.map(|it| format!("{path}::{0} {{ .. }} => \"{0}\",", it.text())).join(" ");
            format!("driver::Encoded::Member({number}, \"{name}\", match *self {{ {arms} }})")
        }
        Kind::Struct => {
            let members = item.members(writer.sources, None).into_iter();
            let seen = members.filter(|it| writer.sees(item, &it.visibility));
            let fields = seen
                .map(|it| format!("(\"{0}\", fencepost_encode!(self.{0}))", it.name))
                .join(", ");
            format!("driver::object({number}, \"{name}\", &[{fields}])")
        }
        _ => return None,
    };
    Some(format!(
        "impl Encode for {path}{} {{ fn fencepost_encoded(&self) -> driver::Encoded {{ {body} }} }}\n",
        lifetimes.unwrap_or_default()
    ))
}
