/** Geometries: their text forms, their measures and their relations. */
@NullMarked
package dev.granary.spatial;

import org.jspecify.annotations.NullMarked;
