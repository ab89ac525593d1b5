package dev.granary.spatial;

import dev.granary.model.segment.Box;
import org.jspecify.annotations.Nullable;
import org.locationtech.jts.geom.Envelope;
import org.locationtech.jts.geom.Geometry;

/** Finds the box around stored geometries. */
public final class Enclosure {
    private final Envelope all = new Envelope();

    public void add(String canonical) {
        all.expandToInclude(Geometries.ofCanonical(canonical).getEnvelopeInternal());
    }

    /** Null if none of them has a point. */
    public @Nullable Box box() {
        return all.isNull() ? null : new Box(all.getMinX(), all.getMinY(), all.getMaxX(), all.getMaxY());
    }

    /** The box that holds every point within a distance of a geometry; null if that is empty. */
    public static @Nullable Box around(String canonical, double distance) {
        return around(Shape.of(canonical).geometry, distance);
    }

    static @Nullable Box around(Geometry geometry, double distance) {
        Envelope own = geometry.getEnvelopeInternal();
        if (own.isNull()) {
            return null;
        } else if (distance > 0 && Geometries.isGeodetic(geometry)) {
            return Geodesy.reach(own, distance);
        }
        // Distances are rounded, and one that rounds to the limit is within it.
        double size = Math.abs(own.getMinX()) + Math.abs(own.getMinY()) + own.getDiameter();
        double margin = distance > 0 ? distance + (distance + size) * 1e-12 : 0;
        return new Box(own.getMinX() - margin, own.getMinY() - margin, own.getMaxX() + margin, own.getMaxY() + margin);
    }
}
