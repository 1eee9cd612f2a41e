import pytest


@pytest.fixture
def saved(tmp_path):
    def save(content, name="input"):
        file = tmp_path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return file

    return save
