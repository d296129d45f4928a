//! ENVI cubes, GeoTIFF and Landsat scenes, read and written in tiles.
