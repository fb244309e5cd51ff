// The grammar of .fence files, for highlighting. It knows statements, classes and rows. An
// expression is a flat run of terms, since a range's brackets do not pair up: `(0..5]`, `]0..5[`.
// After a change, run scripts/generate-grammar.

// Outside ASCII, all is a letter but the blanks, the punctuation and the mathematical signs.
const LETTER = /[A-Za-z_\u00c0-\u00d6\u00d8-\u1fff\u2c00-\ufefe\uff00-\u{10ffff}]/u;
const UNIT = /[ \t]+(second|minute|hour|day|week)s?/;

const commaSeparated = (item) => seq(item, repeat(seq(",", item)));

/** Items between braces, with a line end or another separator between them. */
const block = (item, separator) =>
  seq("{", optional(item), repeat(seq(separator, optional(item))), "}");

module.exports = grammar({
  name: "fence",
  word: ($) => $.identifier,
  // A line end is a token only where a rule asks for one.
  extras: ($) => [/[\s\u00a0\ufeff]/, $.comment],
  conflicts: ($) => [[$.expression], [$._plain_term, $._label]],

  rules: {
    source_file: ($) => repeat(choice($.spec, $.machine)),

    spec: ($) => seq("spec", $._head, block($._statement, $._end)),
    _head: ($) => seq(field("name", $._label), optional($.binding)),
    binding: ($) =>
      seq("for", $.string, repeat(seq(choice("::", "."), field("function", $.identifier)))),

    _statement: ($) =>
      choice($.input, $.definition, $.constraint, $.partition, $.table, $.expression),

    input: ($) =>
      seq(
        choice("input", "environment"),
        commaSeparated(field("name", $.identifier)),
        ":",
        $._type,
        optional($.domain),
        optional(seq("when", $.domain)),
        repeat($.classes),
      ),
    definition: ($) =>
      seq(choice("let", "cause", "effect"), field("name", $.identifier), optional($.expression)),
    constraint: ($) =>
      choice(
        seq(
          choice("require", "ensure", "exclusive", "inclusive", "at_least_one", "one_of"),
          $.expression,
        ),
        seq("combine", $.criterion, optional($.number), optional(seq("of", $.expression))),
      ),
    criterion: () => choice("each", "base", "pairwise", "all", "strength", "weight"),

    _type: ($) => choice($.enum, $.record, $.container, alias($.identifier, $.type_name)),
    enum: ($) => seq("enum", "(", repeat(choice(field("member", $._label), ",")), ")"),
    record: ($) =>
      seq("record", "(", repeat(seq($.field, choice(",", "\n"))), optional($.field), ")"),
    field: ($) =>
      seq(field("name", $.identifier), ":", $._type, repeat(choice($._plain_term, $._range))),
    container: ($) => seq(choice("list", "optional"), optional(choice("<", "of")), $._type),
    _range: ($) => seq(choice("(", "[", "]"), repeat($._plain_term), choice(")", "]", "[")),
    // Only after `in` does a brace open a set, and not the classes.
    domain: ($) => repeat1(choice($._term, prec(1, seq("in", $.set)))),

    partition: ($) =>
      seq("partition", field("name", $.identifier), optional(seq("of", $.domain)), $.classes),
    classes: ($) => block(choice($._classes, $.partition, $.continuation), $._end),
    _classes: ($) => commaSeparated($.class),
    class: ($) =>
      prec.dynamic(1, seq(optional($.role), field("name", $._class_name), ":", $.expression)),
    _class_name: ($) => choice($._label, alias($.role, $.identifier)),
    role: (_) => choice("valid", "invalid", "single"),
    continuation: ($) => $.expression,

    table: ($) =>
      seq("table", optional(field("name", $.identifier)), optional($.policy), block($.row, $._end)),
    policy: (_) =>
      choice(
        "unique",
        "first",
        "any",
        "collect",
        "collect_sum",
        "collect_min",
        "collect_max",
        "collect_count",
      ),
    row: ($) => seq("|", repeat(seq(optional($.expression), "|")), optional($.expression)),

    machine: ($) => seq(choice("machine", "flow", "system"), $._head, $.states),
    states: ($) => block(choice($._shared, $.events, $.variable, $.state, $.transition), $._end),
    _shared: ($) => choice($.input, $.definition, $.constraint, $.partition),
    events: ($) => seq("events", commaSeparated(seq($._label, optional($.parameters)))),
    parameters: ($) => seq("(", commaSeparated(choice($.identifier, $.field)), ")"),
    variable: ($) => seq("var", field("name", $.identifier), ":", $._type, $.expression),
    state: ($) => seq("state", $._label, optional($.states)),
    transition: ($) => seq(choice($.opening, $._label), repeat(choice($._term, $.set, $.clause))),
    opening: (_) =>
      choice(..."states initial final entry exit forbid ignore complete use recordings".split(" ")),
    clause: (_) => choice("on", "when", "do", "output", "send", "as", "others"),

    expression: ($) => repeat1(choice($._term, $.set)),
    set: ($) => seq("{", repeat($._term), "}"),
    _term: ($) => choice($._plain_term, $.call, $.raises, "(", ")", "[", "]", ",", ":", "."),
    _plain_term: ($) =>
      choice($.identifier, $.number, $.string, $.constant, $.operator, $.keyword, "in"),
    call: ($) => seq(field("function", $.identifier), token.immediate("(")),
    raises: ($) =>
      prec.right(seq("raises", $.identifier, repeat(seq(choice(".", "::"), $.identifier)))),

    keyword: (_) =>
      choice(
        ...["and", "or", "not", "is", "matches", "if", "then", "else", "otherwise"],
        ...["masks", "requires"],
      ),
    constant: (_) => choice("true", "false", "null"),
    operator: (_) => /[-+*/%<>=!?&]+|\.\.[.=]?|[≤≥≠→⇒−–×…]/,

    _label: ($) => choice($.identifier, $.number, $.string, alias($._hyphenated, $.identifier)),
    identifier: (_) => token(choice(seq(LETTER, repeat(choice(LETTER, /\d/))), /`[^`\n]*`/)),
    // Numbers, dates, times and durations.
    number: (_) =>
      token(choice(/\d{4}-\d\d?-\d\d?/, seq(/\d\w*(([.:]|[eE][-+])\d\w*)*/, optional(UNIT)))),
    _hyphenated: (_) => /\w+(-\w+)+/,
    string: (_) => /r?("([^"\\\n]|\\.)*"|'([^'\\\n]|\\.)*')/,
    comment: (_) => /#[^\r\n]*/,
    _end: (_) => choice("\n", ";"),
  },
});
