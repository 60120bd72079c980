"""Under the second rules, takes from a folded word what people may or may not type."""

import re
import unicodedata

from .words import Table

_OPTIONAL_MARKS = (
    (0x0300, 0x036F),  # accents that have not composed with their letter, such as Russian stress
    (0x0483, 0x0489),  # Church Slavonic
    (0x0591, 0x05C7),  # Hebrew points and cantillation
    (0x0610, 0x061A),  # Arabic honorifics
    (0x0640, 0x0640),  # the tatweel, which only stretches a word
    (0x064B, 0x065F),  # Arabic vowels
    (0x0670, 0x0670),
    (0x06D6, 0x06ED),  # Quranic signs
    (0x0730, 0x074A),  # Syriac vowels
    (0x08D3, 0x08FF),  # more Quranic signs
    (0x093C, 0x093C),  # the Devanagari nukta
    (0x0951, 0x0954),  # Vedic stress
    (0x1AB0, 0x1AFF),  # rarer accents
    (0x1DC0, 0x1DFF),
    (0x20D0, 0x20F0),  # keycaps and other enclosing marks
    (0xFE20, 0xFE2F),  # the ties of romanised Russian
)
# Each pair is a letter and the one that it is read as, which differ only by keyboard or by habit.
_VARIANT_PAIRS = "أا إا آا ٱا ىي یي ېي ئي ؤو کك ةه ۀه ہه ۃه ھه ёе ѐе ѝи ґг şș ţț ऩन ऱर ऴळ ँं ♯#"
_VARIANTS = {pair[0]: pair[1] for pair in _VARIANT_PAIRS.split()} | {"װ": "וו", "ױ": "וי", "ײ": "יי"}
# These are the Latin letters that Unicode neither decomposes nor names as a plain letter with something added.
_LATIN_PAIRS = "æae œoe þth ðd ıi ȷj ĸq ŋn əe ǝe ɛe ɔo ɑa ɣg ɩi ʉu ʊu ʒz"
# The dots are those of U.S.A and the Catalan l·l, and the modifier letters those of Hawaiʻi and Qurʾan.
_LATIN = {pair[0]: pair[1:] for pair in _LATIN_PAIRS.split()} | dict.fromkeys(".·ʻʾʿ", "")


def _usual(point: int) -> str:
    if any(low <= point <= high for low, high in _OPTIONAL_MARKS):
        return ""
    character = chr(point)
    return str(unicodedata.decimal(character)) if character.isdecimal() else _VARIANTS.get(character, character)


def _plain(point: int) -> str:
    character = chr(point)
    base = unicodedata.normalize("NFD", character)[0]
    if base >= "\u0400":  # Beyond Latin and Greek, a mark that composes makes another letter, such as й.
        base = character
    named = re.match("LATIN SMALL LETTER ([A-Z]) WITH ", unicodedata.name(base, ""))
    return named[1].lower() if named else _LATIN.get(base, base)


_USUAL, _PLAIN = Table(_usual), Table(_plain)


def usual_spelling(word: str) -> str:
    """Drops optional marks, makes digits ASCII, and picks one letter for those that differ by keyboard."""
    return word if word.isascii() else word.translate(_USUAL) or word


def plain_letters(word: str) -> str:
    """Drops accents and dots, and spells Latin letters as an English keyboard has them."""
    return word.replace(".", "") if word.isascii() else word.translate(_PLAIN) or word


def bare_symbol(written: str) -> str:
    """Drops the marks that choose how a symbol is drawn. Only a flag is then two characters long."""
    return written[:2] if "\U0001f1e6" <= written[-1] <= "\U0001f1ff" else written[0]
