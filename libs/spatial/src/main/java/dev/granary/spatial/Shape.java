package dev.granary.spatial;

import dev.granary.model.segment.Box;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.locationtech.jts.geom.Geometry;
import org.locationtech.jts.geom.Point;
import org.locationtech.jts.operation.distance.IndexedFacetDistance;
import org.locationtech.jts.operation.relateng.RelateNG;

/** A geometry with the indexes that make many tests against it quick. It belongs to one thread. */
final class Shape {
    /** Shorter texts are points, which are quicker to read than to look up. */
    private static final int MIN_KEPT_LENGTH = 72;

    private static final int MAX_KEPT_LENGTH = 1 << 20;
    private static final ThreadLocal<Recent> RECENT = ThreadLocal.withInitial(Recent::new);

    final Geometry geometry;
    private final int weight;
    private @Nullable RelateNG prepared;
    private @Nullable IndexedFacetDistance facets;
    private @Nullable GeodesicDistance edges;

    private Shape(String canonical) {
        geometry = Geometries.ofCanonical(canonical);
        weight = canonical.length();
    }

    static Shape of(String canonical) {
        return canonical.length() < MIN_KEPT_LENGTH && canonical.contains("POINT (")
                ? new Shape(canonical)
                : RECENT.get().get(canonical);
    }

    boolean isGeodetic() {
        return Geometries.isGeodetic(geometry);
    }

    boolean is(Relation relation, Shape other) {
        requireSameSystem(other);
        if (!geometry.getEnvelopeInternal().intersects(other.geometry.getEnvelopeInternal())) {
            return false;
        } else if (isSimplerThan(other)) {
            return other.is(relation.converse(), this);
        } else if (prepared == null) {
            prepared = RelateNG.prepare(geometry);
        }
        return prepared.evaluate(other.geometry, relation.predicate());
    }

    /** In metres on the earth, or else in the plane's own units; null if either is empty. */
    @Nullable
    Double distance(Shape other) {
        requireSameSystem(other);
        if (geometry.isEmpty() || other.geometry.isEmpty()) {
            return null;
        } else if (geometry instanceof Point && other.geometry instanceof Point) {
            return isGeodetic()
                    ? Geodesy.distance(geometry.getCoordinate(), other.geometry.getCoordinate())
                    : geometry.distance(other.geometry);
        } else if (isSimplerThan(other)) {
            return other.distance(this);
        } else if (is(Relation.INTERSECTS, other)) {
            return 0.0;
        } else if (isGeodetic()) {
            return edges().to(other.edges());
        } else if (facets == null) {
            facets = new IndexedFacetDistance(geometry);
        }
        return facets.distance(other.geometry);
    }

    /** A quick test, by their boxes, which may say no where the answer is yes. */
    boolean isFartherThan(double distance, Shape other) {
        requireSameSystem(other);
        Box reach = Enclosure.around(geometry, distance);
        Box box = Enclosure.around(other.geometry, 0);
        return reach == null || box == null || !reach.meets(box);
    }

    private GeodesicDistance edges() {
        if (edges == null) {
            edges = GeodesicDistance.from(geometry);
        }
        return edges;
    }

    private boolean isSimplerThan(Shape other) {
        boolean point = geometry instanceof Point;
        return point == other.geometry instanceof Point ? weight < other.weight : point;
    }

    private void requireSameSystem(Shape other) {
        if (isGeodetic() != other.isGeodetic()) {
            throw Geometries.mismatch();
        }
    }

    /** A query tests each row against the same few geometries. The last two stay, however large. */
    private static final class Recent {
        private final Map<String, Shape> shapes = new LinkedHashMap<>(16, 0.75f, true);
        private long length;

        Shape get(String canonical) {
            Shape shape = shapes.get(canonical);
            if (shape == null) {
                shape = new Shape(canonical);
                shapes.put(canonical, shape);
                length += shape.weight;
                for (Iterator<Shape> oldest = shapes.values().iterator();
                        length > MAX_KEPT_LENGTH && shapes.size() > 2; ) {
                    length -= oldest.next().weight;
                    oldest.remove();
                }
            }
            return shape;
        }
    }
}
