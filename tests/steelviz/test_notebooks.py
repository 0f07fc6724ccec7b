from pathlib import Path

import nbformat
from nbformat.sign import NotebookNotary

from steelviz.lessons.jupyter import jupyter_arguments
from steelviz.owned_folder import MANIFEST, OwnedFolder

NOTEBOOK = Path("steelviz-lab/18_depenetration_velocity.ipynb")


def is_trusted(path):
    notary = NotebookNotary()
    try:
        return notary.check_signature(nbformat.read(path, as_version=4))
    finally:
        notary.store.close()


def test_a_written_notebook_is_valid_signed_and_holds_its_recording(cli):
    assert cli("lab", "--write-only").status == 0
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    nbformat.validate(notebook)
    (output,) = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert "max 0.2 m/s" in output.data["application/javascript"]
    assert is_trusted(NOTEBOOK)


def test_an_edited_notebook_is_neither_overwritten_nor_signed(cli):
    cli("lab", "--write-only")
    edited = NOTEBOOK.read_text().replace("0.16, 0.16", "0.20, 0.16")
    NOTEBOOK.write_text(edited)
    for _ in range(2):
        assert f"Kept your edits to {NOTEBOOK}" in cli("lab", "--write-only").err
    assert NOTEBOOK.read_text() == edited
    assert not is_trusted(NOTEBOOK)
    NOTEBOOK.unlink()
    assert f"Wrote {NOTEBOOK}" in cli("lab", "--write-only").err


def test_only_files_that_are_still_as_written_are_updated(tmp_path):
    (tmp_path / "theirs").write_bytes(b"mine")
    with OwnedFolder(tmp_path) as folder:
        assert [folder.write(name, b"1") for name in ("untouched", "edited", "theirs")] == [True, True, False]
    (tmp_path / "edited").write_bytes(b"1, edited")
    with OwnedFolder(tmp_path) as folder:
        assert [folder.write(name, b"2") for name in ("untouched", "edited", "theirs")] == [True, False, False]
    (tmp_path / MANIFEST).write_text("[damaged")
    with OwnedFolder(tmp_path) as folder:
        assert not folder.write("untouched", b"3")
    assert [(tmp_path / name).read_bytes() for name in ("untouched", "edited", "theirs")] == [
        b"2",
        b"1, edited",
        b"mine",
    ]


def test_jupyter_listens_on_loopback_unless_told_otherwise(tmp_path):
    assert "--ServerApp.ip=127.0.0.1" in jupyter_arguments(tmp_path, NOTEBOOK, ["--port=9000"])
    given = jupyter_arguments(tmp_path, NOTEBOOK, ["--ip", "::1"])
    assert [argument for argument in given if argument.startswith(("--ip", "--ServerApp.ip"))] == ["--ip"]
