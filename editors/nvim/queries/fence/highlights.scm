; Where several patterns match, the last one wins.

(identifier) @variable
(number) @number
(string) @string
(constant) @constant.builtin
(comment) @comment
(operator) @operator

["(" ")" "[" "]" "{" "}"] @punctuation.bracket
["," ":" "::" "." "|"] @punctuation.delimiter

[
  "spec" "for" "input" "environment" "when" "let" "require" "ensure" "partition" "of" "table"
  "raises"
  "cause" "effect" "exclusive" "inclusive" "at_least_one" "one_of" "combine"
  "machine" "flow" "system" "events" "var" "state" (opening) (clause)
] @keyword
[(keyword) "in"] @keyword.operator
[(role) (policy) (criterion)] @keyword.modifier

[(type_name) "enum" "record" "list" "optional"] @type.builtin
(container "<" @operator)
(raises [(identifier) "." "::"] @type)

(spec name: (identifier) @module)
(machine name: (identifier) @module)
(input name: (identifier) @variable.parameter)
(field name: (identifier) @property)
(enum member: (identifier) @constant)
(partition name: (identifier) @label)
(class name: (identifier) @label)
(binding function: (identifier) @function)
(call function: (identifier) @function.call)
