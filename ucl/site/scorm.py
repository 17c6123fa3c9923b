"""The site as a SCORM 1.2 package. Its one unit frames the course, and assets/web/scorm.js reports the marks."""

import io
import json
from collections.abc import Mapping, Sequence
from html import escape
from urllib.parse import quote
from zipfile import ZIP_DEFLATED, ZipFile

from ucl.lessons.lesson import Lesson
from ucl.panels import standalone
from ucl.site.building import LAUNCHER
from ucl.site.frame import TITLE

_MANIFEST = """<?xml version="1.0" encoding="UTF-8"?>
<manifest identifier="ucl-course" version="1" xmlns="http://www.imsproject.org/xsd/imscp_rootv1p1p2"
  xmlns:adlcp="http://www.adlnet.org/xsd/adlcp_rootv1p2">
<metadata><schema>ADL SCORM</schema><schemaversion>1.2</schemaversion></metadata>
<organizations default="course"><organization identifier="course"><title>{title}</title>
<item identifier="lessons" identifierref="site" isvisible="true"><title>{title}</title></item>
</organization></organizations>
<resources><resource identifier="site" type="webcontent" adlcp:scormtype="sco" href="{launcher}">
{files}</resource></resources>
</manifest>
"""


def package(site: Mapping[str, str], every: Sequence[Lesson]) -> bytes:
    answers = escape(json.dumps([[lesson.slug, lesson.answer] for lesson in every]))
    style = "position:fixed;inset:0;width:100%;height:100%;border:0"
    attributes = f'name="ucl-scorm" title="{TITLE}" data-answers="{answers}" style="{style}" allow="fullscreen"'
    frame = f"<iframe {attributes}></iframe>"
    files = {**site, f"{LAUNCHER}.html": standalone.script_alone(TITLE, "scorm.js", frame)}
    listed = "".join(f'<file href="{quote(name)}"/>\n' for name in files)
    files["imsmanifest.xml"] = _MANIFEST.format(title=TITLE, launcher=f"{LAUNCHER}.html", files=listed)
    with ZipFile(content := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()
