"""Build the engines' indexes ahead of time, so that a later benchmark only loads them."""

from tools.corpus import PROSE, Corpus, corpus_name
from tools.engines import ENGINES
from tools.workspace import make_parser, megabytes


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("corpus", nargs="?", type=corpus_name, default=PROSE, help="prose or zipf-N")
    parser.add_argument("--engines", nargs="+", choices=ENGINES, default=list(ENGINES))
    parser.add_argument("--rebuild", action="store_true", help="build again what is already there")
    options = parser.parse_args()
    for name in options.engines:
        path = ENGINES[name].index_path(Corpus(options.work, options.corpus), options.rebuild)
        print(f"{path}: {megabytes(path):,.1f} MB", flush=True)


if __name__ == "__main__":
    main()
