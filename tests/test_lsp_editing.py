"""Help with typing a .fence file."""

import pytest

from lsp_client import BARE, VS_CODE, Refusal, path_of

SPEC = "ticket.fence"


@pytest.fixture
def editor(project, start_editor):
    project.copy_examples(SPEC, "ticket.py")
    editor = start_editor(VS_CODE)
    editor.open(SPEC)
    return editor


def test_completion_in_a_cell_offers_the_classes(editor):
    labels = {item["label"] for item in editor.at("completion", SPEC, "senior   ")}
    assert {"child", "adult", "senior"} <= labels


def test_definition_of_a_class_and_of_the_function(project, editor):
    found = editor.at("definition", SPEC, "senior   ")
    assert found["range"]["start"] == editor.range_of(SPEC, "senior:")["start"]
    found = editor.at("definition", SPEC, "ticket_price {")
    assert (path_of(found["uri"]), found["range"]["start"]["line"]) == (project / "ticket.py", 3)


def test_references_and_highlights(editor):
    for with_definition, count in [(True, 3), (False, 2)]:
        context = {"includeDeclaration": with_definition}
        found = editor.at("references", SPEC, "adult:", context=context)
        assert [editor.text_at(SPEC, it["range"]) for it in found] == ["adult"] * count
    assert [it["kind"] for it in editor.at("documentHighlight", SPEC, "adult:")] == [3, 2, 2]


def test_rename(editor):
    before = editor.buffers[SPEC]
    assert editor.text_at(SPEC, editor.at("prepareRename", SPEC, "dult:")) == "adult"
    with pytest.raises(Refusal, match="child"):
        editor.at("rename", SPEC, "adult:", newName="child")
    editor.apply(editor.at("rename", SPEC, "adult:", newName="grown"))
    assert editor.buffers[SPEC] == before.replace("adult", "grown")


def test_symbols_are_nested_or_flat(editor, start_editor):
    [spec] = editor.about("documentSymbol", SPEC)
    assert [child["name"] for child in spec["children"]][:2] == ["age", "member"]
    bare = start_editor(BARE)
    bare.open(SPEC)
    containers = {it["name"]: it.get("containerName") for it in bare.about("documentSymbol", SPEC)}
    assert (containers["age"], containers["senior"]) == ("ticket_price", "age")


def test_semantic_tokens_count_in_the_clients_units(editor):
    editor.open("a.fence", 'spec a {\n  input s: string { happy: "😀", "b" }\n}\n')
    data = editor.about("semanticTokens/full", "a.fence")["data"]
    types = editor.server["semanticTokensProvider"]["legend"]["tokenTypes"]
    line, column, tokens = 0, 0, {}
    for lines, columns, length, kind, _ in zip(*[iter(data)] * 5):
        line, column = line + lines, columns + (0 if lines else column)
        start, end = ({"line": line, "character": it} for it in (column, column + length))
        tokens[editor.text_at("a.fence", {"start": start, "end": end})] = types[kind]
    expected = {"spec": "keyword", "s": "parameter", '"😀"': "string", '"b"': "string"}
    assert expected.items() <= tokens.items()


def test_formatting_restores_the_layout(editor):
    options = {"tabSize": 2, "insertSpaces": True}
    tidy = editor.buffers[SPEC]
    assert editor.about("formatting", SPEC, options=options) == []
    editor.replace(SPEC, "  input member: bool", "input   member :bool")
    editor.edit(SPEC, editor.about("formatting", SPEC, options=options))
    assert editor.buffers[SPEC] == tidy


def test_source_code_is_left_to_its_own_server(editor):
    editor.open("ticket.py")
    assert editor.about("documentSymbol", "ticket.py") is None
    assert editor.at("completion", "ticket.py", "age") is None
