package dev.granary.spatial;

import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.segment.Box;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import net.sf.geographiclib.Constants;
import net.sf.geographiclib.Geodesic;
import net.sf.geographiclib.GeodesicData;
import net.sf.geographiclib.GeodesicMask;
import org.apache.commons.math3.analysis.integration.gauss.GaussIntegrator;
import org.apache.commons.math3.analysis.integration.gauss.GaussIntegratorFactory;
import org.apache.commons.math3.util.FastMath;
import org.locationtech.jts.geom.Coordinate;
import org.locationtech.jts.geom.Envelope;
import org.locationtech.jts.geom.Geometry;
import org.locationtech.jts.geom.GeometryCollection;
import org.locationtech.jts.geom.GeometryComponentFilter;
import org.locationtech.jts.geom.LineSegment;
import org.locationtech.jts.geom.LineString;
import org.locationtech.jts.geom.Point;
import org.locationtech.jts.geom.Polygon;

/** Measures on the WGS 84 ellipsoid. As in GeoJSON, an edge is straight in longitude and latitude. */
final class Geodesy {
    private static final double E2 = Constants.WGS84_f * (2 - Constants.WGS84_f);
    private static final double E = Math.sqrt(E2);
    /** The least radius of curvature, which a meridian has at the equator. */
    static final double MIN_RADIUS = Constants.WGS84_a * (1 - E2);

    /** The greatest, at the poles. */
    static final double MAX_RADIUS = Constants.WGS84_a / Math.sqrt(1 - E2);

    private static final GaussIntegrator ALONG_EDGE = new GaussIntegratorFactory().legendre(4, 0, 1);

    private static final int MAX_PIECES = 4_000_000;

    private Geodesy() {}

    static double distance(Coordinate from, Coordinate to) {
        return Geodesic.WGS84.Inverse(from.y, from.x, to.y, to.x, GeodesicMask.DISTANCE).s12;
    }

    static GeodesicData between(Coordinate from, Coordinate to) {
        return Geodesic.WGS84.Inverse(from.y, from.x, to.y, to.x, GeodesicMask.DISTANCE | GeodesicMask.AZIMUTH);
    }

    /** Of the angle between an edge, where it is at a latitude, and an azimuth. */
    static double cosine(LineSegment edge, double latitude, double azimuth) {
        Coordinate step = step(edge, latitude);
        return Math.cos(Math.atan2(step.x, step.y) - Math.toRadians(azimuth));
    }

    /** The metres east and north that an edge would span, if all of it were at one latitude. */
    private static Coordinate step(LineSegment edge, double latitude) {
        double w2 = 1 - E2 * Math.pow(Math.sin(Math.toRadians(latitude)), 2);
        double metresPerDegree = Math.toRadians(Constants.WGS84_a / Math.sqrt(w2));
        return new Coordinate(
                metresPerDegree * Math.cos(Math.toRadians(latitude)) * (edge.p1.x - edge.p0.x),
                metresPerDegree * (1 - E2) / w2 * (edge.p1.y - edge.p0.y));
    }

    /** Holds every point within so many metres of a box. Where that reaches a pole or longitude 180, it goes all the way round. */
    static Box reach(Envelope box, double metres) {
        double angle = metres / MIN_RADIUS + 1e-12;
        double south = box.getMinY() - Math.toDegrees(angle);
        double north = box.getMaxY() + Math.toDegrees(angle);
        double highest = Math.max(-south, north);
        double across = highest >= 90 ? 360 : Math.toDegrees(angle) / Math.cos(Math.toRadians(highest));
        boolean round = box.getMinX() - across <= -180 || box.getMaxX() + across >= 180;
        return new Box(round ? -180 : box.getMinX() - across, south, round ? 180 : box.getMaxX() + across, north);
    }

    static double length(Geometry geometry) {
        return pieces(geometry).stream()
                .mapToDouble(piece -> ALONG_EDGE.integrate(at -> {
                    Coordinate step = step(piece, piece.pointAlong(at).y);
                    return Math.hypot(step.x, step.y);
                }))
                .sum();
    }

    static double area(Geometry geometry) {
        if (geometry instanceof Polygon polygon) {
            return enclosed(polygon.getExteriorRing())
                    - IntStream.range(0, polygon.getNumInteriorRing())
                            .mapToDouble(i -> enclosed(polygon.getInteriorRingN(i)))
                            .sum();
        }
        return geometry instanceof GeometryCollection
                ? IntStream.range(0, geometry.getNumGeometries())
                        .mapToDouble(i -> area(geometry.getGeometryN(i)))
                        .sum()
                : 0;
    }

    /** Green's theorem. Measuring from the ring's own latitude keeps the digits of a small area. */
    private static double enclosed(LineString ring) {
        double base = ring.isEmpty() ? 0 : zone(ring.getCoordinate().y);
        return Math.abs(pieces(ring).stream()
                .mapToDouble(piece -> Math.toRadians(piece.p1.x - piece.p0.x)
                        * ALONG_EDGE.integrate(at -> zone(piece.pointAlong(at).y) - base))
                .sum());
    }

    /** The area between the equator and a latitude, for each radian of longitude. */
    private static double zone(double latitude) {
        double sine = Math.sin(Math.toRadians(latitude));
        return Constants.WGS84_a * MIN_RADIUS / 2 * (sine / (1 - E2 * sine * sine) + FastMath.atanh(E * sine) / E);
    }

    /** The edges, cut so that none spans more than a degree. A point is an edge of no length. */
    static List<LineSegment> pieces(Geometry geometry) {
        List<LineSegment> pieces = new ArrayList<>();
        geometry.apply((GeometryComponentFilter) part -> {
            if (part instanceof Point && !part.isEmpty()) {
                pieces.add(new LineSegment(part.getCoordinate(), part.getCoordinate()));
            }
            for (int i = 1; part instanceof LineString line && i < line.getNumPoints(); i++) {
                LineSegment edge = new LineSegment(line.getCoordinateN(i - 1), line.getCoordinateN(i));
                double count = Math.max(Math.ceil(edge.getLength()), 1);
                for (int piece = 0; piece < count; piece++) {
                    pieces.add(new LineSegment(
                            edge.pointAlong(piece / count),
                            piece + 1 == count ? edge.p1 : edge.pointAlong((piece + 1) / count)));
                }
                if (pieces.size() > MAX_PIECES) {
                    throw new GranaryException(
                            ErrorCode.LIMIT_EXCEEDED, "A geometry's edges may span " + MAX_PIECES + " degrees in all");
                }
            }
        });
        return pieces;
    }
}
