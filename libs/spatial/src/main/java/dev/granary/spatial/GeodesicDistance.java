package dev.granary.spatial;

import java.util.List;
import java.util.function.ToDoubleFunction;
import org.apache.commons.math3.analysis.UnivariateFunction;
import org.apache.commons.math3.optim.MaxEval;
import org.apache.commons.math3.optim.nonlinear.scalar.GoalType;
import org.apache.commons.math3.optim.univariate.BrentOptimizer;
import org.apache.commons.math3.optim.univariate.SearchInterval;
import org.apache.commons.math3.optim.univariate.UnivariateObjectiveFunction;
import org.locationtech.jts.geom.Coordinate;
import org.locationtech.jts.geom.Envelope;
import org.locationtech.jts.geom.Geometry;
import org.locationtech.jts.geom.LineSegment;

/** Edges in a tree of enclosing circles, for finding the shortest geodesic between two geometries without trying each pair. */
final class GeodesicDistance {
    private final List<LineSegment> edges;
    private final Envelope box = new Envelope();
    private final Coordinate centre;
    /** An angle on the sphere of normals. */
    private final double radius;

    private final List<GeodesicDistance> halves;

    private GeodesicDistance(List<LineSegment> edges) {
        this.edges = edges;
        int middle = edges.size() / 2;
        halves = middle == 0
                ? List.of()
                : List.of(
                        new GeodesicDistance(edges.subList(0, middle)),
                        new GeodesicDistance(edges.subList(middle, edges.size())));
        box.expandToInclude(new Envelope(edges.get(0).p0, edges.get(0).p1));
        halves.forEach(half -> box.expandToInclude(half.box));
        centre = box.centre();
        double widest =
                box.getMinY() * box.getMaxY() <= 0 ? 0 : Math.min(Math.abs(box.getMinY()), Math.abs(box.getMaxY()));
        radius = Math.toRadians(Math.hypot(box.getHeight(), box.getWidth() * Math.cos(Math.toRadians(widest))) / 2);
    }

    /** The geometry must not be empty. */
    static GeodesicDistance from(Geometry geometry) {
        return new GeodesicDistance(Geodesy.pieces(geometry));
    }

    double to(GeodesicDistance other) {
        return search(other, Double.POSITIVE_INFINITY);
    }

    private double search(GeodesicDistance other, double best) {
        if (atLeast(other) >= best) {
            return best;
        } else if (halves.isEmpty() && other.halves.isEmpty()) {
            return Math.min(
                    best, least(edges.get(0), own -> least(other.edges.get(0), its -> Geodesy.distance(own, its))));
        } else if (halves.isEmpty() || (!other.halves.isEmpty() && other.radius > radius)) {
            return other.search(this, best);
        }
        int nearer = halves.get(0).atLeast(other) <= halves.get(1).atLeast(other) ? 0 : 1;
        return halves.get(1 - nearer).search(other, halves.get(nearer).search(other, best));
    }

    /** By the triangle inequality. */
    private double atLeast(GeodesicDistance other) {
        return Geodesy.distance(centre, other.centre) - (radius + other.radius) * Geodesy.MAX_RADIUS;
    }

    /** An edge this short has one least point: at an end, or where the search finds it. */
    private static double least(LineSegment edge, ToDoubleFunction<Coordinate> distance) {
        if (edge.p0.equals2D(edge.p1)) {
            return distance.applyAsDouble(edge.p0);
        }
        // The square is smooth even where the edge passes close by.
        UnivariateFunction squared = at -> Math.pow(distance.applyAsDouble(edge.pointAlong(at)), 2);
        double inside = new BrentOptimizer(1e-12, 1e-9)
                .optimize(
                        MaxEval.unlimited(),
                        new UnivariateObjectiveFunction(squared),
                        GoalType.MINIMIZE,
                        new SearchInterval(0, 1))
                .getValue();
        return Math.min(Math.sqrt(inside), Math.min(distance.applyAsDouble(edge.p0), distance.applyAsDouble(edge.p1)));
    }
}
