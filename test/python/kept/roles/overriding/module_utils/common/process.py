"""Takes the place of a file that the kept interpreter has imported already."""


def get_bin_path(*_positional, **_named):
    return "own"
