"""Word files made for tests, from the XML that Word writes."""

import io
import zipfile

_OOXML = "http://schemas.openxmlformats.org"
_RELATION = f"{_OOXML}/officeDocument/2006/relationships"
_NAMESPACES = f"""xmlns:w="{_OOXML}/wordprocessingml/2006/main" xmlns:r="{_RELATION}"
    xmlns:m="{_OOXML}/officeDocument/2006/math" xmlns:v="urn:schemas-microsoft-com:vml"
    xmlns:w14="http://schemas.microsoft.com/office/word/2010/wordml" """
_ROOTS = {"header": "hdr", "footer": "ftr"}
BY = 'w:id="9" w:author="Ann" w:date="2031-01-01T00:00:00Z"'


def docx(body, files=None, **parts):
    """A file with this body. Each part, such as `footnotes`, is given by its content, and its name is its id."""
    kind = "application/vnd.openxmlformats-officedocument.wordprocessingml"
    types = [f'<Override PartName="/word/{name}.xml" ContentType="{kind}.{name}+xml"/>' for name in parts]
    types.append(f'<Override PartName="/word/document.xml" ContentType="{kind}.document.main+xml"/>')
    links = [f'<Relationship Id="{name}" Type="{_RELATION}/{name}" Target="{name}.xml"/>' for name in parts]
    links += [f'<Relationship Id="{name}" Type="{_RELATION}/image" Target="{name}"/>' for name in files or ()]
    links.append(
        f'<Relationship Id="link" Type="{_RELATION}/hyperlink" Target="https://example.com/a" TargetMode="External"/>'
    )
    relations = f'<Relationships xmlns="{_OOXML}/package/2006/relationships">{{}}</Relationships>'
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr(
            "[Content_Types].xml",
            f'<Types xmlns="{_OOXML}/package/2006/content-types"><Default Extension="png" ContentType="image/png"/>'
            '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
            f"{''.join(types)}</Types>",
        )
        main = f'<Relationship Id="a" Type="{_RELATION}/officeDocument" Target="word/document.xml"/>'
        archive.writestr("_rels/.rels", relations.format(main))
        archive.writestr("word/_rels/document.xml.rels", relations.format("".join(links)))
        for name, content in {"document": f"<w:body>{body}</w:body>", **parts}.items():
            root = _ROOTS.get(name, name)
            archive.writestr(f"word/{name}.xml", f"<w:{root} {_NAMESPACES}>{content}</w:{root}>")
        for name, content in (files or {}).items():
            archive.writestr(f"word/{name}", content)
    return file.getvalue()


def run(text, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(*parts, layout=""):
    """Each part is XML or plain text."""
    return f"<w:p><w:pPr>{layout}</w:pPr>{''.join(each if each.startswith('<') else run(each) for each in parts)}</w:p>"


def item(text, depth=0, series=1):
    return paragraph(text, layout=f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{series}"/></w:numPr>')


def level(depth, form, pattern):
    values = f'<w:start w:val="1"/><w:numFmt w:val="{form}"/><w:lvlText w:val="{pattern}"/>'
    return f'<w:lvl w:ilvl="{depth}">{values}</w:lvl>'


def field(instruction, result="", form=""):
    begin = f'<w:r><w:fldChar w:fldCharType="begin">{form and f"<w:ffData>{form}</w:ffData>"}</w:fldChar></w:r>'
    saved = result and f'<w:r><w:fldChar w:fldCharType="separate"/></w:r>{run(result)}'
    return (
        f'{begin}<w:r><w:instrText>{instruction}</w:instrText></w:r>{saved}<w:r><w:fldChar w:fldCharType="end"/></w:r>'
    )


def cell(content, layout="", width=2000):
    content = content if content.startswith("<") else paragraph(content)
    return f'<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/>{layout}</w:tcPr>{content}</w:tc>'


def table(*rows, columns=2, width=2000):
    """Each row is a list of cells' XML, or of what they hold."""
    cells = (
        "".join(each if each.startswith(("<w:tc>", "<w:trPr>")) else cell(each, "", width) for each in row)
        for row in rows
    )
    grid = f'<w:gridCol w:w="{width}"/>' * columns
    return f"<w:tbl><w:tblPr/><w:tblGrid>{grid}</w:tblGrid>{''.join(f'<w:tr>{row}</w:tr>' for row in cells)}</w:tbl>"


def picture(name):
    shape = f'<v:shape type="#_x0000_t75" style="width:300pt;height:400pt"><v:imagedata r:id="{name}"/></v:shape>'
    return f"<w:r><w:pict>{shape}</w:pict></w:r>"


def contract():
    """A file with each thing that readers tend to lose, or to show though Word does not."""
    choices = '<w:ddList><w:result w:val="1"/><w:listEntry w:val="Road"/><w:listEntry w:val="Rail"/></w:ddList>'
    box = f"<w:txbxContent>{paragraph('Boxed warning')}</w:txbxContent>"
    shape = f'<v:rect style="position:absolute;width:200pt;height:50pt"><v:textbox>{box}</v:textbox></v:rect>'
    inner = table(["Survey", "4"], ["Digging", "12"], width=900) + paragraph()
    body = [
        paragraph("Terms of hire", layout='<w:pStyle w:val="Heading1"/>'),
        item("Services"),
        item("Storage", 1),
        item("Refusals", 1),
        item("plants", 2),
        item("fuel", 2),
        paragraph("Größe Ω 東京 ", run("firm", "<w:b/>"), " at 10", run("5", '<w:vertAlign w:val="superscript"/>')),
        item("Payment"),
        item("Rent", 1),
        item("Annexes", series=2),
        paragraph(
            "Rate 12",
            '<w:r><w:footnoteReference w:id="2"/></w:r>',
            " holds",
            '<w:r><w:endnoteReference w:id="2"/></w:r>',
        ),
        paragraph(
            "Deposit ",
            f"<w:del {BY}><w:r><w:delText>200</w:delText></w:r></w:del><w:ins {BY}>{run('350')}</w:ins>",
            run(" secret", "<w:vanish/>"),
            run(" styled", '<w:rStyle w:val="Unseen"/>'),
            f"<w:moveFrom {BY}>{run(' pounds')}</w:moveFrom>",
            " in",
            f"<w:moveTo {BY}>{run(' pounds')}</w:moveTo>",
            '<w:r><w:commentReference w:id="1"/></w:r>',
        ),
        f"<w:sdt><w:sdtPr/><w:sdtContent>{paragraph('In a control')}</w:sdtContent></w:sdt>",
        paragraph(
            "Reference ", field("FORMTEXT", "RB-4471", "<w:textInput/>"), " by ", field("FORMDROPDOWN", form=choices)
        ),
        paragraph(field("FORMCHECKBOX", form='<w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox>'), " Crane"),
        paragraph(field("FORMCHECKBOX", form='<w:checkBox><w:default w:val="0"/></w:checkBox>'), " Barge"),
        paragraph('<w:r><w:sym w:font="Wingdings" w:char="F0FC"/></w:r>', " Checked"),
        paragraph(
            "See ", f'<w:hyperlink r:id="link">{run("the rules")}</w:hyperlink>', f"<w:r><w:pict>{shape}</w:pict></w:r>"
        ),
        table(
            [cell("Plan", '<w:gridSpan w:val="2"/>', 4000)],
            [cell("Site", '<w:vMerge w:val="restart"/>'), inner],
            [cell("", "<w:vMerge/>"), "Gate"],
        ),
        paragraph("Last words"),
        '<w:sectPr><w:headerReference w:type="default" r:id="header"/>'
        '<w:footerReference w:type="default" r:id="footer"/></w:sectPr>',
    ]
    levels = level(0, "decimal", "%1.") + level(1, "decimal", "%1.%2") + level(2, "lowerLetter", "(%3)")
    notes = {
        f"{kind}s": "".join(
            f'<w:{kind} w:id="{at}" w:type="{name}">{paragraph(f"<w:r><w:{name}/></w:r>")}</w:{kind}>'
            for at, name in enumerate(["separator", "continuationSeparator"])
        )
        + f'<w:{kind} w:id="2">{paragraph(f"<w:r><w:{kind}Ref/></w:r>", text)}</w:{kind}>'
        for kind, text in {"footnote": "Net of tax.", "endnote": "Until May."}.items()
    }
    return docx(
        "".join(body),
        styles='<w:style w:type="paragraph" w:styleId="Heading1"><w:name w:val="heading 1"/></w:style>'
        '<w:style w:type="character" w:styleId="Unseen"><w:name w:val="Unseen"/><w:rPr><w:vanish/></w:rPr></w:style>',
        numbering=f'<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>'
        '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num><w:num w:numId="2"><w:abstractNumId w:val="0"/>'
        '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride></w:num>',
        comments=f'<w:comment w:id="1" w:author="Ann">{paragraph("Too high?")}</w:comment>',
        header=paragraph("Harbour Ltd"),
        footer=paragraph("Registered in Leith"),
        **notes,
    )
