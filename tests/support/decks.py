"""A deck with everything that a slide can hold, made for tests."""

import io

import pptx
from lxml import etree
from PIL import Image
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.opc.package import Part
from pptx.opc.packuri import PackURI
from pptx.util import Cm

OOXML = "http://schemas.openxmlformats.org"
NAMESPACES = (
    f'xmlns:a="{OOXML}/drawingml/2006/main" xmlns:p="{OOXML}/presentationml/2006/main" '
    f'xmlns:r="{OOXML}/officeDocument/2006/relationships" xmlns:dgm="{OOXML}/drawingml/2006/diagram"'
)


def saved(deck):
    deck.save(file := io.BytesIO())
    return file.getvalue()


def new_slide(deck, title, layout=5):
    slide = deck.slides.add_slide(deck.slide_layouts[layout])
    slide.shapes.title.text = title
    return slide


def add_text(shapes, text, left, top, width=8, height=1.5):
    box = shapes.add_textbox(Cm(left), Cm(top), Cm(width), Cm(height))
    box.text_frame.text, box.text_frame.word_wrap = text, True
    return box


def add_smartart(slide, parents):
    """`parents` gives each node's text the text of the node above it. The file lists the nodes backwards."""
    ids = {text: at for at, text in enumerate([None, *parents])}
    points = "".join(
        f'<dgm:pt modelId="{ids[text]}"><dgm:t><a:bodyPr/><a:p><a:r><a:t>{text}</a:t></a:r></a:p></dgm:t></dgm:pt>'
        for text in reversed(parents)
    )
    links = "".join(
        f'<dgm:cxn modelId="9{ids[text]}" srcId="{ids[parents[text]]}" destId="{ids[text]}" srcOrd="{ids[text]}"/>'
        for text in reversed(parents)
    )
    data = f"""<dgm:dataModel {NAMESPACES}><dgm:ptLst><dgm:pt modelId="0" type="doc"/>{points}</dgm:ptLst>
    <dgm:cxnLst>{links}</dgm:cxnLst></dgm:dataModel>"""
    kind = "application/vnd.openxmlformats-officedocument.drawingml.diagramData+xml"
    part = Part(PackURI("/ppt/diagrams/data1.xml"), kind, slide.part.package, data.encode())
    link = slide.part.relate_to(part, f"{OOXML}/officeDocument/2006/relationships/diagramData")
    frame = f"""<p:graphicFrame {NAMESPACES}><p:nvGraphicFramePr><p:cNvPr id="90" name="Diagram"/><p:cNvGraphicFramePr/>
    <p:nvPr/></p:nvGraphicFramePr><p:xfrm><a:off x="900000" y="1800000"/><a:ext cx="7000000" cy="3000000"/></p:xfrm>
    <a:graphic><a:graphicData uri="{OOXML}/drawingml/2006/diagram"><dgm:relIds r:dm="{link}"/></a:graphicData>
    </a:graphic></p:graphicFrame>"""
    slide.shapes._spTree.append(etree.fromstring(frame))


def add_chart(slide, data, kind=XL_CHART_TYPE.COLUMN_CLUSTERED):
    return slide.shapes.add_chart(kind, Cm(2), Cm(5), Cm(20), Cm(11), data).chart


def full_deck():
    deck = pptx.Presentation()
    slide = new_slide(deck, "Harbour review", 1)
    body = slide.placeholders[1].text_frame
    body.text = "Dredge"
    body.add_paragraph().text = "North quay"
    body.paragraphs[1].level = 1
    slide.notes_slide.notes_text_frame.text = "Mention the tides."

    slide = new_slide(deck, "Steps")
    add_text(slide.shapes, "Closing words", 2, 16, 20)
    group = slide.shapes.add_group_shape()
    add_text(group.shapes, "Right box", 13, 5)
    add_text(group.shapes, "Left box", 2, 5)
    steps = add_text(slide.shapes, "Sound\nMoor", 2, 9, 20, 3)
    for paragraph in steps.text_frame.paragraphs:
        number = f'<a:buAutoNum {NAMESPACES} type="arabicPeriod" startAt="3"/>'
        paragraph._p.get_or_add_pPr().append(etree.fromstring(number))

    slide = new_slide(deck, "Depths")
    table = slide.shapes.add_table(3, 3, Cm(2), Cm(5), Cm(20), Cm(4)).table
    for at, text in enumerate(["Quay", "Spring", "Autumn", "North", "41.5", "38.2", "South", "17.25"]):
        table.cell(*divmod(at, 3)).text = text
    table.cell(2, 1).merge(table.cell(2, 2))
    Image.new("RGB", (60, 40), "navy").save(picture := io.BytesIO(), "png")
    slide.shapes.add_picture(picture, Cm(2), Cm(12))._element.nvPicPr.cNvPr.set("descr", "A buoy")

    data = CategoryChartData()
    data.categories = ["East", "West"]
    data.add_series("Coal", [42, 1.125])
    data.add_series("Grain", [35, 57])
    chart = add_chart(new_slide(deck, "Cargo"), data)
    chart.chart_title.text_frame.text = "Cargo by pier"
    chart.category_axis.axis_title.text_frame.text = "Pier name"
    chart.value_axis.axis_title.text_frame.text = "Tonnes landed"

    slide = new_slide(deck, "Draft prices")
    slide._element.set("show", "0")
    add_text(new_slide(deck, "End").shapes, "Thank you", 2, 6)
    return saved(deck)
