import numpy as np
import pytest

from leitai import export


@pytest.fixture(scope="session")
def arrays_of(tmp_path_factory):
    path = tmp_path_factory.mktemp("motion") / "out.npz"

    def load(source, **options):
        with np.load(export(source, path, **options), allow_pickle=False) as file:
            return dict(file)

    return load


@pytest.fixture(scope="session")
def arrays(arrays_of, bout):
    return arrays_of(bout)
