"""Draw the 16-pixel icons in icons/."""

from collections.abc import Callable
from pathlib import Path

from PIL import Image, ImageDraw

_SCALE = 16
INK, MARK = "#1f2328", "#b32400"


class Pen:
    """Draws on a 16 x 16 grid, large, so that the icon is smooth when scaled down."""

    def __init__(self) -> None:
        self.image = Image.new("RGBA", (16 * _SCALE, 16 * _SCALE))
        self._draw = ImageDraw.Draw(self.image)

    def line(self, *points: float, colour: str = INK) -> "Pen":
        self._draw.line([each * _SCALE for each in points], colour, 24, "curve")
        return self

    def shape(self, *points: float, colour: str = INK) -> "Pen":
        self._draw.polygon([each * _SCALE for each in points], colour)
        return self

    def box(self, x: float, y: float, size: float, colour: str = INK) -> "Pen":
        return self.shape(x, y, x + size, y, x + size, y + size, x, y + size, colour=colour)

    def dot(self, x: float, y: float, colour: str = INK) -> "Pen":
        self._draw.ellipse([each * _SCALE for each in (x - 2, y - 2, x + 2, y + 2)], colour)
        return self

    def tree(self, x: float, top: float = 1, colour: str = INK) -> "Pen":
        return self.shape(x, top, x + 4.5, 12, x - 4.5, 12, colour=colour).line(
            x, 12, x, 15.5, colour=colour
        )

    def arrow(self, y: float = 8) -> "Pen":
        return self.shape(10.5, y - 4, 16, y, 10.5, y + 4, colour=MARK)

    def cut(self, x: float = 8) -> "Pen":
        return self.line(x, 0, x, 16, colour=MARK)

    def cells(self) -> "Pen":
        return self.box(1, 1, 6).box(9, 1, 6).box(1, 9, 6)


ICONS: dict[str, Callable[[Pen], Pen]] = {
    "category": lambda pen: pen.tree(5, colour="#009e73").tree(11.5, 5, MARK),
    "forest_learner": lambda pen: pen.tree(5).tree(11.5, 5),
    "forest_predictor": lambda pen: pen.tree(5).arrow(),
    "thresholded_predictor": lambda pen: pen.tree(4.5).cut(9).arrow(),
    "oob_threshold_optimizer": lambda pen: pen.line(1, 15, 3, 6, 6, 3, 9, 6, 15, 14).cut(6),
    "table_threshold_optimizer": lambda pen: (
        pen.line(1, 3, 15, 3).line(1, 8, 15, 8).line(1, 13, 15, 13).cut()
    ),
    "threshold_applier": lambda pen: pen.dot(2.5, 4).dot(2.5, 12).cut(7.5).arrow(),
    "threshold_creator": lambda pen: pen.line(0, 8, 16, 8).cut().dot(8, 8, MARK),
    "kappa_scorer": lambda pen: pen.line(4, 2, 4, 14).line(13, 2, 5, 8, 13, 14),
    "proximity_imputer": lambda pen: pen.cells().box(9, 9, 6, MARK),
    "proximity_imputer_apply": lambda pen: pen.cells().arrow(12),
    "proximity_map": lambda pen: (
        pen.dot(3, 13).dot(3, 8).dot(8, 12).dot(13, 3, MARK).dot(8.5, 3, MARK)
    ),
    "forest_model_writer": lambda pen: (
        pen.tree(5).shape(9, 4, 16, 4, 12.5, 10, colour=MARK).line(10, 14, 16, 14)
    ),
    "forest_model_reader": lambda pen: (
        pen.tree(5).shape(9, 8, 16, 8, 12.5, 2, colour=MARK).line(10, 14, 16, 14)
    ),
}

if __name__ == "__main__":
    for name, draw in ICONS.items():
        image = draw(Pen()).image.resize((16, 16), Image.Resampling.LANCZOS)
        image.save(Path(__file__).parent.parent / "icons" / f"{name}.png")
