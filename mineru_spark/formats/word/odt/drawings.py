"""Reads the formulas, charts and form controls of an OpenDocument text."""

import pybase64

from mineru_spark.core.table import Element
from mineru_spark.formats.office.elements import attributes, local_name, whole_number
from mineru_spark.formats.office.package import Package
from mineru_spark.formats.word.story import box


def object_root(package: Package, element: Element) -> Element:
    """The XML of an embedded object, such as a chart or a formula."""
    address = attributes(element).get("href")
    return package.xml(f"{address.rstrip('/')}/content.xml") if address else element


def formula(root: Element) -> str | None:
    """The LaTeX of an object, if it is a formula."""
    if (math := next(root.iter("{*}math"), None)) is None:
        return None
    from docvortex.content.mathml import mathml_to_latex

    return mathml_to_latex(math)


def picture_data(package: Package, image: Element) -> bytes | None:
    if address := attributes(image).get("href"):
        return package.read(address)
    return pybase64.b64decode(image.findtext("{*}binary-data", ""))


def shown_by_control(control: Element) -> str:
    """What a control of a form shows."""
    found, kind = attributes(control), local_name(control)
    if kind in ("checkbox", "radio"):
        state = found.get("current-state", found.get("current-selected", found.get("state", found.get("selected"))))
        return f"{box(state in ('checked', 'true'))} {found.get('label', '')}"
    if kind == "listbox":
        options = [attributes(each) for each in control.iter("{*}option")]
        mark = "current-selected" if any("current-selected" in each for each in options) else "selected"
        return ", ".join(each.get("label", "") for each in options if each.get(mark) == "true")
    if kind in ("password", "hidden"):
        return ""
    lines = "\n".join("".join(each.itertext()) for each in control.iter("{*}p"))
    return found.get("current-value") or lines or found.get("label") or found.get("value", "")


def shown_by_field(mark: Element) -> str | None:
    """What one of Word's check boxes or drop-downs shows, as LibreOffice saves them. None for any other field."""
    pairs = [(each.get("name"), each.get("value", "")) for each in map(attributes, mark)]
    kind, values = attributes(mark).get("type", ""), dict(pairs)
    if kind.endswith("FORMCHECKBOX"):
        return box(values.get("Checkbox_Checked") == "true")
    if kind.endswith("FORMDROPDOWN"):
        entries = dict(enumerate(value for name, value in pairs if name == "Dropdown_ListEntry"))
        return entries.get(whole_number(values.get("Dropdown_Selected")), "")
    return None
