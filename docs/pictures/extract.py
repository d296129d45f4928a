"""Copies the manual's pictures out of the demo's pages.

cargo run --release -- demo && python3 docs/pictures/extract.py orelab-demo

tests/examples/draw_pictures.rs draws the others.
"""

import re
import sys
from pathlib import Path

# Each picture's page, and the start of its title there.
PICTURES = {
    "blocks": ("index.html", "Section at"),
    "boomerang": ("index.html", "The boomerang"),
    "calibration": ("calibration/report.html", "Held out"),
    "grade-tonnage": ("index.html", "Above each cut-off"),
    "iron-log": ("deposit/log/report.html", "Each metre"),
    "domains": ("deposit/domains/report.html", "Section: Contiguous"),
    "map": ("map/hematite.tif.html", "hematite"),
    "scores": ("comparison/report.html", "R² on held-out"),
    "swath": ("comparison/report.html", "By easting"),
    "variogram": ("comparison/report.html", "Minor axis"),
}


def main(demo: Path) -> None:
    for name, (page, title) in PICTURES.items():
        figures = re.findall(r"<figure>(.*?)</figure>", (demo / page).read_text("utf-8"), re.S)
        svg = next(figure for figure in figures if f'aria-label="{title}' in figure)
        Path(__file__).with_name(f"{name}.svg").write_text(svg + "\n", "utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
