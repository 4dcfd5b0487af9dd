"""Reading a town from open map data.

`formats` tells which reader a file needs: `osm_files`, `overpass` or `open_places`. Each fills an `extract`, in which
`twins` are merged. `osm_tags` turns OpenStreetMap's tags into a place, and `download` fetches a town by its name.
"""
