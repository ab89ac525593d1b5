package dev.granary.spatial;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.granary.model.segment.Box;
import java.util.Random;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.sf.geographiclib.Geodesic;
import net.sf.geographiclib.GeodesicData;
import net.sf.geographiclib.PolygonArea;
import org.apache.commons.math3.optim.MaxEval;
import org.apache.commons.math3.optim.nonlinear.scalar.GoalType;
import org.apache.commons.math3.optim.univariate.BrentOptimizer;
import org.apache.commons.math3.optim.univariate.SearchInterval;
import org.apache.commons.math3.optim.univariate.UnivariateObjectiveFunction;
import org.junit.jupiter.api.Test;
import org.locationtech.jts.densify.Densifier;
import org.locationtech.jts.geom.Coordinate;
import org.locationtech.jts.geom.Geometry;
import org.locationtech.jts.geom.LineSegment;

class GeodesyTest {
    private final Random random = new Random(7);

    @Test
    void areaAndLengthAreThoseOfManyShortGeodesics() {
        for (int i = 0; i < 100; i++) {
            double size = Math.pow(10, random.nextDouble(-3, 1.3));
            Geometry triangle = shape("POLYGON ((%1$s, %2$s, %3$s, %1$s))", size).geometry;
            PolygonArea geodesics = new PolygonArea(Geodesic.WGS84, false);
            for (Coordinate point :
                    Densifier.densify(triangle.getBoundary(), size / 2000).getCoordinates()) {
                geodesics.AddPoint(point.y, point.x);
            }
            assertThat(Geodesy.area(triangle))
                    .isCloseTo(Math.abs(geodesics.Compute(false, true).area), withinPercentage(0.001));
            assertThat(Geodesy.length(triangle)).isCloseTo(geodesics.Compute().perimeter, withinPercentage(0.0001));
        }
        assertThat(Geodesy.area(
                        Geometries.ofCanonical("SRID=4326;POLYGON ((-180 -90, 180 -90, 180 90, -180 90, -180 -90))")))
                .isCloseTo(Geodesic.WGS84.EllipsoidArea(), withinPercentage(1e-10));
    }

    @Test
    void aDistanceIsTheLeastBetweenAnyTwoPoints() {
        for (int i = 0; i < 60; i++) {
            Shape line = shape("LINESTRING (%s, %s, %s)", 8);
            Shape other = shape(i % 10 == 0 ? "LINESTRING (%s, %s)" : "POINT (%s)", 3);
            double step = i % 10 == 0 ? 0.05 : 0.005;
            double least = Double.POSITIVE_INFINITY;
            for (Coordinate from : Densifier.densify(other.geometry, step).getCoordinates()) {
                for (Coordinate to : Densifier.densify(line.geometry, step).getCoordinates()) {
                    least = Math.min(least, Geodesy.distance(from, to));
                }
            }
            assertThat(line.distance(other)).isBetween(least - step * 112_000, least + 1e-6);
        }
        Shape equator = Shape.of("SRID=4326;LINESTRING (-50.3 0, 50 0)");
        assertThat(equator.distance(Shape.of("SRID=4326;POINT (7.123 0.00001)")))
                .isCloseTo(1.10574, within(1e-4));
    }

    /** Of every size, near and far, and around the poles. Each pair of edges is searched by distances alone. */
    @Test
    void noPairOfEdgesIsNearerThanTheDistance() {
        for (int i = 0; i < 150; i++) {
            double size = Math.pow(10, random.nextDouble(-4, 0));
            Coordinate corner = corner(i % 5 == 0);
            Shape first = scribble("LINESTRING", corner, size);
            Shape second = scribble(
                    i % 10 < 3 ? "LINESTRING" : "MULTIPOINT",
                    i % 2 == 0 ? corner(i % 5 == 0) : new Coordinate(corner.x + size, corner.y),
                    size);
            double least = Double.POSITIVE_INFINITY;
            for (LineSegment own : Geodesy.pieces(first.geometry)) {
                for (LineSegment its : Geodesy.pieces(second.geometry)) {
                    least = Math.min(least, least(own, from -> least(its, to -> Geodesy.distance(from, to))));
                }
            }
            assertThat(first.distance(second))
                    .as("%s to %s", first.geometry, second.geometry)
                    .isCloseTo(least, within(1e-4));
        }
    }

    /** Every pair of their edges is almost equally far apart. */
    @Test
    void longParallelLinesAreMeasured() {
        Geometry south = Densifier.densify(Geometries.ofCanonical("SRID=4326;LINESTRING (0 40, 2 40)"), 0.001);
        Geometry north = Densifier.densify(Geometries.ofCanonical("SRID=4326;LINESTRING (0.0003 41, 2 41)"), 0.001);
        assertThat(GeodesicDistance.from(south).to(GeodesicDistance.from(north)))
                .isCloseTo(Geodesic.WGS84.Inverse(40, 0, 41, 0).s12, within(1e-6));
    }

    private Coordinate corner(boolean polar) {
        return new Coordinate(random.nextDouble(-180, 178), polar ? 89 : random.nextDouble(-90, 89));
    }

    private Shape scribble(String type, Coordinate corner, double size) {
        return Shape.of(Geometries.canonical(
                Stream.generate(() -> (corner.x + random.nextDouble(size)) + " " + (corner.y + random.nextDouble(size)))
                        .limit(4)
                        .collect(Collectors.joining(", ", type + " (", ")")),
                Geometries.WGS_84));
    }

    private static double least(LineSegment edge, ToDoubleFunction<Coordinate> distance) {
        double atEnds = Math.min(distance.applyAsDouble(edge.p0), distance.applyAsDouble(edge.p1));
        return edge.getLength() == 0
                ? atEnds
                : Math.min(
                        atEnds,
                        new BrentOptimizer(1e-12, 1e-9)
                                .optimize(
                                        MaxEval.unlimited(),
                                        new UnivariateObjectiveFunction(
                                                at -> distance.applyAsDouble(edge.pointAlong(at))),
                                        GoalType.MINIMIZE,
                                        new SearchInterval(0, 1))
                                .getValue());
    }

    @Test
    void reachHoldsEveryPointAtThatDistance() {
        for (int i = 0; i < 20_000; i++) {
            double x = random.nextDouble(-180, 180);
            double y = random.nextDouble(-90, 90);
            double metres = Math.pow(10, random.nextDouble(0, 7));
            GeodesicData end =
                    Geodesic.WGS84.Direct(y, x, i % 2 == 0 ? 90 * random.nextInt(4) : random.nextDouble(360), metres);
            assertThat(Enclosure.around("SRID=4326;POINT (" + x + " " + y + ")", metres)
                            .meets(new Box(end.lon2, end.lat2, end.lon2, end.lat2)))
                    .as("%s m from %s %s", metres, x, y)
                    .isTrue();
        }
    }

    private Shape shape(String template, double size) {
        double x = random.nextDouble(-180, 180 - size);
        double y = random.nextDouble(-90, 90 - size);
        Object[] points = Stream.generate(() -> (x + random.nextDouble(size)) + " " + (y + random.nextDouble(size)))
                .limit(3)
                .toArray();
        return Shape.of(Geometries.canonical(template.formatted(points), Geometries.WGS_84));
    }
}
