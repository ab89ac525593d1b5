package dev.granary.spatial;

import com.fasterxml.jackson.core.io.NumberInput;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.type.SqlType;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.locationtech.jts.geom.Coordinate;
import org.locationtech.jts.geom.Geometry;
import org.locationtech.jts.geom.GeometryFactory;
import org.locationtech.jts.geom.util.GeometryFixer;
import org.locationtech.jts.io.ParseException;
import org.locationtech.jts.io.WKBReader;
import org.locationtech.jts.io.WKBWriter;
import org.locationtech.jts.io.WKTReader;
import org.locationtech.jts.operation.valid.IsValidOp;
import org.locationtech.jts.operation.valid.TopologyValidationError;

/** Reads geometries. A stored one is canonical text: WKT with the shortest exact digits, after {@code SRID=4326;} if it is geodetic. */
public final class Geometries {
    public static final int PLANE = 0;
    public static final int WGS_84 = 4326;
    /** It sorts after the text of every geometry on a plane. */
    public static final String GEODETIC_PREFIX = "SRID=4326;";

    static final int MAX_NESTING = 32;

    private static final int ORACLE_WGS_84 = 8307;
    private static final int MAX_LENGTH = 16 << 20;
    /** Products of two coordinates must not overflow. */
    private static final double MAX_COORDINATE = 1e100;

    private static final String POINT = "POINT (";
    private static final String NUMBER = "(-?\\d{1,20}(?:\\.\\d{1,30})?)";
    private static final Pattern PLAIN_POINT = Pattern.compile("POINT ?\\(" + NUMBER + " " + NUMBER + "\\)");
    private static final Pattern SRID = Pattern.compile("(?i)SRID=(\\d{1,9});\\s*");
    private static final Pattern WKT_START = Pattern.compile("(?i)[a-z]+(\\s+[ZM]+)?\\s*(\\(|\\sEMPTY$)");
    private static final Pattern WKB = Pattern.compile("(?:\\\\x)?(0[01]\\p{XDigit}+)");
    private static final GeometryFactory PLANAR = new GeometryFactory();
    private static final GeometryFactory GEODETIC = new GeometryFactory(PLANAR.getPrecisionModel(), WGS_84);

    private Geometries() {}

    public static int sridOf(SqlType type) {
        return type.equals(SqlType.GEODETIC) ? WGS_84 : PLANE;
    }

    /** Reads WKT, GeoJSON or WKB in hexadecimal. The SRID is for a geometry that names none. */
    public static String canonical(String text, int srid) {
        return checked(parse(text, srid));
    }

    /** The valid geometry that is most like one that may not be. */
    static String repaired(String text, int srid) {
        return checked(GeometryFixer.fix(withinRange(parse(text, srid))));
    }

    static String checked(Geometry geometry) {
        TopologyValidationError error = new IsValidOp(withinRange(geometry)).getValidationError();
        if (error != null) {
            throw invalid("%s at %s %s; ST_MAKEVALID repairs its text"
                    .formatted(
                            error.getMessage(),
                            GeometryText.number(error.getCoordinate().x),
                            GeometryText.number(error.getCoordinate().y)));
        }
        return GeometryText.canonical(geometry);
    }

    static Geometry ofCanonical(String text) {
        boolean geodetic = isGeodetic(text);
        GeometryFactory factory = geodetic ? GEODETIC : PLANAR;
        int start = geodetic ? GEODETIC_PREFIX.length() : 0;
        if (!text.startsWith(POINT, start)) {
            return readWkt(text.substring(start), factory);
        }
        int blank = text.indexOf(' ', start + POINT.length());
        return point(
                text.substring(start + POINT.length(), blank), text.substring(blank + 1, text.length() - 1), factory);
    }

    public static boolean isGeodetic(String canonical) {
        return canonical.startsWith(GEODETIC_PREFIX);
    }

    static boolean isGeodetic(Geometry geometry) {
        return geometry.getSRID() == WGS_84;
    }

    static GeometryFactory factory(int srid) {
        if (srid != PLANE && srid != WGS_84 && srid != ORACLE_WGS_84) {
            throw new GranaryException(
                    ErrorCode.INVALID_GEOMETRY,
                    "SRID " + srid + " is not supported: give 4326 for longitude and latitude, or none for a plane");
        }
        return srid == PLANE ? PLANAR : GEODETIC;
    }

    static GranaryException invalid(@Nullable String reason) {
        return new GranaryException(ErrorCode.INVALID_GEOMETRY, "The geometry is not valid: " + reason);
    }

    private static Geometry parse(String given, int srid) {
        if (given.length() > MAX_LENGTH) {
            throw new GranaryException(ErrorCode.LIMIT_EXCEEDED, "A geometry may have " + MAX_LENGTH + " characters");
        }
        String text = given.strip();
        GeometryFactory factory = factory(srid);
        Matcher named = SRID.matcher(text);
        if (named.lookingAt()) {
            factory = factory(Integer.parseInt(named.group(1)), factory);
            text = text.substring(named.end());
        }
        Matcher plain = PLAIN_POINT.matcher(text);
        if (plain.matches()) {
            return point(plain.group(1), plain.group(2), factory);
        } else if (text.startsWith("{")) {
            return readWkt(GeoJson.toWkt(text), GEODETIC);
        }
        Matcher binary = WKB.matcher(text);
        return binary.matches() ? readWkb(binary.group(1), factory) : readWkt(text, factory);
    }

    private static GeometryFactory factory(int named, GeometryFactory otherwise) {
        return named == PLANE ? otherwise : factory(named);
    }

    private static Geometry point(String x, String y, GeometryFactory factory) {
        return factory.createPoint(new Coordinate(NumberInput.parseDouble(x, true), NumberInput.parseDouble(y, true)));
    }

    private static Geometry readWkt(String text, GeometryFactory factory) {
        int depth = 0;
        for (int i = 0; i < text.length(); i++) {
            char next = text.charAt(i);
            depth += next == '(' ? 1 : next == ')' ? -1 : 0;
            if (depth > MAX_NESTING) {
                throw tooDeep();
            } else if (next == '#' || (next == ')' && depth == 0 && i < text.length() - 1)) {
                // JTS would pass over the rest in silence.
                throw invalid("there is more text after its end");
            }
        }
        if (!WKT_START.matcher(text).lookingAt() || depth != 0) {
            throw invalid("it is neither WKT, GeoJSON nor WKB, or it is cut short");
        }
        try {
            return new WKTReader(factory).read(text);
        } catch (ParseException | IllegalArgumentException malformed) {
            throw invalid(String.valueOf(malformed.getMessage()).replaceAll("(?s)(.{200}).+", "$1..."));
        }
    }

    private static Geometry readWkb(String hex, GeometryFactory factory) {
        try {
            byte[] bytes = HexFormat.of().parseHex(hex);
            Geometry read = new WKBReader().read(bytes);
            requireWhole(withinRange(read), bytes.length);
            return factory(read.getSRID(), factory).createGeometry(read);
        } catch (ParseException | IllegalArgumentException malformed) {
            throw invalid(malformed.getMessage());
        } catch (StackOverflowError nested) {
            // The reader has no limit of its own.
            throw tooDeep();
        }
    }

    static GranaryException mismatch() {
        return new GranaryException(
                ErrorCode.SRID_MISMATCH,
                "One geometry has SRID 4326 and the other has none; give it one, as in SDO_GEOMETRY(wkt, 4326)");
    }

    /** JTS passes over bytes after the end, and closes open rings, in silence. Either changes the length. */
    private static void requireWhole(Geometry read, int length) {
        Coordinate first = read.getCoordinate();
        int dimensions = first != null && Double.isNaN(first.getZ()) ? 2 : 3;
        if (first != null && new WKBWriter(dimensions, read.getSRID() != PLANE).write(read).length != length) {
            throw invalid("its WKB has bytes after its end, or a ring that is not closed");
        }
    }

    static GranaryException tooDeep() {
        return new GranaryException(ErrorCode.LIMIT_EXCEEDED, "A geometry may be nested " + MAX_NESTING + " deep");
    }

    private static Geometry withinRange(Geometry geometry) {
        boolean geodetic = isGeodetic(geometry);
        for (Coordinate point : geometry.getCoordinates()) {
            if (!(Math.abs(point.x) <= MAX_COORDINATE && Math.abs(point.y) <= MAX_COORDINATE)
                    || Double.isInfinite(point.getZ())) {
                throw invalid("a coordinate is not a number, or is too large");
            } else if (geodetic && (Math.abs(point.x) > 180 || Math.abs(point.y) > 90)) {
                throw invalid("%s %s is not a longitude from -180 to 180 and then a latitude from -90 to 90"
                        .formatted(GeometryText.number(point.x), GeometryText.number(point.y)));
            } else if (!Double.isNaN(point.getM())) {
                throw invalid("measures (M) are not supported");
            }
        }
        return geometry;
    }
}
