package dev.granary.spatial;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Reads a GeoJSON geometry, or the geometries of features, as RFC 7946 defines them. */
final class GeoJson {
    private static final ObjectMapper JSON = new ObjectMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

    private GeoJson() {}

    static String toWkt(String text) {
        try {
            return tagged(JSON.readTree(text));
        } catch (JsonProcessingException malformed) {
            throw Geometries.invalid("it is not JSON: " + malformed.getOriginalMessage());
        }
    }

    private static String tagged(JsonNode node) {
        JsonNode system = node.path("crs");
        if (system.isObject() && !system.at("/properties/name").asText().matches(".*:(CRS84|4326)")) {
            throw Geometries.invalid("its crs is not longitude and latitude");
        }
        JsonNode coordinates = node.path("coordinates");
        String type = node.path("type").asText();
        return switch (type) {
            case "Feature" -> tagged(node.path("geometry"));
            case "FeatureCollection" -> "GEOMETRYCOLLECTION " + list(node.path("features"), GeoJson::tagged);
            case "GeometryCollection" -> "GEOMETRYCOLLECTION " + list(node.path("geometries"), GeoJson::tagged);
            case "Point" -> "POINT " + point(coordinates);
            case "MultiPoint" -> "MULTIPOINT " + list(coordinates, GeoJson::point);
            case "LineString" -> "LINESTRING " + nested(coordinates, 1);
            case "MultiLineString", "Polygon" -> type + " " + nested(coordinates, 2);
            case "MultiPolygon" -> "MULTIPOLYGON " + nested(coordinates, 3);
            default -> throw Geometries.invalid("it lacks the type of a GeoJSON geometry");
        };
    }

    private static String point(JsonNode position) {
        return position.isArray() && position.isEmpty() ? "EMPTY" : "(" + position(position) + ")";
    }

    private static String nested(JsonNode node, int depth) {
        return depth == 0 ? position(node) : list(node, item -> nested(item, depth - 1));
    }

    private static String list(JsonNode array, Function<JsonNode, String> item) {
        if (!array.isArray()) {
            throw Geometries.invalid("an array is missing");
        }
        return array.isEmpty() ? "EMPTY" : array.valueStream().map(item).collect(Collectors.joining(",", "(", ")"));
    }

    private static String position(JsonNode node) {
        if (!node.isArray()
                || node.size() < 2
                || node.size() > 3
                || !node.valueStream().allMatch(JsonNode::isNumber)) {
            throw Geometries.invalid("a position must be two or three numbers");
        }
        return node.valueStream().map(JsonNode::asText).collect(Collectors.joining(" "));
    }
}
