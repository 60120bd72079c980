"""Words typed without their accents: measures how they fare, or learns the endings that get theirs back.

`measure FOLDER` reads Snowball's vocabularies (LANGUAGE/voc.txt, as in Debian's snowball-data). For each version of
the rules it prints the share of accented words that their plain spelling misses. It also prints how the second rules
group words, against the stemmer given every accent: the share of its pairs that they keep, and of theirs that it has.

`learn` prints diskbm25/analysis/endings.py, from the word lists of the wordfreq package, which it needs. Indexes depend
on that table, so a new one belongs to a new version of the rules.
"""

import argparse
import gzip
import textwrap
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from pathlib import Path

from diskbm25 import LANGUAGES
from diskbm25.analysis import Analyzer
from diskbm25.analysis.accents import LONGEST_ENDING, Endings
from diskbm25.analysis.languages import Stemmers
from diskbm25.analysis.spelling import plain_letters, usual_spelling
from diskbm25.analysis.words import fold
from tools.table import markdown

CODES = {
    "arabic": "ar", "catalan": "ca", "czech": "cs", "danish": "da", "finnish": "fi", "french": "fr", "hindi": "hi",
    "hungarian": "hu", "italian": "it", "lithuanian": "lt", "norwegian": "nb", "persian": "fa", "polish": "pl",
    "portuguese": "pt", "romanian": "ro", "spanish": "es", "swedish": "sv",
}  # fmt: skip
WORDS = 60_000  # that are read of each list
# An ending is kept if it gives the right stem to words of so much more weight. The rarest word weighs 1, and one that
# is four times as high in the list weighs twice as much.
LEAST_GAIN = 3


def plain(word: str) -> str:
    return plain_letters(usual_spelling(word))


def is_word(text: str) -> bool:
    return all(unicodedata.category(character)[0] in "LM" for character in text)


def learn_endings(language: str, words: Iterable[str]) -> list[str]:
    """From short endings to long, so that a longer one is an exception to a shorter. The commonest word comes first."""
    stem_all = Stemmers(language).stem_all
    spelt: dict[str, str] = {}
    for word in words:
        spelt.setdefault(plain(word), word)
    right = dict(zip(spelt, map(plain, stem_all(list(spelt.values()))), strict=True))
    weight = {word: (WORDS / rank) ** 0.5 for rank, word in enumerate(spelt, 1)}
    endings = Endings([])

    def score(group: list[str], respelt: Iterable[str]) -> float:
        stems = zip(group, stem_all(list(respelt)), strict=True)
        return sum(weight[word] for word, stem in stems if plain(stem) == right[word])

    for size in range(1, LONGEST_ENDING + 1):
        groups = defaultdict(list)
        for word in spelt:
            if len(word) >= size:
                groups[word[-size:]].append(word)
        for ending, group in groups.items():
            most = sum(map(weight.__getitem__, group)) - LEAST_GAIN
            if most >= 0 and (now := score(group, map(endings, group))) <= most:
                seen = {spelt[word][-length:] for word in group for length in range(1, size + 1)}
                choices = sorted({ending, *(choice for choice in seen if plain(choice) == ending)})
                scores = {choice: score(group, (word[:-size] + choice for word in group)) for choice in choices}
                if scores[best := max(choices, key=scores.__getitem__)] >= now + LEAST_GAIN:
                    endings.spelt[ending] = best
    return sorted(endings.spelt.values(), key=lambda ending: plain(ending)[::-1])


def learn() -> None:
    import wordfreq

    print(
        '"""How the endings of plain words are spelt for each stemmer. `python -m tools.accents learn` wrote this."""'
    )
    print("\nENDINGS = {")
    for language, code in CODES.items():
        words = (fold(word) for word in wordfreq.top_n_list(code, WORDS) if is_word(word))
        lines = textwrap.fill(" ".join(learn_endings(language, words)), 112)
        print(f'    "{language}": """\n{textwrap.indent(lines, " " * 8)}\n    """,')
    print("}")


def typed_plainly(word: str) -> str:
    """Written apart from the analyzer's own folding, which is what is measured."""
    bare = "".join(c for c in unicodedata.normalize("NFD", word) if not "\u0300" <= c <= "\u036f")
    return bare.translate({ord("ı"): "i", ord("ø"): "o", ord("æ"): "ae", ord("œ"): "oe", ord("đ"): "dj"})


def pairs(keys: Iterable[Hashable]) -> int:
    return sum(count * (count - 1) // 2 for count in Counter(keys).values())


def measure(folder: Path) -> None:
    rows = []
    for language in LANGUAGES:
        if not (path := next(folder.glob(f"{language}/voc.txt*"), None)):
            continue
        text = (gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()).decode()
        words = [word for word in text.split()[:WORDS] if is_word(word)]
        accented = [word for word in words if typed_plainly(word) != word and typed_plainly(word).isascii()]
        if len(accented) < 1000:
            continue
        first, second = (Analyzer(language, (), None, rules).terms for rules in (1, 2))
        missed = [sum(terms(word) != terms(typed_plainly(word)) for word in accented) for terms in (first, second)]
        old, new = ([tuple(terms(word)) for word in words] for terms in (first, second))
        shared = pairs(zip(old, new, strict=True))
        shares = [*(count / len(accented) for count in missed), shared / pairs(old), shared / pairs(new)]
        rows.append([language, f"{len(accented):,}", *(f"{share:.1%}" for share in shares)])
    print(markdown(["", "Accented words", "Missed, rules 1", "Missed, rules 2", "Pairs kept", "Pairs right"], rows))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("learn")
    commands.add_parser("measure").add_argument("folder", type=Path)
    options = parser.parse_args()
    if options.command == "learn":
        learn()
    else:
        measure(options.folder)


if __name__ == "__main__":
    main()
