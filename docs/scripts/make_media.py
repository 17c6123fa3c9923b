"""Record the README's animation and screenshot from the running product: python -m docs.scripts.make_media"""

import io
import shutil
from pathlib import Path

from PIL import Image

from tests.browser.driver import Visitor, launch, serve

MEDIA = Path(__file__).parents[1] / "media"
SIZE = (1024, 576)


def record(visitor: Visitor) -> list[tuple[Image.Image, int]]:
    """Frames, each with its milliseconds."""
    frames = []

    def shoot(milliseconds: int) -> None:
        frame = Image.open(io.BytesIO(visitor.page.screenshot())).convert("RGB")
        frames.append((frame.resize(SIZE, Image.Resampling.LANCZOS), milliseconds))

    visitor.open()
    shoot(1400)
    for name, share in (("tau_high", 0.75), ("tau_high", 0.9), ("rho", 0.5), ("beta", 0.6), ("beta", 0.3)):
        visitor.slide(name, share)
        shoot(800)

    rounds = visitor.open("propagation?dataset=spirals&r=2").page.get_by_role("slider", name="Round")
    for position in (0, 1, 2, 3, 4, 6, 8, 11, 15, 20, 28):
        rounds.fill(str(position))
        visitor.settle()
        shoot(700 if position in (0, 28) else 160)

    visitor.open("partitions?dataset=moons&overlap=0.6&r=2").page.get_by_role("slider", name="τh cut").hover()
    visitor.page.mouse.down()
    for cut in (0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95):
        visitor.page.mouse.move(*visitor.pixel("cuts", cut, 1))
        visitor.settle(jobs=False)  # a page is not final while the hand is down
        shoot(900 if cut in (0.6, 0.95) else 180)
    return frames


def main() -> None:
    MEDIA.mkdir(exist_ok=True)
    with serve() as (address, _), launch(shutil.which("chromium")) as browser:
        images, durations = zip(*record(Visitor(browser, address)), strict=True)
        images[0].save(
            MEDIA / "tour.gif", save_all=True, append_images=images[1:], duration=durations, loop=0, optimize=True
        )
        Visitor(browser, address, color_scheme="dark").open("ablation").page.screenshot(path=MEDIA / "ablation.png")


if __name__ == "__main__":
    main()
