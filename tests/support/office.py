"""Office files made for tests."""

import io

import docx
import openpyxl
import pptx


def _saved(document):
    document.save(file := io.BytesIO())
    return file.getvalue()


def word_file(*paragraphs, picture=None):
    document = docx.Document()
    for text in paragraphs:
        document.add_paragraph(text)
    if picture:
        picture.save(file := io.BytesIO(), "png")
        document.add_picture(file)
    return _saved(document)


def deck(*titles):
    slides = pptx.Presentation()
    for title in titles:
        slide = slides.slides.add_slide(slides.slide_layouts[1 if title else 6])
        if title:
            slide.shapes.title.text, slide.placeholders[1].text = title, f"About {title}"
    return _saved(slides)


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return _saved(book)
