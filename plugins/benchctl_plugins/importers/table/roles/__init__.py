"""Gives each column its role, from the firmest evidence to the weakest.

The user's word comes first, then headers that the cells bear out, then the table's structure. A
pattern in the numbers alone never decides a role: it only raises a doubt, which the user settles.
"""

from benchctl import ImportOptions
from benchctl_plugins.importers.table.column import SheetColumn
from benchctl_plugins.importers.table.layout import SheetLayout
from benchctl_plugins.importers.table.roles import labels, measurements, named, stated


def lay_out(columns: list[SheetColumn], options: ImportOptions) -> SheetLayout:
    layout = SheetLayout(columns)
    stated.assign(layout, options)
    named.assign(layout, options)
    measurements.assign(layout, options)
    labels.assign(layout, options)
    measurements.relate(layout, options)
    return layout
