"""The `.merflow` file: a zip of `model.json`, arrays in NumPy's format, and a probe song.

It holds data alone. Nothing in it names code to run, or a file to read or write.
"""

import hashlib
import io
import json
import math
import re
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pydantic import ValidationError

from merflow.apply.description import Description
from merflow.errors import InputError
from merflow.learn.fitted import Fitted, restore
from merflow.learn.study import Array

FORMAT = 1
# Unpacked. The largest model that a study can fit, 20,000 songs by 20,000 features, has 1.6 GB.
MOST_BYTES = 2 * 10**9
MOST_JSON_BYTES = 10**8

_DESCRIPTION = "model.json"
_ARRAY = re.compile(r"arrays/(\w+)\.npy")
_PROBE = re.compile(r"probe/((?:stems/)?[a-z]+\.(?:flac|mid|txt))")
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError)


@dataclass(frozen=True)
class SavedModel:
    description: Description
    fitted: Fitted
    probe: dict[str, bytes]
    """The probe song's files, by their path within a folder."""


def write_model(path: Path, model: SavedModel) -> None:
    """The same model gives the same bytes."""
    state, arrays = model.fitted.state()
    content = {"format": FORMAT, **model.description.model_dump(), "fitted": state}
    members = {_DESCRIPTION: json.dumps(content, indent=1).encode()}
    for name, array in arrays.items():
        np.save(stream := io.BytesIO(), array, allow_pickle=False)
        members[f"arrays/{name}.npy"] = stream.getvalue()
    members |= {f"probe/{name}": data for name, data in model.probe.items()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)


def read_model(path: Path) -> SavedModel:
    """Raises `InputError` for whatever is not a whole model of a known format."""
    try:
        with zipfile.ZipFile(path) as archive:
            return _unpack(archive)
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError) as error:
        cause = f"{error.strerror}. A study saves its model as results/<dataset>/model.merflow."
    except InputError as error:
        cause = str(error)
    except ValidationError as error:
        place = ".".join(map(str, error.errors()[0]["loc"]))
        cause = f"The model is damaged: {place}: {error.errors()[0]['msg']}. Copy it again."
    except _DAMAGE as error:
        cause = f"It is not a merflow model, or it is damaged ({error}). Copy it again."
    raise InputError(f"{path}: {cause}")


def model_key(path: Path) -> str:
    """What tells one model's answers from another's."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


def _unpack(archive: zipfile.ZipFile) -> SavedModel:
    # A member is never read past its stated size.
    too_large = sum(member.file_size for member in archive.infolist()) > MOST_BYTES
    if too_large or archive.getinfo(_DESCRIPTION).file_size > MOST_JSON_BYTES:
        raise InputError(
            f"A model unpacks to at most {MOST_BYTES / 1e9:g} GB, with "
            f"{MOST_JSON_BYTES / 1e6:g} MB of description, and this file is larger."
        )
    content = json.loads(archive.read(_DESCRIPTION))
    if not isinstance(content, dict):
        raise ValueError("it has no description")
    if content["format"] != FORMAT:
        raise InputError(
            f"The model has format {content['format']!r}, and this merflow reads format {FORMAT}. "
            "Upgrade merflow."
        )
    description = Description.model_validate(content)
    names = archive.namelist()
    arrays = {m[1]: _array(archive.read(m[0])) for m in map(_ARRAY.fullmatch, names) if m}
    probe = {m[1]: archive.read(m[0]) for m in map(_PROBE.fullmatch, names) if m}
    return SavedModel(description, restore(content["fitted"], arrays), probe)


def _array(data: bytes) -> Array:
    """Numbers only, and no more of them than the bytes hold, whatever the header claims."""
    stream = io.BytesIO(data)
    np.lib.format.read_magic(stream)
    shape, _, kind = np.lib.format.read_array_header_1_0(stream)
    if kind.kind not in "biuf" or math.prod(shape) * kind.itemsize != len(data) - stream.tell():
        raise ValueError("an array is cut short, or holds other things than numbers")
    return np.asarray(np.load(io.BytesIO(data), allow_pickle=False))
