"""A written page, parsed, so that tests can ask what a reader would see."""

from html.parser import HTMLParser
from xml.etree.ElementTree import TreeBuilder

VOID = {"br", "img", "input", "link", "meta"}


class _Parser(HTMLParser):
    def __init__(self):
        super().__init__()
        self.tree, self.open = TreeBuilder(), []

    def handle_starttag(self, tag, attrs):
        self.tree.start(tag, dict(attrs))
        if tag in VOID:
            self.tree.end(tag)
        else:
            self.open.append(tag)

    def handle_endtag(self, tag):
        assert self.open.pop() == tag
        self.tree.end(tag)

    def handle_data(self, data):
        if self.open:
            self.tree.data(data)


def parse_page(html):
    """The root element. Fails on tags that are not closed in order."""
    parser = _Parser()
    parser.feed(html)
    return parser.tree.close()


def text_of(element):
    """All text inside, with each run of white space as one plain space."""
    return " ".join("".join(element.itertext()).split())


def rows_of(element):
    """The cells of every table row inside, headings included."""
    return [[text_of(cell) for cell in row] for row in element.iter("tr")]


def by_id(page, name):
    return page.find(f".//*[@id='{name}']")
