import pytest

from adacost_bench.datasets.user_file import FileSource


@pytest.fixture
def save(tmp_path):
    def save(content, name="cards.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def load(save):
    def load(content, cost_columns=(), regression=False, **keys):
        source = FileSource(file=save(content), **{"target": "y"} | keys)
        return source.load(cost_columns, regression)

    return load


@pytest.fixture
def load_column(load):
    """Loads cells as the column x, beside a target and another feature."""

    def load_column(cells, separator=",", **keys):
        rows = [
            ("x", "z", "y"),
            *((f'"{cell}"', "a", str(at % 2)) for at, cell in enumerate(cells)),
        ]
        return load("".join(separator.join(row) + "\n" for row in rows), **keys)

    return load_column
