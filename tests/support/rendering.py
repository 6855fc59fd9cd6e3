"""What a reader of our Markdown sees: each visible character with its style."""

from html.parser import HTMLParser

from markdown_it import MarkdownIt

PARSER = MarkdownIt().enable(["strikethrough", "table"])
STYLES = {"b": "bold", "strong": "bold", "i": "italic", "em": "italic", "s": "struck", "del": "struck", "code": "code"}


def characters(spans):
    return [
        (character, {style for style in STYLES.values() if getattr(span, style)}, span.link)
        for span in spans
        for character in "".join(span.text.split())
    ]


def read_back(markdown):
    """As `characters`, with the numbers of a list's items; and the elements that are neither style nor link."""
    env, reader = {}, _Reader()
    tokens = PARSER.parse(markdown, env)
    for token in tokens:
        if token.type == "list_item_open" and token.info:
            token.attrs["number"] = token.info + token.markup
    reader.feed(PARSER.renderer.render(tokens, PARSER.options, env))
    reader.close()
    return reader.found, reader.elements


class _Reader(HTMLParser):
    def __init__(self):
        super().__init__()
        self.found, self.elements, self.styles, self.link = [], set(), set(), None

    def handle_starttag(self, tag, attrs):
        self.handle_data(dict(attrs).get("number", ""))
        if tag in STYLES:
            self.styles = self.styles | {STYLES[tag]}
        elif tag == "a":
            self.link = dict(attrs)["href"]
        else:
            self.elements.add(tag)

    def handle_endtag(self, tag):
        self.styles = self.styles - {STYLES.get(tag)}
        self.link = None if tag == "a" else self.link

    def handle_data(self, data):
        self.found += [(character, self.styles, self.link) for character in "".join(data.split())]
