//! Requests about the whole text of a spec: its symbols, colours and layout.

use fencepost_analyzer::model::{Edit, Span};
use fencepost_analyzer::specs::{Symbol, TokenKind};
use tower_lsp_server::gen_lsp_types::{
    BaseSymbolInformation, CompletionItemKind as Item, DocumentSymbol, DocumentSymbolResponse,
    Location, Position, Range, SemanticToken, SemanticTokens, SymbolInformation,
    SymbolKind as Kind, TextEdit,
};

use super::snapshot::Opened;
use super::workspace::Buffer;

/// How each kind appears as a semantic token, in completions and among symbols. These are
/// kinds that every client knows.
const APPEARANCES: [(TokenKind, &str, Item, Kind); 14] = [
    (TokenKind::Variable, "variable", Item::Variable, Kind::Variable),
    (TokenKind::Keyword, "keyword", Item::Keyword, Kind::Class),
    (TokenKind::Comment, "comment", Item::Text, Kind::String),
    (TokenKind::Number, "number", Item::Value, Kind::Number),
    (TokenKind::Text, "string", Item::Value, Kind::String),
    (TokenKind::Operator, "operator", Item::Keyword, Kind::Function),
    (TokenKind::Type, "type", Item::Class, Kind::Class),
    (TokenKind::Function, "function", Item::Function, Kind::Function),
    (TokenKind::Spec, "namespace", Item::Module, Kind::Module),
    (TokenKind::Input, "parameter", Item::Variable, Kind::Variable),
    (TokenKind::Field, "property", Item::Field, Kind::Field),
    (TokenKind::Partition, "enum", Item::Enum, Kind::Enum),
    (TokenKind::Class, "class", Item::Class, Kind::Class),
    (TokenKind::Member, "enumMember", Item::Value, Kind::Constant),
];

fn appearance(kind: TokenKind) -> usize {
    APPEARANCES.iter().position(|it| it.0 == kind).unwrap_or_default()
}

pub fn token_types() -> Vec<&'static str> {
    APPEARANCES.iter().map(|it| it.1).collect()
}

pub fn completion_kind(kind: TokenKind) -> Item {
    APPEARANCES[appearance(kind)].2
}

pub fn tokens(Opened { buffer, document, .. }: Opened) -> Option<SemanticTokens> {
    let mut last = Position::default();
    let token = |(span, kind)| {
        let Range { start, end } = buffer.lines.range(span);
        let from = std::mem::replace(&mut last, start);
        SemanticToken {
            delta_line: start.line - from.line,
            delta_start: start.character - if start.line == from.line { from.character } else { 0 },
            length: end.character.saturating_sub(start.character),
            token_type: appearance(kind) as u32,
            token_modifiers_bitset: 0,
        }
    };
    let data = document.editing()?.tokens(&buffer.text).into_iter().map(token).collect();
    Some(SemanticTokens { result_id: None, data })
}

pub fn symbols(Opened { snapshot, buffer, document }: Opened) -> Option<DocumentSymbolResponse> {
    let symbols = document.editing()?.symbols(&buffer.text);
    Some(match snapshot.workspace.abilities.nested_symbols {
        true => DocumentSymbolResponse::DocumentSymbolList(nested(buffer, &symbols)),
        false => DocumentSymbolResponse::SymbolInformationList(flat(buffer, &symbols, None)),
    })
}

#[expect(deprecated, reason = "the field has to be given")]
fn nested(buffer: &Buffer, symbols: &[Symbol]) -> Vec<DocumentSymbol> {
    let convert = |symbol: &Symbol| DocumentSymbol {
        name: symbol.name.clone(),
        detail: symbol.detail.clone(),
        kind: APPEARANCES[appearance(symbol.kind)].3,
        range: buffer.lines.range(symbol.span.to(symbol.name_span)),
        selection_range: buffer.lines.range(symbol.name_span),
        children: Some(nested(buffer, &symbol.children)),
        tags: None,
        deprecated: None,
    };
    symbols.iter().map(convert).collect()
}

#[expect(deprecated, reason = "the field has to be given")]
fn flat(buffer: &Buffer, symbols: &[Symbol], container: Option<&str>) -> Vec<SymbolInformation> {
    let with_children = |symbol: &Symbol| {
        let information = SymbolInformation {
            location: Location { uri: buffer.uri.clone(), range: buffer.lines.range(symbol.span) },
            base_symbol_information: BaseSymbolInformation {
                name: symbol.name.clone(),
                kind: APPEARANCES[appearance(symbol.kind)].3,
                container_name: container.map(Into::into),
                tags: None,
            },
            deprecated: None,
        };
        std::iter::once(information).chain(flat(buffer, &symbol.children, Some(&symbol.name)))
    };
    symbols.iter().flat_map(with_children).collect()
}

pub fn format(Opened { buffer, document, .. }: Opened) -> Option<Vec<TextEdit>> {
    let formatted = document.editing()?.format(&buffer.text);
    Some(difference(&buffer.text, &formatted).iter().map(|edit| buffer.lines.edit(edit)).collect())
}

/// One edit, from the first line that differs to the last, so that a cursor elsewhere stays put.
fn difference(old: &str, new: &str) -> Option<Edit> {
    fn shared<'a>(a: impl Iterator<Item = &'a str>, b: impl Iterator<Item = &'a str>) -> usize {
        a.zip(b).take_while(|(a, b)| a == b).map(|(line, _)| line.len()).sum()
    }
    let start = shared(old.split_inclusive('\n'), new.split_inclusive('\n'));
    let (old, new) = (&old[start..], &new[start..]);
    let end = shared(old.split_inclusive('\n').rev(), new.split_inclusive('\n').rev());
    let span = Span::new(start, start + old.len() - end);
    (old != new).then(|| Edit::replace(span, &new[..new.len() - end]))
}
