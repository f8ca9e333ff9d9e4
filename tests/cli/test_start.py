"""What a command does not wait for. The times themselves are in benchmarks/features."""

import re

from tests.api.serving import new_view
from tests.product import Viewcone


def test_a_query_imports_no_library_of_training_and_starts_one_process(viewcone, town, tmp_path):
    viewcone.run("ingest", new_view(town), "--landmark", "Hall")
    viewcone.run("train", "--deep")
    variables = {"PYTHONPROFILEIMPORTTIME": "1", "VIEWCONE_CACHE": str(tmp_path / "cache")}
    watched = Viewcone(viewcone.variables | variables)

    def imported():
        said = watched.run("recognize", new_view(town)).stderr
        return re.findall(r"^import time:.*\| +(\S+)$", said, re.MULTILINE)

    assert "onnx" in imported()
    again = imported()
    assert not {"onnx", "scipy.linalg", "scipy.sparse", "sklearn", "matplotlib"} & set(again)
    assert again.count("numba") == 1
