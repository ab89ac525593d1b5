package dev.granary.model.cube;

import dev.granary.model.catalog.ObjectName;

/** A table of a cube, and the name by which the cube's expressions know it. */
public record CubeTable(ObjectName name, String alias) {}
