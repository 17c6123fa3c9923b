"""Record the docs' pictures and the lessons' thumbnails: python -m docs.scripts.make_media"""

import io
import re
import shlex
import subprocess
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from PIL import Image

from tests.browser.driver import Visitor, launch, new_tab
from tests.dashboard.server import serve
from ucl.lessons import course

MEDIA = Path(__file__).parents[1] / "media"
SIZE, THUMBNAIL_SIZE = (1024, 576), (440, 220)


def record(visitor: Visitor) -> list[tuple[Image.Image, int]]:
    """Frames, each with its milliseconds."""
    frames = []

    def shoot(milliseconds: int) -> None:
        frame = Image.open(io.BytesIO(visitor.page.screenshot())).convert("RGB")
        frames.append((frame.resize(SIZE, Image.Resampling.LANCZOS), milliseconds))

    page = visitor.open("story").page
    shoot(2500)
    for number, n_frames in {1: 9, 2: 1, 4: 9, 5: 1, 7: 1, 8: 1, 9: 1}.items():
        page.locator(f".st-key-story-step-{number}").evaluate("(step) => step.scrollIntoView()")
        for _ in range(n_frames - 1):
            page.wait_for_timeout(60 if number == 1 else 350)
            shoot(200)
        page.wait_for_timeout(1500)
        shoot(2200)
        if number == 7:
            frames[-1][0].save(MEDIA / "story.webp", quality=80)
    return frames


def make_thumbnails(visitor: Visitor) -> None:
    """Of each lesson's first picture, which gives no answer away."""
    for lesson in course.read_lessons()[0]:
        page = visitor.open(f"lessons?lesson={lesson.slug}").page
        picture = page.locator(".st-key-lesson-pictures").locator(".ucl-grid, .nsewdrag, .ucl-gallery").first
        box = picture.bounding_box()
        clip = {"x": box["x"] + 3, "y": box["y"] + 3, "width": box["width"] - 6, "height": box["height"] - 6}
        image = Image.open(io.BytesIO(page.screenshot(clip=clip))).convert("RGB")
        image.thumbnail(THUMBNAIL_SIZE, Image.Resampling.LANCZOS)
        image.save(course.FOLDERS[0] / f"{lesson.slug}.webp", quality=70)


def make_tour(visitor: Visitor) -> None:
    """Save the pictures of docs/dashboard.md."""

    def shoot(name: str) -> None:
        Image.open(io.BytesIO(visitor.page.screenshot())).save(MEDIA / f"{name}.webp", quality=80)

    visitor.open()
    shoot("overview")
    visitor.open("propagation")
    shoot("propagation")
    wrong = visitor.open("accuracy").figure("mistakes")[1]
    visitor.click_chart("mistakes", wrong["x"][0], wrong["y"][0])
    shoot("mistake")
    visitor.open("results")
    shoot("review")


def make_guides_pictures(visitor: Visitor) -> None:
    """Run each guide's examples in an empty folder, and save the picture that they make."""

    def run(guide: str) -> dict[str, Any]:
        code = re.findall(r"```python\n(.*?)```", (MEDIA.parent / f"{guide}.md").read_text(encoding="utf-8"), re.DOTALL)
        exec("\n".join(code), namespace := dict[str, Any]())
        return namespace

    with TemporaryDirectory() as folder, chdir(folder):
        for guide in ("experiments", "library", "notebooks", "your-own-ideas"):
            visitor.page.set_content(run(guide)["figure"].to_html(default_width=820))
            picture = visitor.page.locator(".js-plotly-plot").screenshot()
            Image.open(io.BytesIO(picture)).save(MEDIA / f"{guide}.webp", quality=85)
        run("paper")
        subprocess.run(["pdftoppm", "-r", "130", "-H", "860", "-png", "-singlefile", "paper.pdf", "paper"], check=True)
        Image.open("paper.png").save(MEDIA / "paper.webp", quality=85)
        for line in re.findall(
            r"```sh\n(.*?)```", (MEDIA.parent / "commands.md").read_text(encoding="utf-8"), re.DOTALL
        )[0].splitlines():
            subprocess.run(shlex.split(line), check=True)
        visitor.page.goto(Path("report/report.html").resolve().as_uri())
        visitor.page.wait_for_selector(".ucl-chart[data-draws]")
        Image.open(io.BytesIO(visitor.page.screenshot())).save(MEDIA / "report.webp", quality=80)


def main() -> None:
    MEDIA.mkdir(exist_ok=True)
    with (
        serve() as (address, _),
        launch() as browser,
    ):
        make_thumbnails(Visitor(new_tab(browser), address))
        make_tour(Visitor(new_tab(browser), address))
        make_guides_pictures(Visitor(new_tab(browser), address))
        images, durations = zip(*record(Visitor(new_tab(browser), address)), strict=True)
        images[0].save(
            MEDIA / "story.gif", save_all=True, append_images=images[1:], duration=durations, loop=0, optimize=True
        )
        Visitor(new_tab(browser, color_scheme="dark"), address).open("ablation").page.screenshot(
            path=MEDIA / "ablation.png"
        )


if __name__ == "__main__":
    main()
