"""What a published page holds, and the npm packages that check it."""

import base64
import gzip
import json
import lzma
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from lxml import html

ROOT = Path(__file__).resolve().parents[2]


def lacking(what):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def program(name):
    return shutil.which(name) or lacking(f"{name} on the path")


def npm_file(name):
    path = ROOT / "node_modules" / name
    return path if path.exists() else lacking(f"{name}, which `npm ci` installs")


def files_of(page):
    """A page's parts, unpacked, by name."""
    files = {}
    for part in html.parse(page, html.HTMLParser(huge_tree=True)).iterfind(".//script[@data-file]"):
        name, packing = part.get("data-file").rsplit(".", 1)
        files[name] = {"gz": gzip, "xz": lzma}[packing].decompress(base64.b64decode(part.text))
    return files


def gltf_of(glb):
    """A GLB's JSON."""
    return json.loads(glb[20 : 20 + int.from_bytes(glb[12:16], "little")])


def gltf_faults(glb):
    """The errors and warnings of Khronos's validator."""
    npm_file("gltf-validator")
    script = """require("gltf-validator").validateBytes(new Uint8Array(fs.readFileSync(0)))
      .then((report) => console.log(JSON.stringify(report.issues.messages)))"""
    said = subprocess.check_output([program("node"), "-e", script], input=glb, cwd=ROOT)
    return [f"{m['code']} {m.get('pointer')}" for m in json.loads(said) if m["severity"] < 2]


def link(entry):
    """A JavaScript expression whose value holds what a module of the runtime exports."""
    command = [npm_file(".bin/esbuild"), "--bundle", "--global-name=linked", "--keep-names"]
    source = subprocess.check_output([*command, ROOT / "io/web/runtime" / entry], encoding="utf-8")
    return f"(() => {{ {source}; return linked; }})()"
