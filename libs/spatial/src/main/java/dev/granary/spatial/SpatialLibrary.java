package dev.granary.spatial;

import com.fasterxml.jackson.databind.util.LRUMap;
import dev.granary.model.format.NumberText;
import dev.granary.model.fragment.FunctionLibrary;
import dev.granary.model.segment.Box;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.locationtech.jts.geom.Coordinate;
import org.locationtech.jts.geom.Envelope;
import org.locationtech.jts.geom.Geometry;
import org.locationtech.jts.geom.GeometryFactory;
import org.locationtech.jts.geom.Point;
import org.locationtech.jts.shape.fractal.HilbertCode;

/** The spatial functions as the engine calls them. Geometries come and go as canonical text. */
public final class SpatialLibrary implements FunctionLibrary {
    private static final Envelope WORLD = new Envelope(-180, 180, -90, 90);
    /** The finest whose codes fit a signed int. */
    private static final int HILBERT_LEVEL = 15;

    private static final LRUMap<Long, Boolean> FIRST_OF_RUN = new LRUMap<>(16, 10_000);

    @Override
    public Map<String, Function<Object[], @Nullable Object>> functions() {
        Map<String, Function<Object[], @Nullable Object>> all = new HashMap<>();
        all.put("PARSE", a -> Geometries.canonical(text(a[0]), whole(a[1])));
        all.put("ST_MAKEVALID", a -> Geometries.repaired(text(a[0]), whole(a[1])));
        all.put("ST_POINT", a -> Geometries.checked(factory(a[2]).createPoint(position(a, 0))));
        all.put(
                "ST_MAKEENVELOPE",
                a -> Geometries.checked(Elements.rectangle(position(a, 0), position(a, 2), factory(a[4]))));
        all.put(
                "ELEMENTS",
                a -> Geometries.checked(Elements.build(whole(a[0]), factory(a[1]), numbers(a[2]), numbers(a[3]))));
        all.put("ST_ASTEXT", a -> text(a[0]).substring(text(a[0]).indexOf(';') + 1));
        all.put("ST_ASGEOJSON", a -> GeometryText.geoJson(shape(a[0]).geometry));
        all.put("ST_SRID", a -> Geometries.isGeodetic(text(a[0])) ? BigDecimal.valueOf(Geometries.WGS_84) : null);
        all.put("ST_X", a -> ordinate(shape(a[0]).geometry, Coordinate.X));
        all.put("ST_Y", a -> ordinate(shape(a[0]).geometry, Coordinate.Y));
        all.put("ST_HILBERT", SpatialLibrary::hilbert);
        all.put("BOUND", SpatialLibrary::bound);
        all.put("RANGE", a -> Units.of(text(a[0])).distance());
        all.put("ST_AREA", a -> {
            Shape shape = shape(a[0]);
            double area = shape.isGeodetic() ? Geodesy.area(shape.geometry) : shape.geometry.getArea();
            return a.length > 1 ? area / Units.of(text(a[1])).suiting(shape).squareMetres() : area;
        });
        all.put("ST_LENGTH", a -> {
            Shape shape = shape(a[0]);
            return (shape.isGeodetic() ? Geodesy.length(shape.geometry) : shape.geometry.getLength())
                    / unit(a, 1, shape);
        });
        all.put("ST_DISTANCE", a -> {
            Shape shape = shape(a[0]);
            Double distance = shape.distance(shape(a[1]));
            return distance == null ? null : distance / unit(a, 2, shape);
        });
        all.put("ST_DWITHIN", SpatialLibrary::isWithinDistance);
        for (Relation relation : Relation.values()) {
            all.put(relation.name(), a -> shape(a[0]).is(relation, shape(a[1])));
        }
        return all;
    }

    /** The distance is in metres already. Any parameters are only checked. */
    private static boolean isWithinDistance(Object[] arguments) {
        Shape first = shape(arguments[0]);
        double limit = (Double) arguments[2];
        if (!(limit >= 0)) {
            throw Units.refusal("A distance must not be negative");
        } else if (arguments.length > 3) {
            Units.of(text(arguments[3])).suiting(first);
        }
        Shape second = shape(arguments[1]);
        if (first.isFartherThan(limit, second)) {
            return false;
        }
        Double distance = first.distance(second);
        return distance != null && distance <= limit;
    }

    /**
     * Sides 0 to 3 are the least x and y, and the greatest, of what lies within a distance. Last comes the number of the join's
     * run, or 0 if the geometry must be geodetic. One whose SRID is not that of the run's first has no bounds, so that it
     * meets the other side's rows, and their comparison reports the mismatch.
     */
    private static @Nullable Double bound(Object[] arguments) {
        long run = ((BigDecimal) arguments[3]).longValueExact();
        boolean geodetic = Geometries.isGeodetic(text(arguments[0]));
        if (run == 0 && !geodetic) {
            throw Geometries.mismatch();
        } else if (run != 0 && geodetic != firstIsGeodetic(run, geodetic)) {
            return whole(arguments[1]) < 2 ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
        }
        Box box = Enclosure.around(text(arguments[0]), (Double) arguments[2]);
        return box == null ? null : new double[] {box.minX(), box.minY(), box.maxX(), box.maxY()}[whole(arguments[1])];
    }

    private static boolean firstIsGeodetic(long run, boolean offered) {
        Boolean first = FIRST_OF_RUN.get(run);
        return first != null ? first : Objects.requireNonNullElse(FIRST_OF_RUN.putIfAbsent(run, offered), offered);
    }

    private static @Nullable BigDecimal hilbert(Object[] arguments) {
        Shape shape = shape(arguments[0]);
        if (arguments.length == 1 && !shape.isGeodetic()) {
            throw Units.refusal("On a plane, ST_HILBERT needs a second geometry that encloses all the others");
        }
        Envelope all =
                arguments.length == 1 ? WORLD : shape(arguments[1]).geometry.getEnvelopeInternal();
        Coordinate centre = shape.geometry.getEnvelopeInternal().centre();
        return centre == null
                ? null
                : BigDecimal.valueOf(HilbertCode.encode(
                        HILBERT_LEVEL,
                        cell((centre.x - all.getMinX()) / all.getWidth()),
                        cell((centre.y - all.getMinY()) / all.getHeight())));
    }

    private static int cell(double share) {
        return (int) (Math.max(0, Math.min(1, share)) * HilbertCode.maxOrdinate(HILBERT_LEVEL));
    }

    private static @Nullable Double ordinate(Geometry geometry, int axis) {
        if (!(geometry instanceof Point)) {
            throw Units.refusal("Only a point has an x and a y, and this is a " + geometry.getGeometryType());
        }
        return geometry.isEmpty() ? null : geometry.getCoordinate().getOrdinate(axis);
    }

    private static double unit(Object[] arguments, int index, Shape shape) {
        return arguments.length > index
                ? Units.of(text(arguments[index])).suiting(shape).metres()
                : 1;
    }

    private static double[] numbers(Object list) {
        return Stream.of(text(list).split(",", -1))
                .mapToDouble(number -> {
                    if (number.isEmpty()) {
                        throw Geometries.invalid("one of its numbers is NULL");
                    }
                    return NumberText.parseDouble(number);
                })
                .toArray();
    }

    private static Coordinate position(Object[] arguments, int first) {
        return new Coordinate((Double) arguments[first], (Double) arguments[first + 1]);
    }

    private static GeometryFactory factory(Object srid) {
        return Geometries.factory(whole(srid));
    }

    private static Shape shape(Object argument) {
        return Shape.of(text(argument));
    }

    private static int whole(Object argument) {
        return ((BigDecimal) argument).intValueExact();
    }

    private static String text(Object argument) {
        return (String) argument;
    }
}
