"""What can be wrong with a link, a list of origins, or a part of the screen."""

import re

from ..world.logic import screen
from ..world.logic.expressions import Variable
from ..world.logic.terms import Term

_LINK = re.compile(r"(https?://[^\s/]+(/\S*)?|mailto:\S+)", re.IGNORECASE)
_ORIGIN = re.compile(r"https?://([a-z0-9.-]+|\[[0-9a-f:]+\])(:\d+)?/?", re.IGNORECASE)


def screen_fault(term: Term) -> str:
    match term:
        case screen.ScreenCard(link=link) if link and not _LINK.fullmatch(link):
            return "a link must begin with http://, https:// or mailto:, and have no spaces"
        case screen.ScreenSlider() if term.low >= term.high:
            return "a slider must go from a lower number to a higher one"
        case screen.PageSettings(origins=origins):
            wrong = (word for word in origins.split() if not _ORIGIN.fullmatch(word))
            return next((f"'{w}' is no origin, such as https://example.org" for w in wrong), "")
        case Variable(full=full) if full is not None and full <= 0:
            return "a bar must be full at more than 0"
    return ""
