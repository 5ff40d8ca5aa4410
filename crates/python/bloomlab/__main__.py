"""The `bloomlab` command, which is also `python -m bloomlab`."""

import sys

from . import _native


def main() -> int:
    return _native.main(["bloomlab", *sys.argv[1:]], _native.__file__)


if __name__ == "__main__":
    sys.exit(main())
