"""Fonts for names in scripts that matplotlib's own font lacks."""

import logging
from contextlib import suppress

from matplotlib import font_manager, rcParams


def families_for(text: str) -> list[str]:
    """The usual font, then as many of the machine's others as the text needs."""
    families = list(rcParams["font.family"])
    missing = _missing(set(text), font_manager.findfont(font_manager.FontProperties()))
    # matplotlib's own list is kept between runs, and lacks the fonts that were installed since.
    for path in sorted(font_manager.findSystemFonts(), key=_bold_last) if missing else ():
        # Some files are damaged, and fonts of bitmaps cannot be scaled.
        with suppress(OSError, RuntimeError):
            if (rest := _missing(missing, path)) != missing:
                font_manager.fontManager.addfont(path)
                families.append(font_manager.get_font(path).family_name)
                missing = rest
        if not missing:
            break
    if missing:
        logging.getLogger("milp").warning(
            "no font on this machine has %s: install one, such as Noto, or save the picture as "
            ".svg or .html, which leave the names to the browser",
            "".join(sorted(missing)[:5]),
        )
    return families


def _missing(characters: set[str], path: str) -> set[str]:
    font = font_manager.get_font(path)
    return {character for character in characters if not font.get_char_index(ord(character))}


def _bold_last(path: str) -> tuple[bool, str]:
    return "bold" in path.lower(), path
