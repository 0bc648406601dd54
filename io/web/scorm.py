"""A page as a SCORM 1.2 package, for a learning system."""

import hashlib
import io
import zipfile
from xml.sax.saxutils import escape

from .x3d.nodes import plain_text

_LONGEST_TITLE = 200  # that the schema allows
_MANIFEST = """\
<?xml version="1.0" encoding="UTF-8"?>
<manifest identifier="worldcue-{identifier}"
    xmlns="http://www.imsproject.org/xsd/imscp_rootv1p1p2"
    xmlns:adlcp="http://www.adlnet.org/xsd/adlcp_rootv1p2">
  <metadata>
    <schema>ADL SCORM</schema>
    <schemaversion>1.2</schemaversion>
  </metadata>
  <organizations default="course">
    <organization identifier="course">
      <title>{title}</title>
      <item identifier="lesson" identifierref="page" isvisible="true">
        <title>{title}</title>
      </item>
    </organization>
  </organizations>
  <resources>
    <resource identifier="page" type="webcontent" adlcp:scormtype="sco" href="index.html">
      <file href="index.html"/>
    </resource>
  </resources>
</manifest>
"""


def as_package(page: bytes, title: str) -> bytes:
    """Its identifier follows from the title, so a learning system knows a new version for one."""
    title = plain_text(title)[:_LONGEST_TITLE]
    identifier = hashlib.sha256(title.encode()).hexdigest()[:16]
    manifest = _MANIFEST.format(identifier=identifier, title=escape(title))
    package = io.BytesIO()
    with zipfile.ZipFile(package, "w") as archive:
        for name, content in (("imsmanifest.xml", manifest.encode()), ("index.html", page)):
            entry = zipfile.ZipInfo(name)  # with no date, so that one world gives one file
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return package.getvalue()
