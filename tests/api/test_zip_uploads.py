import pytest

from tests.inputs.saved_lists import zipped


@pytest.mark.parametrize("name", ["deep.zip", "Hall/deep.zip"])
def test_an_uploaded_zip_is_never_opened(admin, name):
    deep = zipped({"a/" * 32_000 + "1.jpg": b""})
    refusal = admin.refusal("POST", "/v1/photos", 400, files=[("photos", (name, deep))])
    assert "none of the files is a photo" in refusal
    assert admin.call("GET", "/v1/landmarks")
