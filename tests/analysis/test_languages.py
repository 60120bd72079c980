"""Stemmers, stop words, and analysis of the user's own."""

import pickle
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import pytest
import Stemmer

from diskbm25 import LANGUAGES, Index, InvalidArgument, SettingsMismatch, StemmerChanged

# Two forms of one word.
FORMS = {
    "arabic": ("الكتاب", "كتاب"),
    "armenian": ("քաղաքներ", "քաղաք"),
    "basque": ("mendietan", "mendiak"),
    "catalan": ("cantava", "cantar"),
    "czech": ("knihami", "kniha"),
    "danish": ("bilerne", "bil"),
    "dutch": ("boeken", "boek"),
    "dutch_porter": ("boeken", "boek"),
    "english": ("running", "runs"),
    "esperanto": ("libroj", "libro"),
    "estonian": ("raamatutes", "raamatud"),
    "finnish": ("talossa", "talo"),
    "french": ("l'ÉLÈVE", "élèves"),
    "german": ("Häuser", "Haus"),
    "greek": ("ΑΝΘΡΩΠΟΣ", "άνθρωποι"),
    "hindi": ("किताबें", "किताब"),
    "hungarian": ("házak", "ház"),
    "indonesian": ("bukunya", "buku"),
    "irish": ("bhád", "bád"),
    "italian": ("dell'albero", "alberi"),
    "lithuanian": ("knygos", "knyga"),
    "nepali": ("किताबहरू", "किताब"),
    "norwegian": ("bilene", "bil"),
    "persian": ("کتاب\u200cها", "کتاب"),
    "polish": ("książkami", "książka"),
    "porter": ("running", "runs"),
    "portuguese": ("livros", "livro"),
    "romanian": ("orașele", "oraș"),
    "russian": ("книгами", "КНИГА"),
    "serbian": ("књигама", "knjiga"),
    "sesotho": ("batho", "motho"),
    "spanish": ("canciones", "canción"),
    "swedish": ("bilarna", "bil"),
    "tamil": ("பள்ளிகள்", "பள்ளி"),
    "turkish": ("EVLERİNDE", "ev"),
    "yiddish": ("קינדער", "קינד"),
}


def test_every_snowball_language_is_offered():
    assert set(LANGUAGES) == {*Stemmer.algorithms(), "none"}


@pytest.mark.parametrize("language", sorted(FORMS.keys() & LANGUAGES))
def test_one_form_finds_another(make_index, language):
    written, asked = FORMS[language]
    assert make_index([written, "zzz"], language=language).search(asked).ids == ["0"]


@pytest.mark.parametrize(
    ("language", "dropped", "kept"),
    [
        ("english", "The it's of", "who new world"),
        ("french", "le LA de l' qu'à", "force pièce été nom or début"),
        ("german", "der über DASS einem", "Weg Würde Zeit"),
        ("italian", "il di è", "stato lavoro nuovo"),
        ("portuguese", "o de não", "tempo valor trabalho"),
        ("russian", "и в на что", "человек время жизнь год"),
        ("spanish", "el de más", "tiempo trabajo estado USA"),
        ("swedish", "och att på", "dag sex god"),
        ("none", "", "the of"),
    ],
)
def test_stop_words_spare_content_words(make_index, language, dropped, kept):
    index = make_index(language=language)
    assert index.analyze(dropped) == []
    assert len(index.analyze(kept)) == len(kept.split())


def test_own_stop_words_replace_the_languages_and_are_restored(make_index):
    created = make_index(["the oak trees"], stop_words=iter(["OAK\n", ""]))
    with Index.open(created.path) as index:
        assert index.settings.stop_words == ("oak",)
        assert index.analyze("The Oak's trees") == ["the", "tree"]
        assert (index.search("the").ids, index.search("oak").ids) == (["0"], [])


def by_commas(text):
    return text.split(",")


def test_an_analyzer_function_does_all_of_the_analysis(make_index):
    index = make_index(["C++,The End", ["c", "C++"], None], analyzer=by_commas)
    assert index.search("The End").ids == ["0"]
    assert [index.term_counts(id) for id in index] == [{"C++": 1, "The End": 1}, {"c": 1, "C++": 1}, {}]
    with pickle.loads(pickle.dumps(index)) as copy:
        assert copy.search("C++,c").ids == ["1", "0"]


def test_an_index_opens_with_no_other_analyzer_than_its_own(make_index, forest):
    with pytest.raises(SettingsMismatch, match="analyzer=by_commas"):
        Index.open(make_index(analyzer=by_commas).path, analyzer=str.split)
    with pytest.raises(SettingsMismatch, match="without one"):
        Index.open(forest.path, analyzer=by_commas)


@pytest.mark.parametrize("analyzer", [str.lower, len, str.encode])
def test_an_analyzer_must_return_strings(make_index, analyzer):
    with pytest.raises(InvalidArgument, match="list of strings"):
        make_index(analyzer=analyzer).search("oak")


def test_another_stemmer_is_reported(forest):
    with mock.patch.object(Stemmer, "version", return_value="99.0.0"), pytest.warns(StemmerChanged, match="99.0"):
        Index.open(forest.path).close()


def test_threads_stem_as_one_does(make_index):
    words = [f"w{number}izations" for number in range(800)]
    index = make_index(words)
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda word: index.search(word).ids, words)) == [[str(id)] for id in range(800)]
