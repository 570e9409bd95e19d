"""Folders that answer Hugging Face's own client in place of the hub. No socket is opened."""

import hashlib
import re
from contextlib import contextmanager
from unittest import mock

from huggingface_hub import constants
from huggingface_hub.utils import _http, httpx

_REQUEST = re.compile(r"(?:/api/models)?/([^/]+/[^/]+)(?:/(revision|tree|resolve)/([^/]+)/?(.*))?")


class Hub:
    def __init__(self, root):
        self._root = root
        self._heads = {}
        self.downloaded = []
        self.fault = None
        """An exception that every request raises."""

    def publish(self, repository):
        """The empty folder of a new commit, which becomes the main branch."""
        self._heads[repository] = commit = f"{len(list(self._root.glob('*'))):040x}"
        (self._root / commit).mkdir(parents=True)
        return self._root / commit

    def answer(self, request):
        if self.fault:
            raise self.fault
        repository, kind, revision, name = _REQUEST.fullmatch(request.url.path).groups()
        if repository not in self._heads:
            return httpx.Response(404, headers={"X-Error-Code": "RepoNotFound"})
        commit = self._heads[repository] if revision in (None, "main") else revision
        folder = self._root / commit
        if kind == "tree":
            files = [file for file in folder.rglob("*") if file.is_file()]
            return httpx.Response(200, json=[_entry(file, folder) for file in files])
        if kind != "resolve":
            return httpx.Response(200, json={"id": repository, "sha": commit})
        if not (folder / name).exists():
            return httpx.Response(404, headers={"X-Error-Code": "EntryNotFound"})
        if request.method == "GET":
            self.downloaded.append(name)
        headers = {"X-Repo-Commit": commit, "ETag": _entry(folder / name, folder)["oid"]}
        return httpx.Response(200, headers=headers, content=(folder / name).read_bytes())


def _entry(file, folder):
    data = file.read_bytes()
    path = str(file.relative_to(folder))
    return {"type": "file", "path": path, "size": len(data), "oid": hashlib.sha1(data).hexdigest()}


@contextmanager
def fake_hub(folder):
    """A hub without repositories, and an empty cache."""
    hub = Hub(folder / "hub")
    client = httpx.Client(transport=httpx.MockTransport(hub.answer))
    with (
        mock.patch.multiple(constants, HF_HUB_CACHE=str(folder / "cache"), HF_HUB_OFFLINE=False),
        mock.patch.object(_http, "_GLOBAL_CLIENT", client),
    ):
        yield hub
