package dev.granary.spatial;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.DoubleFunction;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import net.sf.geographiclib.GeodesicData;
import org.apache.commons.math3.analysis.solvers.PegasusSolver;
import org.jspecify.annotations.Nullable;
import org.locationtech.jts.geom.Coordinate;
import org.locationtech.jts.geom.Envelope;
import org.locationtech.jts.geom.Geometry;
import org.locationtech.jts.geom.LineSegment;

/** Edges in a tree, each part near a straight axis, for finding the shortest geodesic between two geometries without trying each pair. */
final class GeodesicDistance {
    private static final double METRES_PER_DEGREE = Math.toRadians(Geodesy.MAX_RADIUS);
    /** In metres: how far along an edge the nearest point may be from the one that is found. */
    private static final double TOLERANCE = 1e-7;

    private final List<LineSegment> edges;
    private final boolean eastward;
    private final LineSegment axis;
    private final List<Coordinate> ends;

    // Upper bounds, in metres: of the axis's length, of its acceleration when run in unit time, and of how far from it
    // an edge lies.
    private final double length;
    private final double bend;
    private final double width;

    private @Nullable List<GeodesicDistance> halves;

    private GeodesicDistance(List<LineSegment> edges) {
        this.edges = edges;
        List<Coordinate> points =
                edges.stream().flatMap(edge -> Stream.of(edge.p0, edge.p1)).toList();
        Envelope box = new Envelope();
        points.forEach(box::expandToInclude);
        double widest =
                box.getMinY() * box.getMaxY() <= 0 ? 0 : Math.min(Math.abs(box.getMinY()), Math.abs(box.getMaxY()));
        double cosine = Math.cos(Math.toRadians(widest));
        eastward = box.getWidth() * cosine > box.getHeight();
        Comparator<Coordinate> order =
                Comparator.comparingDouble(this::position).thenComparing(Comparator.naturalOrder());
        axis = new LineSegment(Collections.min(points, order), Collections.max(points, order));
        ends = Stream.of(axis.p0, axis.p1).distinct().toList();

        LineSegment flat = new LineSegment(axis.p0.x * cosine, axis.p0.y, axis.p1.x * cosine, axis.p1.y);
        length = METRES_PER_DEGREE * flat.getLength();
        width = METRES_PER_DEGREE
                * points.stream()
                        .mapToDouble(point -> flat.distance(new Coordinate(point.x * cosine, point.y)))
                        .max()
                        .orElseThrow();
        double east = Math.toRadians(Math.abs(axis.p1.x - axis.p0.x));
        double north = Math.toRadians(Math.abs(axis.p1.y - axis.p0.y));
        bend = Geodesy.MAX_RADIUS * (cosine * east * east + 2 * east * north + north * north);
    }

    /** The geometry must not be empty. */
    static GeodesicDistance from(Geometry geometry) {
        return new GeodesicDistance(Geodesy.pieces(geometry));
    }

    /** The geometries must not meet. */
    double to(GeodesicDistance other) {
        return search(other, Double.POSITIVE_INFINITY);
    }

    private double search(GeodesicDistance other, double best) {
        if (edges.size() == 1 && other.edges.size() == 1) {
            return Math.min(best, between(axis, other.axis));
        } else if (edges.size() == 1 || (other.edges.size() > 1 && other.length > length)) {
            return other.search(this, best);
        }
        double[] bounds = halves().stream().mapToDouble(other::atLeast).toArray();
        int nearer = bounds[0] <= bounds[1] ? 0 : 1;
        double found = best;
        for (int half : new int[] {nearer, 1 - nearer}) {
            found = bounds[half] < found ? halves().get(half).search(other, found) : found;
        }
        return found;
    }

    /** Most are never needed. */
    private List<GeodesicDistance> halves() {
        if (halves == null) {
            edges.sort(Comparator.comparingDouble(edge -> position(edge.p0) + position(edge.p1)));
            int middle = edges.size() / 2;
            halves = List.of(
                    new GeodesicDistance(edges.subList(0, middle)),
                    new GeodesicDistance(edges.subList(middle, edges.size())));
        }
        return halves;
    }

    private double position(Coordinate point) {
        return eastward ? point.x : point.y;
    }

    /**
     * Along an axis, the second derivative of the squared distance is at most 2 (length² + distance × bend), so between the
     * ends the square sags by at most an eighth of that.
     */
    private double atLeast(GeodesicDistance other) {
        double nearest = Double.POSITIVE_INFINITY;
        for (Coordinate own : ends) {
            for (Coordinate its : other.ends) {
                nearest = Math.min(nearest, Geodesy.distance(own, its));
            }
        }
        double farthest = nearest + length + other.length;
        double sag = (length * length + other.length * other.length + farthest * (bend + other.bend)) / 4;
        return Math.sqrt(Math.max(nearest * nearest - sag, 0)) - width - other.width;
    }

    private static double between(LineSegment first, LineSegment second) {
        return shortest(
                        first,
                        own -> shortest(
                                second,
                                its -> Geodesy.between(first.pointAlong(own), second.pointAlong(its)),
                                line -> line.s12 * Geodesy.cosine(second, line.lat2, line.azi2)),
                        line -> -line.s12 * Geodesy.cosine(first, line.lat1, line.azi1))
                .s12;
    }

    /**
     * Of the geodesics from the points along an edge. An edge this short has one nearest point: an end, or where the geodesic
     * meets it at a right angle.
     *
     * @param overshoot about how many metres past that point a geodesic meets the edge
     */
    private static GeodesicData shortest(
            LineSegment edge, DoubleFunction<GeodesicData> from, ToDoubleFunction<GeodesicData> overshoot) {
        GeodesicData start = from.apply(0);
        if (edge.p0.equals2D(edge.p1)) {
            return start;
        }
        GeodesicData end = from.apply(1);
        GeodesicData nearer = start.s12 <= end.s12 ? start : end;
        if (!(overshoot.applyAsDouble(start) < 0 && overshoot.applyAsDouble(end) > 0)) {
            return nearer;
        }
        GeodesicData inside = from.apply(new PegasusSolver(0, 1e-13, TOLERANCE)
                .solve(
                        Integer.MAX_VALUE,
                        at -> overshoot.applyAsDouble(at == 0 ? start : at == 1 ? end : from.apply(at)),
                        0,
                        1));
        return inside.s12 < nearer.s12 ? inside : nearer;
    }
}
