"""The picture that says most about a clustering, on a sheet."""

from __future__ import annotations

import io
from contextlib import suppress
from dataclasses import replace

from competitive_cli.data.table import Table
from competitive_cli.model.base import Model
from competitive_cli.options.plotting import PlotOptions
from competitive_cli.render.workbook.book import Book
from competitive_cli.support.errors import InputError

# The first that can be drawn is taken.
_KINDS = ("words", "clusters", "components", "projection", "hits")
_MOST_INCHES = (12, 9)
_PIXELS_PER_INCH = 96


def add_picture(book: Book, model: Model, table: Table) -> None:
    # Imported here, since Matplotlib is slow to load and other workbooks need none of it.
    from competitive_cli.render.plots import draw

    # Without a class, a projection is coloured by cluster.
    model = replace(model, roles=model.roles._replace(class_labels=()))
    for kind in _KINDS:
        with suppress(InputError):
            picture = draw(model, PlotOptions.of({"kind": kind}), table)
            break
    else:
        return
    width, height = picture.get_size_inches()
    scale = min(1, *(_MOST_INCHES / picture.get_size_inches()))
    sheet = book.add_sheet("Picture", 0)
    sheet.hide_gridlines(2)
    # Over several columns, it would be stretched wherever another font widens them.
    sheet.set_column_pixels(0, 0, round(scale * width * _PIXELS_PER_INCH) + 10)
    sheet.fit_to_pages(1, 1)
    if width > height:
        sheet.set_landscape()
    image = {
        "image_data": io.BytesIO(picture.as_bytes("png")),
        "description": f"The model's {kind} plot",
        "x_scale": scale,
        "y_scale": scale,
    }
    sheet.insert_image(0, 0, "picture.png", image)
