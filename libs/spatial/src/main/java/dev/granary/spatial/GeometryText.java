package dev.granary.spatial;

import com.fasterxml.jackson.core.io.NumberOutput;
import java.math.BigDecimal;
import java.util.Locale;
import java.util.function.IntConsumer;
import org.locationtech.jts.geom.Coordinate;
import org.locationtech.jts.geom.Geometry;
import org.locationtech.jts.geom.GeometryCollection;
import org.locationtech.jts.geom.LinearRing;
import org.locationtech.jts.geom.Point;
import org.locationtech.jts.geom.Polygon;

/** Writes WKT and GeoJSON. JTS's writers round, and these keep every bit. */
final class GeometryText {
    private final StringBuilder text = new StringBuilder();
    private final boolean json;
    private final boolean heights;

    private GeometryText(Geometry geometry, boolean json) {
        this.json = json;
        Coordinate[] points = geometry.getCoordinates();
        heights = points.length > 0 && !Double.isNaN(points[0].getZ());
    }

    static String canonical(Geometry geometry) {
        return Geometries.isGeodetic(geometry) ? Geometries.GEODETIC_PREFIX + wkt(geometry) : wkt(geometry);
    }

    static String wkt(Geometry geometry) {
        return new GeometryText(geometry, false).tagged(geometry, 0).toString();
    }

    static String geoJson(Geometry geometry) {
        return new GeometryText(geometry, true).tagged(geometry, 0).toString();
    }

    static String number(double value) {
        String shortest = NumberOutput.toString(value + 0.0, true);
        if (shortest.endsWith(".0")) {
            return shortest.substring(0, shortest.length() - 2);
        }
        return shortest.indexOf('E') > 0 && Math.abs(value) > 1e-10 && Math.abs(value) < 1e21
                ? new BigDecimal(shortest).stripTrailingZeros().toPlainString()
                : shortest;
    }

    private StringBuilder tagged(Geometry geometry, int depth) {
        // A multi-polygon takes three more levels.
        if (depth + 3 > Geometries.MAX_NESTING) {
            throw Geometries.tooDeep();
        }
        String type = geometry instanceof LinearRing ? Geometry.TYPENAME_LINESTRING : geometry.getGeometryType();
        if (json) {
            text.append("{\"type\":\"")
                    .append(type)
                    .append(isMixed(geometry) ? "\",\"geometries\":" : "\",\"coordinates\":");
        } else {
            text.append(type.toUpperCase(Locale.ROOT)).append(heights ? " Z " : " ");
        }
        body(geometry, depth);
        return json ? text.append('}') : text;
    }

    private void body(Geometry geometry, int depth) {
        if (geometry.isEmpty()) {
            text.append(json ? "[]" : "EMPTY");
        } else if (geometry instanceof Polygon polygon) {
            list(
                    1 + polygon.getNumInteriorRing(),
                    i -> body(i == 0 ? polygon.getExteriorRing() : polygon.getInteriorRingN(i - 1), depth));
        } else if (isMixed(geometry)) {
            list(geometry.getNumGeometries(), i -> tagged(geometry.getGeometryN(i), depth + 1));
        } else if (geometry instanceof GeometryCollection) {
            list(geometry.getNumGeometries(), i -> body(geometry.getGeometryN(i), depth));
        } else if (json && geometry instanceof Point) {
            position(geometry.getCoordinate());
        } else {
            Coordinate[] points = geometry.getCoordinates();
            list(points.length, i -> position(points[i]));
        }
    }

    private void list(int count, IntConsumer item) {
        text.append(json ? '[' : '(');
        for (int i = 0; i < count; i++) {
            text.append(i == 0 ? "" : json ? "," : ", ");
            item.accept(i);
        }
        text.append(json ? ']' : ')');
    }

    private void position(Coordinate point) {
        if (heights == Double.isNaN(point.getZ())) {
            throw Geometries.invalid("only some of its points have a height");
        }
        char between = json ? ',' : ' ';
        text.append(json ? "[" : "").append(number(point.x)).append(between).append(number(point.y));
        if (heights) {
            text.append(between).append(number(point.getZ()));
        }
        text.append(json ? "]" : "");
    }

    private static boolean isMixed(Geometry geometry) {
        return geometry.getGeometryType().equals(Geometry.TYPENAME_GEOMETRYCOLLECTION);
    }
}
