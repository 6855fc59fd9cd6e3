"""Writes into a web page what its frames show, where it holds their HTML itself."""

from selectolax.lexbor import LexborHTMLParser

from mineru_spark.formats.web.styles import Styles, styles_of

# Notes which element of the frame a copy was made of.
_ORIGIN = "data-frame-origin"


def take_in_frames(page: LexborHTMLParser, styles: Styles) -> None:
    """Replaces each `<iframe srcdoc>` with its content, and adds to `styles`. The page's do not reach into a frame."""
    while frames := page.css("iframe[srcdoc]"):
        for frame in frames:
            # Browsers parse it by today's rules, whatever it declares.
            inner = LexborHTMLParser(f"<!doctype html>{frame.attrs.get('srcdoc') or ''}")
            if inner.body and not {frame.attrs.get("width"), frame.attrs.get("height")} & {"0"}:
                own = {str(element): style for element, style in styles_of(inner).items()}
                for node in inner.body.css("*"):
                    node.attrs[_ORIGIN] = str(node.mem_id)
                holder = page.create_node("div")
                holder.inner_html = inner.body.inner_html or ""
                frame.insert_after(holder)
                placed = frame.next or holder  # what is inserted is a copy
                for node in placed.css(f"[{_ORIGIN}]"):
                    styles[node.mem_id] = own.get(node.attrs[_ORIGIN] or "", {})
                style = styles.get(frame.mem_id, {})
                is_hidden = style["display"] == "none" if "display" in style else "hidden" in frame.attrs
                styles[placed.mem_id] = {**style, "display": "none" if is_hidden else "block"}
            del frame.attrs["srcdoc"]
