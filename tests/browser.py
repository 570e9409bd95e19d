"""A page as a real browser leaves it, once it has loaded."""

import shutil
import subprocess
import tempfile

import pytest

from html_page import parse_page

FLAGS = [
    "--headless", "--no-sandbox", "--disable-gpu", "--disable-quic", "--no-first-run",
    "--disable-background-networking", "--disable-component-update", "--disable-sync",
    "--window-size=500,900", "--dump-dom",
]  # fmt: skip


def open_in_browser(page):
    """The root element. Skips the test where there is no browser."""
    if not shutil.which("chromium"):
        pytest.skip("chromium is not installed")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        command = ["chromium", *FLAGS, f"--user-data-dir={profile}", page.absolute().as_uri()]
        dom = subprocess.run(
            command, capture_output=True, encoding="utf-8", check=True, timeout=120
        )
    return parse_page(dom.stdout)
