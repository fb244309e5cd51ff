"""Writes tables as DMN and as xlsx, for the tests."""

import io
import zipfile
from xml.sax.saxutils import escape


def entry(tag, text):
    return f"<{tag}><text>{escape(text)}</text></{tag}>"


def decision(name, columns, rows, policy="UNIQUE", output="", needs=()):
    """A column is `name:type` or `name:type:allowed values`. A row ends with its output."""
    policy = policy.replace("COLLECT ", 'COLLECT" aggregation="')
    lines = [f'<decision id="{name}" name="{name}">']
    lines += [
        f'<informationRequirement><requiredDecision href="#{it}"/></informationRequirement>'
        for it in needs
    ]
    lines.append(f'<decisionTable hitPolicy="{policy}">')
    for column in columns:
        variable, kind, *allowed = column.split(":", 2)
        expression = f'<inputExpression typeRef="{kind}"><text>{variable}</text></inputExpression>'
        lines.append(
            f"<input>{expression}{''.join(entry('inputValues', it) for it in allowed)}</input>"
        )
    lines.append(f"<output>{output}</output>")
    for *cells, result in rows:
        entries = "".join(entry("inputEntry", it) for it in cells)
        lines.append(f"<rule>{entries}{entry('outputEntry', result)}</rule>")
    return "\n".join([*lines, "</decisionTable></decision>"])


def dmn(*decisions):
    namespace = "https://www.omg.org/spec/DMN/20191111/MODEL/"
    return f'<definitions xmlns="{namespace}">\n' + "\n".join(decisions) + "\n</definitions>\n"


def xlsx(sheets, merged="", padding=0):
    """`sheets` has the rows of each sheet by its name. `padding` adds so many MB of blanks."""
    main = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    office = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"

    def relations(kind, targets):
        each = (
            f'<Relationship Id="r{at}" Type="{office}/{kind}" Target="{it}"/>'
            for at, it in enumerate(targets)
        )
        return f'<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{"".join(each)}</Relationships>'

    def cell(place, value):
        if isinstance(value, str):
            return f'<c r="{place}" t="inlineStr"><is><t>{escape(value)}</t></is></c>'
        return f'<c r="{place}"><v>{value}</v></c>'

    def row(number, values):
        cells = (cell(f"{chr(65 + at)}{number}", it) for at, it in enumerate(values) if it != "")
        return f'<row r="{number}">{"".join(cells)}</row>'

    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as file:
        names = "".join(
            f'<sheet name="{it}" sheetId="{at + 1}" r:id="r{at}"/>' for at, it in enumerate(sheets)
        )
        paths = [f"worksheets/sheet{at}.xml" for at in range(len(sheets))]
        file.writestr("_rels/.rels", relations("officeDocument", ["xl/workbook.xml"]))
        file.writestr(
            "xl/workbook.xml",
            f'<workbook xmlns="{main}" xmlns:r="{office}"><sheets>{names}</sheets></workbook>',
        )
        file.writestr("xl/_rels/workbook.xml.rels", relations("worksheet", paths))
        for path, rows in zip(paths, sheets.values(), strict=True):
            body = "".join(row(at + 1, it) for at, it in enumerate(rows)) + " " * (padding << 20)
            merges = merged and f'<mergeCells><mergeCell ref="{merged}"/></mergeCells>'
            file.writestr(
                f"xl/{path}",
                f'<worksheet xmlns="{main}"><sheetData>{body}</sheetData>{merges}</worksheet>',
            )
    return data.getvalue()
