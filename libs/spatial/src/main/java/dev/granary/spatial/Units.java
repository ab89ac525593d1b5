package dev.granary.spatial;

import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.format.NumberText;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Reads Oracle's parameter texts, such as {@code 'distance=10 unit=KM'}. */
final class Units {
    private static final Map<String, Double> METRES = Map.of(
            "M",
            1.0,
            "METER",
            1.0,
            "KM",
            1000.0,
            "KILOMETER",
            1000.0,
            "MILE",
            1609.344,
            "NAUT_MILE",
            1852.0,
            "FOOT",
            0.3048,
            "YARD",
            0.9144);
    private static final Map<String, Double> SQUARE_METRES = Map.of(
            "SQ_M",
            1.0,
            "SQ_KM",
            1e6,
            "SQ_MILE",
            1609.344 * 1609.344,
            "SQ_FOOT",
            0.3048 * 0.3048,
            "HECTARE",
            1e4,
            "ACRE",
            4046.8564224);

    /** The parameters are the same for every row, and the last ones read are kept. */
    private static volatile Units last = new Units("", Map.of());

    private final String text;
    private final Map<String, String> values;

    private Units(String text, Map<String, String> values) {
        this.text = text;
        this.values = values;
    }

    static Units of(String text) {
        Units known = last;
        if (known.text.equals(text)) {
            return known;
        }
        Map<String, String> values = new HashMap<>();
        for (String parameter : text.strip()
                .toUpperCase(Locale.ROOT)
                .replaceAll("\\s*=\\s*", "=")
                .split("[\\s,]+", -1)) {
            String[] pair = parameter.split("=", 2);
            if (pair.length < 2 || !Set.of("DISTANCE", "UNIT").contains(pair[0])) {
                throw refusal("The parameters must be like 'distance=10 unit=KM'");
            }
            values.put(pair[0], pair[1]);
        }
        known = new Units(text, values);
        last = known;
        return known;
    }

    /** In metres, if there is a unit. */
    double distance() {
        String distance = values.get("DISTANCE");
        if (distance == null) {
            throw refusal("The parameters lack distance=");
        }
        return NumberText.parseDouble(distance) * metres();
    }

    double metres() {
        return factor(METRES);
    }

    double squareMetres() {
        return factor(SQUARE_METRES);
    }

    /** A plane's coordinates have no known unit to convert from. */
    Units suiting(Shape shape) {
        if (values.containsKey("UNIT") && !shape.isGeodetic()) {
            throw refusal("A unit needs geometries with SRID 4326");
        }
        return this;
    }

    private double factor(Map<String, Double> units) {
        String unit = values.get("UNIT");
        Double factor = unit == null ? Double.valueOf(1) : units.get(unit);
        if (factor == null) {
            throw refusal("The unit must be one of " + String.join(", ", new TreeSet<>(units.keySet())));
        }
        return factor;
    }

    static GranaryException refusal(String message) {
        return new GranaryException(ErrorCode.INVALID_ARGUMENT, message);
    }
}
