package dev.granary.spatial;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.locationtech.jts.geom.Coordinate;
import org.locationtech.jts.geom.Envelope;
import org.locationtech.jts.geom.Geometry;
import org.locationtech.jts.geom.GeometryFactory;
import org.locationtech.jts.geom.LinearRing;
import org.locationtech.jts.geom.Polygon;

/** Builds a geometry from the arguments of Oracle's constructor: SDO_GTYPE, SDO_ELEM_INFO and SDO_ORDINATES. */
final class Elements {
    private static final int EXTERIOR = 1003;
    private static final int INTERIOR = 2003;
    private static final int RECTANGLE = 3;

    private final GeometryFactory factory;
    private final List<Geometry> parts = new ArrayList<>();

    private Elements(GeometryFactory factory) {
        this.factory = factory;
    }

    static Geometry build(int type, GeometryFactory factory, double[] info, double[] ordinates) {
        if (type < 2001 || type > 2007) {
            throw Geometries.invalid("SDO_GTYPE must be from 2001 to 2007; give other geometries as WKT");
        } else if (info.length % 3 != 0 || ordinates.length % 2 != 0 || info[0] != 1) {
            throw Geometries.invalid("SDO_ELEM_INFO must be triplets from offset 1, and SDO_ORDINATES pairs");
        }
        Elements elements = new Elements(factory);
        try {
            for (int i = 0; i < info.length; i += 3) {
                int from = (int) info[i] - 1;
                int to = i + 3 < info.length ? (int) info[i + 3] - 1 : ordinates.length;
                if (from % 2 != 0 || to <= from || to > ordinates.length) {
                    throw Geometries.invalid("an offset in SDO_ELEM_INFO is not the start of a later point");
                }
                elements.add(
                        (int) info[i + 1],
                        (int) info[i + 2],
                        IntStream.range(from / 2, to / 2)
                                .mapToObj(point -> new Coordinate(ordinates[2 * point], ordinates[2 * point + 1]))
                                .toArray(Coordinate[]::new));
            }
        } catch (IllegalArgumentException malformed) {
            throw Geometries.invalid(malformed.getMessage());
        }
        return elements.whole(type % 10);
    }

    private void add(int kind, int interpretation, Coordinate[] points) {
        boolean ring = interpretation == 1 || (interpretation == RECTANGLE && points.length == 2);
        if (kind == 1 && interpretation == points.length) {
            Stream.of(points).map(factory::createPoint).forEach(parts::add);
        } else if (kind == 2 && interpretation == 1) {
            parts.add(factory.createLineString(points));
        } else if (kind == EXTERIOR && ring) {
            parts.add(factory.createPolygon(ring(points)));
        } else if (kind == INTERIOR
                && ring
                && !parts.isEmpty()
                && parts.get(parts.size() - 1) instanceof Polygon last) {
            LinearRing[] holes = IntStream.rangeClosed(0, last.getNumInteriorRing())
                    .mapToObj(i -> i < last.getNumInteriorRing() ? last.getInteriorRingN(i) : ring(points))
                    .toArray(LinearRing[]::new);
            parts.set(parts.size() - 1, factory.createPolygon(last.getExteriorRing(), holes));
        } else {
            throw Geometries.invalid(
                    "an element must be points, straight lines, a ring of them or a rectangle, and a hole must follow its polygon");
        }
    }

    private LinearRing ring(Coordinate[] points) {
        return factory.createLinearRing(
                points.length == 2 ? rectangle(points[0], points[1], factory).getCoordinates() : points);
    }

    /** Corners in the wrong order may be meant to cross longitude 180, so they are not swapped. */
    static Geometry rectangle(Coordinate low, Coordinate high, GeometryFactory factory) {
        if (!(low.x <= high.x && low.y <= high.y)) {
            throw Geometries.invalid("a rectangle takes its lower left corner and then its upper right");
        }
        return factory.toGeometry(new Envelope(low, high));
    }

    /** 1 to 3 are a point, a line and a polygon, 4 is any mixture, and 5 to 7 are several of one. */
    private Geometry whole(int type) {
        if (type == 4) {
            return factory.createGeometryCollection(GeometryFactory.toGeometryArray(parts));
        } else if ((type < 4 && parts.size() > 1)
                || parts.stream().anyMatch(part -> part.getDimension() != (type - 1) % 4)) {
            throw Geometries.invalid("its elements do not match its SDO_GTYPE");
        }
        return factory.buildGeometry(parts);
    }
}
