package dev.granary.spatial;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.granary.model.segment.Box;
import java.util.Random;
import java.util.stream.Stream;
import net.sf.geographiclib.Geodesic;
import net.sf.geographiclib.GeodesicData;
import net.sf.geographiclib.PolygonArea;
import org.junit.jupiter.api.Test;
import org.locationtech.jts.densify.Densifier;
import org.locationtech.jts.geom.Coordinate;
import org.locationtech.jts.geom.Geometry;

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
